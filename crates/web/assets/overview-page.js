// Keeps all figures up to date while the page is looked at.

import { askPage, findAll } from "./dom.js";
import { localiseTimes } from "./parts.js";

const PAUSE_MILLISECONDS = 5000;
const FOCUSABLE = "a[href], [tabindex]";

async function refresh() {
  const page = await askPage(location.pathname);
  localiseTimes(page);
  for (const part of findAll(document, "[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.isEqualNode(part)) continue;
    const focused = findAll(part, FOCUSABLE).findIndex((control) => control === document.activeElement);
    part.replaceWith(fresh);
    findAll(fresh, FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }
}

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  // While the portal is away, the last figures stay.
  if (!document.hidden) await refresh().catch(() => {});
}
