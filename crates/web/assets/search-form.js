// The search form, and the links that change a search: neither loses what has been typed.

import { find } from "./dom.js";
import { withState } from "./map-state.js";

const TYPED = ["q", "bbox", "relation"];

/**
 * An address that is shared holds only what was asked.
 * @param {FormData} fields
 */
function dropDefaults(fields) {
  if (!fields.get("bbox") || fields.get("relation") === "intersects") fields.delete("relation");
  for (const name of ["q", "bbox"].filter((name) => !fields.get(name))) fields.delete(name);
}

/**
 * A choice with the pointer searches at once. Arrow keys pass through the options, so there Enter searches.
 * @param {HTMLFormElement} form
 */
function searchOnRelation(form) {
  const menu = find(form, "[name=relation]", HTMLSelectElement);
  let isByKeys = false;
  menu.addEventListener("pointerdown", () => (isByKeys = false));
  menu.addEventListener("keydown", (event) => {
    isByKeys = event.key !== "Enter";
    if (isByKeys) return;
    event.preventDefault();
    form.requestSubmit();
  });
  menu.addEventListener("change", () => !isByKeys && new FormData(form).has("bbox") && form.requestSubmit());
}

/**
 * Links to other searches take along what is typed but not yet sent, unless they set that part themselves.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} finder
 */
function carryTyping(form, finder) {
  const asked = new URLSearchParams(finder.dataset.asked);
  // The reader may have typed before this script ran, so the values that the page came with are read from a copy.
  const pristine = /** @type {HTMLFormElement} */ (form.cloneNode(true));
  pristine.reset();
  const shown = new FormData(pristine);
  dropDefaults(shown);
  /** @param {MouseEvent} event */
  function carry({ target }) {
    const link = target instanceof Element ? target.closest("a[href]:not([href^='#'])") : null;
    if (!(link instanceof HTMLAnchorElement) || link.origin !== location.origin || link.pathname !== "/") return;
    // The tab carries the map's layers, and knows them better than a link that was made before they changed.
    const address = withState(new URL((link.dataset.rendered ??= link.href)), { entries: [] });
    const typed = new FormData(form);
    for (const name of TYPED) {
      if (typed.get(name) === shown.get(name) || address.searchParams.get(name) !== asked.get(name)) continue;
      address.searchParams.delete(name);
      address.searchParams.delete("offset");
      // A choice among places is about the words that it was made for.
      if (name === "q") address.searchParams.delete("place");
      if (typed.has(name)) address.searchParams.set(name, `${typed.get(name)}`);
    }
    link.href = address.href;
  }
  finder.addEventListener("click", carry);
  finder.addEventListener("auxclick", carry);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} finder
 */
export function tendForm(form, finder) {
  const words = find(form, "[name=q]", HTMLInputElement);
  form.addEventListener("formdata", ({ formData }) => {
    dropDefaults(formData);
    // The chosen place would otherwise hold for words that name another.
    if (words.value !== words.defaultValue) formData.delete("place");
  });
  searchOnRelation(form);
  carryTyping(form, finder);
}
