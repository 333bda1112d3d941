// Brings a page of the console up to date in place, so that nothing typed or chosen in it is lost.

import { call } from "./calls.js";
import { find, findAll } from "./dom.js";
import { carryInput } from "./input.js";
import { localiseTimes } from "./parts.js";

/**
 * Runs `setUp` now, and whenever the page's content has been replaced.
 * @param {() => void} setUp
 */
export function onEachShowing(setUp) {
  setUp();
  document.addEventListener("refreshed", setUp);
}

/** @param {Element} details */
function titleOf(details) {
  return `${details.closest("li, .card")?.querySelector("h2, b")?.textContent} ${details.firstElementChild?.textContent}`;
}

/**
 * @param {Response} response A whole page of the console.
 * @param {boolean} [isRenamed]
 */
export async function showPage(response, isRenamed = false) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A form that is still on its way must be there for its answer, and brings the page up to date itself.
  if (document.querySelector("form[aria-busy]:not([data-saved])")) return;
  localiseTimes(page);
  const [old, fresh] = [document, page].map((it) => find(it, ".console", HTMLElement));
  const open = new Set(findAll(old, "details[open]:not(.menu)").map(titleOf));
  for (const details of findAll(fresh, "details")) if (open.has(titleOf(details))) details.setAttribute("open", "");
  const focused = document.activeElement;
  old.replaceWith(fresh);
  carryInput(old, fresh, isRenamed, focused);
  document.title = page.title;
  document.dispatchEvent(new Event("refreshed"));
}

/** @param {string} [address] By default the page's own. */
export async function refresh(address = location.pathname + location.search + location.hash) {
  await showPage(await call(`GET ${address}`), new URL(address, location.href).pathname !== location.pathname);
  history.replaceState(history.state, "", address);
}
