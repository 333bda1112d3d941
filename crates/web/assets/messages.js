// What the console says after a change: a message that outlasts loading the page again, a failure, or a secret.

import { call, Moved } from "./calls.js";
import { element, explain } from "./dom.js";
import { refresh } from "./refresh.js";

/** @typedef {{ text: string, details?: string[], link?: string, undo?: string, version?: string, failed?: boolean }} Message */

const KEPT = "console message";
const SHOWN_MILLISECONDS = 6000;

/**
 * @param {string} label
 * @param {() => void} act
 */
function button(label, act) {
  const made = Object.assign(element("button", label), { type: "button", className: "small" });
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {string} route
 * @param {string} [version] As the change left it.
 */
async function undo(route, version) {
  try {
    await call(route, { version });
    await refreshAndShow({ text: "Undone." });
  } catch (error) {
    show({ text: explain(error), failed: true });
  }
}

/** @param {Message} message */
export function show({ text, details = [], link, undo: route, version, failed }) {
  document.querySelector(".toast")?.remove();
  if (!text && !failed) return;
  const words = element("div", text, ...details.map((detail) => element("p", explain(detail))));
  const toast = Object.assign(element("div", words), { className: failed ? "toast failed" : "toast", role: failed ? "alert" : "status" });
  if (route) {
    const back = toast.appendChild(button("Undo", () => {
      toast.remove();
      undo(route, version);
    }));
    back.dataset.key = "u";
  }
  if (link) toast.append(button("Open", () => location.assign(link)));
  toast.append(button("Close", () => toast.remove()));
  document.body.append(toast);
  if (!route && !link && !failed && details.length === 0) setTimeout(() => toast.remove(), SHOWN_MILLISECONDS);
}

/**
 * @param {Message} message
 * @param {string} [address]
 */
export async function refreshAndShow(message, address) {
  try {
    await refresh(address);
    show(message);
  } catch (error) {
    show({ ...message, details: ["the page could not be brought up to date", explain(error)], failed: true });
  }
}

/** @param {Message} message */
export function showAfterLoading(message) {
  sessionStorage.setItem(KEPT, JSON.stringify(message));
}

export function showKept() {
  const kept = sessionStorage.getItem(KEPT);
  sessionStorage.removeItem(KEPT);
  if (kept) show(JSON.parse(kept));
}

/**
 * In the form, where it has room; what was typed stays.
 * @param {HTMLFormElement} form
 * @param {unknown} error
 */
export function showFailure(form, error) {
  const look = error instanceof Moved ? [button("Show what is stored now", () => refreshAndShow({ text: "" }))] : [];
  if (!form.matches(".card, .stack")) {
    show({ text: explain(error), failed: true });
    return document.querySelector(".toast > div")?.after(...look);
  }
  const words = Object.assign(element("div", element("span", explain(error)), ...look), { className: "row apart" });
  const notice = Object.assign(element("div", words), { className: "notice bad failure", role: "alert" });
  form.appendChild(notice).scrollIntoView({ block: "nearest" });
}

/**
 * Ends when the dialog is closed.
 * @param {string} kind
 * @param {string} secret
 * @returns {Promise<unknown>}
 */
export function showSecret(kind, secret) {
  const copy = Object.assign(element("button", element("span", "Copy")), { className: "small" });
  copy.dataset.copy = "";
  const figure = element("figure", element("figcaption", "It cannot be shown again.", copy), element("pre", element("code", secret)));
  figure.className = "copyable stack";
  const content = element("div", element("h2", `Copy the ${kind} now`), figure, button("Done", () => dialog.close()));
  content.className = "stack";
  const dialog = document.body.appendChild(element("dialog", content));
  dialog.ariaLabel = `The new ${kind}`;
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  return new Promise((closed) => dialog.addEventListener("close", closed));
}
