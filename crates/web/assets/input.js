// What has been typed, ticked or chosen in a page's forms and is not saved yet.

import { element } from "./dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

/** @param {ParentNode} parent */
export function fieldsOf(parent) {
  return /** @type {Field[]} */ ([...parent.querySelectorAll("[name], [data-file]")]);
}

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement & { type: "checkbox" }}
 */
function isBox(field) {
  return field.type === "checkbox";
}

/**
 * As the portal sent it.
 * @param {Field} field
 */
function storedValue(field) {
  if (isBox(field)) return field.defaultChecked;
  if (!(field instanceof HTMLSelectElement)) return field.defaultValue;
  return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
}

/** @param {Field} field */
export function isTouched(field) {
  // A text area gives its line breaks as line feeds, however they were stored.
  const stored = storedValue(field);
  return typeof stored === "boolean" ? isBox(field) && field.checked !== stored : field.value !== stored.replace(/\r\n?/g, "\n");
}

/** @param {ParentNode} page */
export function unsavedForms(page) {
  return [...page.querySelectorAll("form")].filter((form) => !("saved" in form.dataset) && fieldsOf(form).some(isTouched));
}

/** @param {Field} field */
function nameOf(field) {
  return isBox(field) ? `${field.name}=${field.value}` : field.name || field.type;
}

/**
 * What a form asks for, whatever it is about.
 * @param {HTMLFormElement} form
 */
function shapeOf(form) {
  const names = new Set(fieldsOf(form).filter((field) => !isBox(field)).map(nameOf));
  return [form.dataset.call?.split(" ")[0], form.dataset.body, ...names].join(" ");
}

/** @param {HTMLFormElement} form */
function identityOf(form) {
  return [shapeOf(form), form.dataset.call, form.dataset.version?.split("@")[0]].join(" ");
}

/**
 * @param {Field} old
 * @param {Field} field
 */
function copy(old, field) {
  if (isBox(old) && isBox(field)) field.checked = old.checked;
  else if (old instanceof HTMLInputElement && field instanceof HTMLInputElement && old.type === "file") field.files = old.files;
  else field.value = old.value;
}

/** @param {Field} field */
function describeStored(field) {
  const label = field.ariaLabel ?? field.labels?.[0]?.firstElementChild?.textContent ?? "";
  const stored = field instanceof HTMLSelectElement ? [...field.options].find((it) => it.value === storedValue(field))?.text : storedValue(field);
  return `${label || field.labels?.[0]?.textContent || field.name} is now ${stored ? `“${stored}”` : "empty"}.`;
}

/**
 * Says so in the form where the stored value beneath some input has changed.
 * @param {HTMLFormElement} old
 * @param {HTMLFormElement} form
 */
function carryForm(old, form) {
  const fields = new Map(fieldsOf(form).map((field) => [nameOf(field), field]));
  const changes = [];
  for (const touched of fieldsOf(old).filter(isTouched)) {
    const field = fields.get(nameOf(touched));
    if (!field) continue;
    copy(touched, field);
    if (isTouched(field) && storedValue(field) !== storedValue(touched)) changes.push(describeStored(field));
  }
  const warning = `${changes.join(" ")} Saving puts your input in its place.`;
  const notice = changes.length > 0 ? element("div", warning) : old.querySelector(".overtaken");
  if (notice) form.append(Object.assign(notice, { className: "notice warning overtaken", role: "alert" }));
}

/**
 * Moves unsaved input, and the cursor, into the same forms of a newer page.
 * @param {ParentNode} old
 * @param {ParentNode} page
 * @param {boolean} isRenamed Whether the page's subject has another name now.
 * @param {Element | null} focused
 */
export function carryInput(old, page, isRenamed, focused) {
  const keyOf = isRenamed ? shapeOf : identityOf;
  const forms = new Map([...page.querySelectorAll("form")].map((form) => [keyOf(form), form]));
  for (const unsaved of unsavedForms(old)) {
    const form = forms.get(keyOf(unsaved));
    if (form) carryForm(unsaved, form);
  }
  const left = focused?.closest("form");
  const form = left && forms.get(keyOf(left));
  if (!form) return;
  const field = fieldsOf(left).find((it) => it === focused);
  const same = field ? fieldsOf(form).find((it) => nameOf(it) === nameOf(field)) : form.querySelector("button");
  same?.focus({ preventScroll: true });
}
