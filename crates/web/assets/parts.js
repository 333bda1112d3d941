// Small comforts for the parts that all pages share. Every page works without them.

import "./days.js";

const COPIED_MILLISECONDS = 1500;
const MENU_MARGIN = 12;

/** @param {HTMLElement} button */
async function copy(button) {
  const code = button.closest(".copyable")?.querySelector("code");
  const label = button.querySelector("span");
  if (!code || !label) return;
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    label.textContent = "Copied";
  } catch {
    // Pages on plain HTTP have no clipboard.
    getSelection()?.selectAllChildren(code);
    label.textContent = "Selected";
  }
  setTimeout(() => (label.textContent = "Copy"), COPIED_MILLISECONDS);
}

/** @param {EventTarget | null} target */
function closeMenusAwayFrom(target) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!(target instanceof Node && menu.contains(target))) menu.removeAttribute("open");
  }
}

function keepMenusInWindow() {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    const options = menu.querySelector(".options");
    if (!(options instanceof HTMLElement)) continue;
    const edge = (menu.closest("[data-menu-edge]") ?? document.documentElement).getBoundingClientRect().right;
    const overhang = menu.getBoundingClientRect().left + options.offsetWidth + MENU_MARGIN - edge;
    options.style.left = `${-Math.max(0, overhang)}px`;
  }
}

/** @param {Document} page */
export function localiseTimes(page) {
  for (const time of page.querySelectorAll("time")) {
    time.title = time.textContent ?? "";
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  }
}

document.addEventListener("click", ({ target }) => {
  closeMenusAwayFrom(target);
  const button = target instanceof Element && target.closest("[data-copy]");
  if (button instanceof HTMLElement) copy(button);
});

document.addEventListener("keyup", ({ key, target }) => {
  if (key === "Tab") closeMenusAwayFrom(target);
  if (key !== "Escape") return;
  const summary = document.querySelector(".menu[open] > summary");
  if (summary instanceof HTMLElement) summary.focus();
  closeMenusAwayFrom(null);
});

// The event `toggle` would come too late: the menu may have been drawn by then, beyond the window's edge.
new MutationObserver(keepMenusInWindow).observe(document, { subtree: true, attributeFilter: ["open"] });
addEventListener("resize", keepMenusInWindow);

// Such a form shows what its address asks. A page that comes back from the browser's history holds what was typed last.
addEventListener("pageshow", ({ persisted }) => {
  for (const form of document.forms) if (persisted && form.getAttribute("autocomplete") === "off" && form.hasAttribute("action")) form.reset();
});

localiseTimes(document);
// A menu opens without this script, which may still have been on its way.
keepMenusInWindow();
