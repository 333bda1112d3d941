// The layers that an address names but the map could not get. Those that may yet come stay in the address.

import { element, explain, find, mayPass } from "./dom.js";

/** @typedef {import("./map-state.js").Entry} Entry */

export class MissingLayers {
  /** @type {{entry: Entry, error: unknown}[]} */
  all = [];

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.notice = find(stage.root, ".missing", HTMLElement);
    this.retry = find(this.notice, "[data-retry]", HTMLElement);
    this.retry.addEventListener("click", () => {
      stage.surface.focus({ preventScroll: true });
      stage.load(this.awaited);
    });
    find(this.notice, "[data-forget]", HTMLElement).addEventListener("click", () => {
      stage.surface.focus({ preventScroll: true });
      this.show([]);
      stage.changed();
    });
  }

  get awaited() {
    return this.all.filter(({ error }) => mayPass(error)).map(({ entry }) => entry);
  }

  /** @param {MissingLayers["all"]} all */
  show(all) {
    this.all = all;
    const reasons = [...new Set(all.map(({ error }) => explain(error)))].join(" ");
    const count = element("b", all.length === 1 ? "A layer is missing from the map. " : `${all.length} layers are missing from the map. `);
    this.notice.hidden = all.length === 0;
    this.retry.hidden = this.awaited.length === 0;
    find(this.notice, "[role=status]", HTMLElement).replaceChildren(count, reasons);
  }
}
