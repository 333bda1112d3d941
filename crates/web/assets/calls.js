// Turns a form of the console into a request to the API.
//
// Named fields become a JSON object, on top of the form's `data-body`: `name[]` gathers ticked boxes, `name.key` goes
// into an object, `data-list` splits a text, and `data-optional` leaves an empty value out. A field with `data-file` is
// the whole body instead, and the others go into the query. `data-version` goes into `If-Match`.

import { fieldsOf, isTouched } from "./input.js";
import { adoptSession, askForLogin, tokenOf } from "./login.js";

/** @typedef {import("./input.js").Field} Field */
/** @typedef {{ body?: BodyInit, mediaType?: string, version?: string }} Content */

/** The version that a call named is no longer the stored one. */
export class Moved extends Error {}

/** What the page offered can no longer be done, since someone else has decided. */
export class Conflict extends Error {}

/** @type {Record<string, RegExp>} */
const SEPARATORS = { lines: /\n/, words: /,/, numbers: /[,\s]/ };

/** @param {Field} field */
function valueOf(field) {
  const list = field.dataset.list;
  if (list) {
    const items = field.value.split(SEPARATORS[list]).map((item) => item.trim()).filter(Boolean);
    // What is no number goes as it was typed, so that the refusal can quote it.
    return list === "numbers" ? items.map((item) => (Number.isFinite(Number(item)) ? Number(item) : item)) : items;
  }
  if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
  return field.type === "number" ? Number(field.value) : field.value;
}

/**
 * @param {Field[]} fields
 * @param {Record<string, any>} body
 */
function gather(fields, body) {
  for (const field of fields) {
    const [name, ...key] = field.name.split(".");
    if (key.length > 0) body[name] = { ...body[name], [key.join(".")]: valueOf(field) };
    else if (name.endsWith("[]")) (body[name.slice(0, -2)] ??= []).push(...(valueOf(field) ? [field.value] : []));
    else if (field.value || !("optional" in field.dataset)) body[name] = valueOf(field);
  }
  return body;
}

/**
 * A PATCH leaves what it does not name as it is, so it names only what was touched. Saving a form's only field counts
 * as touching it, and so does sending boxes that the form's body names.
 * @param {Field[]} fields
 * @param {Record<string, unknown>} body
 */
function changed(fields, body) {
  const names = new Set(fields.filter(isTouched).map((field) => field.name));
  return fields.filter(({ name }) => fields.length === 1 || names.has(name) || name.replace(/\[\]$/, "") in body);
}

/**
 * @param {string} route
 * @param {Content} content
 */
function request(route, { body, mediaType = "application/json", version }) {
  const [method, path] = route.split(" ");
  const headers = new Headers({ "Content-Type": mediaType, "X-CSRF-Token": tokenOf(document).content });
  if (version) headers.set("If-Match", `"${version}"`);
  return fetch(path, { method, body, headers }).catch(() => {
    throw new Error("the portal cannot be reached, or the file is too large for it; try again");
  });
}

/**
 * Asks for a login if the last one has ended. Fails with the portal's own explanation.
 * @param {string} route A method and a path.
 * @param {Content} [content]
 * @returns {Promise<Response>}
 */
export async function call(route, content = {}) {
  const response = await request(route, content);
  if (response.ok) return response;
  if (response.headers.has("WWW-Authenticate")) {
    if (await askForLogin()) return call(route, content);
    throw new Error("your login has ended; try again, and log in when you are asked");
  }
  if (response.status === 403 && (await adoptSession())) return call(route, content);
  const problem = await response.json().catch(() => ({}));
  const Failure = { 409: Conflict, 412: Moved }[response.status] ?? Error;
  throw new Failure(problem.detail ?? `the portal answers with status ${response.status}`);
}

/**
 * The version that a change has left.
 * @param {Response} response
 */
export function versionOf(response) {
  return response.headers.get("ETag")?.split('"')[1];
}

/** @param {HTMLFormElement} form */
export function send(form) {
  const { call: route = "", body: given = "{}", version } = form.dataset;
  const fields = fieldsOf(form).filter((field) => field.name);
  const source = fieldsOf(form).find((field) => "file" in field.dataset);
  if (!source) {
    const body = JSON.parse(given);
    return call(route, { body: JSON.stringify(gather(route.startsWith("PATCH") ? changed(fields, body) : fields, body)), version });
  }
  const file = source instanceof HTMLInputElement ? source.files?.[0] : undefined;
  const query = new URLSearchParams({ ...gather(fields, {}), name: file?.name ?? "" });
  return call(`${route}?${query}`, { body: file ?? source.value, mediaType: "application/octet-stream", version });
}
