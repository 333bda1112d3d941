// Sends a form, and shows what came of it.

import { Conflict, send, versionOf } from "./calls.js";
import { explain, findAll } from "./dom.js";
import { unsavedForms } from "./input.js";
import { refreshAndShow, show, showAfterLoading, showFailure, showSecret } from "./messages.js";
import { showPage } from "./refresh.js";

/** @typedef {import("./messages.js").Message} Message */

/**
 * The last call for each version. Forms with the same version take turns, since each call moves it for the next.
 * @type {Map<string | HTMLFormElement, Promise<unknown>>}
 */
const lastCalls = new Map();

/**
 * Puts the answer's fields in place of `{field}`.
 * @param {string} template
 * @param {Record<string, unknown>} answer
 * @param {(text: string) => string} escape
 */
function fill(template, answer, escape = String) {
  const words = (/** @type {unknown} */ value) => (Array.isArray(value) ? value.join(", ") || "no category" : String(value));
  return template.replace(/\{(\w+)\}/g, (whole, field) => (field in answer ? escape(words(answer[field])) : whole));
}

/** @param {HTMLFormElement} form */
async function save(form) {
  const seen = form.dataset.version;
  const response = await send(form);
  form.dataset.saved = "";
  const version = versionOf(response);
  for (const other of findAll(document, "[data-version]")) {
    if (version && other.dataset.version === seen) other.dataset.version = version;
  }
  return response;
}

/** @param {HTMLFormElement} form */
function saveInTurn(form) {
  const turn = form.dataset.version?.split("@")[0] ?? form;
  const saved = (lastCalls.get(turn) ?? Promise.resolve()).then(() => save(form));
  lastCalls.set(turn, saved.catch(() => {}));
  return saved;
}

/**
 * Goes on to another page, unless that would lose input. Says whether the page is being left.
 * @param {string} address
 * @param {Message} message
 */
async function goOn(address, message) {
  const folderOf = (/** @type {string} */ path) => path.slice(0, path.lastIndexOf("/"));
  if (unsavedForms(document).length === 0 || !address.startsWith("/console")) {
    showAfterLoading(message);
    location.assign(address);
    return true;
  }
  const isRenamed = folderOf(address) !== "/console" && folderOf(address) === folderOf(location.pathname);
  if (isRenamed || address === location.pathname) await refreshAndShow(message, address);
  else await refreshAndShow({ ...message, link: address });
  return false;
}

/**
 * Says whether the page is being left.
 * @param {HTMLFormElement} form
 * @param {Response} response
 */
async function follow(form, response) {
  if (response.headers.get("Content-Type")?.startsWith("text/html")) {
    await showPage(response);
    return false;
  }
  const { done, next, undo, secret, stay } = form.dataset;
  const answer = response.status === 204 ? {} : await response.json();
  const version = versionOf(response);
  const message = { text: fill(done ?? "", answer.unicode_name ? { ...answer, host: answer.unicode_name } : answer), details: answer.reasons, undo, version };
  form.dispatchEvent(new CustomEvent("saved", { bubbles: true, detail: { answer, version, message } }));
  if (secret) await showSecret(secret, answer[secret]);
  if (next) return goOn(fill(next, answer, encodeURIComponent), message);
  if (stay === undefined) await refreshAndShow(message);
  else show(message);
  return false;
}

/** @param {HTMLFormElement} form */
export async function submit(form) {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.querySelector(".failure")?.remove();
  form.removeAttribute("data-saved");
  form.ariaBusy = "true";
  try {
    if (await follow(form, await saveInTurn(form))) return;
  } catch (error) {
    form.ariaBusy = null;
    if (error instanceof Conflict) await refreshAndShow({ text: explain(error), failed: true });
    else showFailure(form, error);
  }
  form.ariaBusy = null;
}
