// Turns a form of the console into a request to the API.
//
// Named fields become a JSON object, on top of the form's `data-body`: `name[]` gathers ticked boxes, `name.key` goes
// into an object, `data-list` splits a text, and `data-optional` leaves an empty value out. A field with `data-file` is
// the whole body instead, and the others go into the query.

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @type {Record<string, RegExp>} */
const SEPARATORS = { lines: /\n/, words: /,/, numbers: /[,\s]/ };

/** @param {Field} field */
function valueOf(field) {
  const list = field.dataset.list;
  if (list) {
    const items = field.value.split(SEPARATORS[list]).map((item) => item.trim()).filter(Boolean);
    return list === "numbers" ? items.map(Number) : items;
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
    else if (name.endsWith("[]")) body[name.slice(0, -2)].push(...(valueOf(field) ? [field.value] : []));
    else if (field.value || !("optional" in field.dataset)) body[name] = valueOf(field);
  }
  return body;
}

/**
 * Fails with the portal's own explanation.
 * @param {string} route A method and a path.
 * @param {BodyInit} [body]
 * @param {string} [mediaType]
 */
export async function call(route, body, mediaType = "application/json") {
  const [method, path] = route.split(" ");
  const token = document.querySelector("meta[name=csrf-token]")?.getAttribute("content") ?? "";
  const response = await fetch(path, { method, body, headers: { "Content-Type": mediaType, "X-CSRF-Token": token } }).catch(() => {
    throw new Error("the portal cannot be reached, or the file is too large for it; try again");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("your session has ended; reload the page to log in again");
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `the portal answers with status ${response.status}`);
}

/** @param {HTMLFormElement} form */
export function send(form) {
  const route = form.dataset.call ?? "";
  const fields = /** @type {Field[]} */ ([...form.querySelectorAll("[name]")]);
  const source = /** @type {Field | null} */ (form.querySelector("[data-file]"));
  if (!source) return call(route, JSON.stringify(gather(fields, JSON.parse(form.dataset.body ?? "{}"))));
  const file = source instanceof HTMLInputElement ? source.files?.[0] : undefined;
  const query = new URLSearchParams({ ...gather(fields, {}), name: file?.name ?? "" });
  return call(`${route}?${query}`, file ?? source.value, "application/octet-stream");
}
