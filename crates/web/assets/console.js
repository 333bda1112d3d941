// The console's forms, keys and category pickers.

import { find, findAll } from "./dom.js";
import { showKept } from "./messages.js";
import { onEachShowing, refresh } from "./refresh.js";
import { submit } from "./saving.js";
import "./threshold.js";

/**
 * Shows the categories whose names hold what is typed, and gives the best match.
 * @param {HTMLInputElement} input
 */
function narrow(input) {
  const typed = input.value.trim().toLowerCase();
  const boxes = [...(input.closest(".picker")?.querySelectorAll("input") ?? [])].filter((box) => box !== input);
  const place = (/** @type {HTMLInputElement} */ box) => box.value.toLowerCase().indexOf(typed);
  for (const box of boxes) box.parentElement?.toggleAttribute("hidden", place(box) < 0);
  const matches = boxes.filter((box) => typed && place(box) >= 0);
  return matches.sort((a, b) => place(a) - place(b) || a.value.length - b.value.length)[0];
}

/**
 * Enter ticks the best match, Escape gives up; both hand the keys back to the page.
 * @param {KeyboardEvent} event
 * @param {HTMLInputElement} input
 */
function pressInFinder(event, input) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  event.preventDefault();
  const best = narrow(input);
  if (event.key === "Enter" && input.value && !best) return;
  if (event.key === "Enter") best?.click();
  input.value = "";
  narrow(input);
  input.blur();
}

/**
 * A key works whatever has it as its `data-key`.
 * @param {KeyboardEvent} event
 */
function press(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  if (target instanceof HTMLInputElement && target.matches("[data-find]")) return pressInFinder(event, target);
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || (key === "Enter" && target.matches("a, button:not([data-untick]), summary"))) return;
  const control = findAll(document, "[data-key]").find((it) => it.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  // A key that is held down must not decide on sites that nobody has seen, nor any key act on a page that is
  // about to be replaced: it would undo the step before the one that is being saved.
  if (event.repeat || document.querySelector("form[aria-busy]")) return;
  if (control.matches("[type=search]")) control.focus();
  else control.click();
}

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !event.target.dataset.call) return;
  event.preventDefault();
  submit(event.target);
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches("[data-find]")) narrow(target);
  if (target instanceof Element) target.closest("form")?.removeAttribute("data-saved");
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches("[data-submit]")) target.form?.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const form = target instanceof Element && target.closest("[data-untick]")?.closest("form");
  if (form) findAll(form, ":checked").forEach((box) => box.click());
});

document.addEventListener("keydown", press);
// A page that comes back from the browser's history would show what has since changed, with its form still busy.
addEventListener("pageshow", ({ persisted }) => persisted && refresh().catch(() => location.reload()));

onEachShowing(() => {
  const sidebar = find(document, ".sidebar", HTMLElement);
  sidebar.scrollLeft = (findAll(sidebar, "[aria-current]")[0]?.offsetLeft ?? 0) - sidebar.clientWidth / 3;
});
showKept();
