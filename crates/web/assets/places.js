// Places on the search page: the area's field suggests them, as a combobox.

import { ask, element, find } from "./dom.js";

/** @typedef {{ label: string, kind: string }} Place */

const PAUSE_MILLISECONDS = 120;

/**
 * @param {Place} place
 * @param {number} number
 */
function option({ label, kind }, number) {
  const made = element("li", label, " ", Object.assign(element("span", kind), { className: "fine" }));
  made.dataset.label = label;
  return Object.assign(made, { id: `place-${number}`, role: "option", ariaSelected: "false" });
}

/** @param {HTMLFormElement} form */
export function suggestPlaces(form) {
  const field = find(form, "[name=bbox]", HTMLInputElement);
  const list = Object.assign(element("ul"), { id: "places", role: "listbox", ariaLabel: "Places", hidden: true });
  const status = Object.assign(element("span"), { className: "unseen", ariaLive: "polite" });
  /** @type {HTMLElement[]} */
  let options = [];
  let active = -1;
  let asking = new AbortController();

  /** @param {number} number */
  function activate(number) {
    active = number;
    options.forEach((own, at) => (own.ariaSelected = String(at === number)));
    if (options[number]) field.setAttribute("aria-activedescendant", options[number].id);
    else field.removeAttribute("aria-activedescendant");
  }

  /** @param {Place[]} places */
  function show(places) {
    asking.abort();
    options = places.map(option);
    list.replaceChildren(...options);
    list.hidden = options.length === 0;
    field.ariaExpanded = String(!list.hidden);
    status.textContent = list.hidden ? "" : `Places suggested: ${options.length}`;
    activate(-1);
  }

  async function suggest() {
    asking.abort();
    activate(-1);
    const { signal } = (asking = new AbortController());
    if (!/\p{L}/u.test(field.value)) return show([]);
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    const answer = ask(`/api/places?${new URLSearchParams({ q: field.value })}`, signal).then((it) => it.json());
    // Without suggestions the field still works, and the search says what is wrong.
    const { results } = await answer.catch(() => ({ results: [] }));
    if (!signal.aborted) show(results);
  }

  /** @param {HTMLElement} chosen */
  function search(chosen) {
    field.value = chosen.dataset.label ?? "";
    show([]);
    form.requestSubmit();
  }

  // The list of countries is for browsers without scripts.
  field.removeAttribute("list");
  field.setAttribute("aria-controls", list.id);
  Object.assign(field, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  field.after(list, status);
  field.addEventListener("input", suggest);
  field.addEventListener("blur", () => show([]));
  field.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" && list.hidden) suggest();
    else if (event.key === "ArrowDown") activate((active + 1) % options.length);
    else if (event.key === "ArrowUp" && !list.hidden) activate((Math.max(active, 0) + options.length - 1) % options.length);
    else if (event.key === "Escape" && !list.hidden) show([]);
    else if (event.key === "Enter" && options[active]) search(options[active]);
    else return;
    event.preventDefault();
  });
  // The field keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => {
    const chosen = options.find((own) => target instanceof Node && own.contains(target));
    if (chosen) search(chosen);
  });
}
