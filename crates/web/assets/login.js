// Logging in again without leaving the page, which may hold input.

import { element, find } from "./dom.js";

/**
 * The token that the session's changes must bear.
 * @param {Document} page
 */
export function tokenOf(page) {
  return find(page, "meta[name=csrf-token]", HTMLMetaElement);
}

/** @param {Response} response */
async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Takes up a login that has been made since the page was loaded, and says whether there is one. */
export async function adoptSession() {
  const response = await fetch("/console/account");
  const token = response.ok ? tokenOf(await pageOf(response)).content : tokenOf(document).content;
  if (token === tokenOf(document).content) return false;
  tokenOf(document).content = token;
  return true;
}

/**
 * @param {string} label
 * @param {object} properties
 */
function field(label, properties) {
  const input = Object.assign(element("input"), { required: true }, properties);
  return Object.assign(element("label", element("span", label), input), { className: "field" });
}

/**
 * Gives the reason if it fails.
 * @param {HTMLFormElement} form
 */
async function logIn(form) {
  const body = new URLSearchParams([...form.querySelectorAll("input")].map(({ name, value }) => [name, value]));
  const response = await fetch("/login", { method: "POST", body });
  if (response.ok && (await adoptSession())) return undefined;
  return (await pageOf(response)).querySelector(".notice")?.textContent ?? "The login failed; try again.";
}

/**
 * Ends when the dialog is closed, and says whether there is a new session.
 * @returns {Promise<boolean>}
 */
export function askForLogin() {
  const cancel = Object.assign(element("button", "Cancel"), { type: "button" });
  const buttons = element("div", Object.assign(element("button", "Log in"), { className: "primary" }), cancel);
  const failure = Object.assign(element("div"), { className: "notice bad", role: "alert", hidden: true });
  const form = element(
    "form",
    element("h2", "Your login has ended"),
    element("p", "Log in again to go on. What you have typed is kept."),
    field("Name", { name: "name", value: find(document, ".console", HTMLElement).dataset.user, autocomplete: "username" }),
    field("Password", { name: "password", type: "password", autocomplete: "current-password", autofocus: true }),
    failure,
    Object.assign(buttons, { className: "row" }),
  );
  form.className = "stack";
  const dialog = document.body.appendChild(Object.assign(element("dialog", form), { ariaLabel: "Log in again" }));
  cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reason = await logIn(form).catch(() => "The portal cannot be reached; try again.");
    if (reason) Object.assign(failure, { textContent: reason, hidden: false });
    else dialog.close("logged in");
  });
  dialog.showModal();
  return new Promise((closed) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      closed(dialog.returnValue !== "");
    });
  });
}
