// Keeps the totals and the crawl up to date while the page is looked at.

import { ask, findAll } from "./dom.js";
import { localiseTimes } from "./parts.js";

const PAUSE_MILLISECONDS = 5000;

async function refresh() {
  const page = new DOMParser().parseFromString(await (await ask(location.pathname)).text(), "text/html");
  localiseTimes(page);
  for (const part of findAll(document, "[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part) && !part.contains(document.activeElement)) part.replaceWith(fresh);
  }
}

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  // While the portal is away, the last figures stay.
  if (!document.hidden) await refresh().catch(() => {});
}
