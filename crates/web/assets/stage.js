// The map with its previews. It sends "layers" when they are added, removed, ordered or set to another time, and
// "change" when anything changes that an address holds.

import { baseLayers } from "./base-map.js";
import { explain, find, findAll } from "./dom.js";
import { FeatureInfo } from "./feature-info.js";
import { extentOf } from "./geometry.js";
import { MissingLayers } from "./missing-layers.js";
import { Preview, cardOf, keyOf } from "./preview.js";
import { Swipe } from "./swipe.js";

/** @typedef {import("./map-state.js").Entry} Entry */
/** @typedef {import("./map-state.js").MapState} MapState */

/** With the library's own 16, the tiles of a server that hangs would keep all others waiting. */
const MOST_TILES_LOADING = 512;
const MESSAGE_MILLISECONDS = 6000;
const INHABITED_WORLD = extentOf([-150, -50, 170, 70]);

export class Stage extends EventTarget {
  /** @type {Preview[]} The topmost first. */
  previews = [];
  /** @type {Preview | undefined} A layer under all others, which neither the swipe nor the limit counts. */
  base;
  /** Whether clicks belong to a drawing tool. */
  isDrawing = false;
  messageTimer = 0;

  /** @param {HTMLElement} root */
  constructor(root) {
    super();
    this.root = root;
    this.tray = find(root, ".tray", HTMLElement);
    this.surface = find(root, ".map", HTMLElement);
    this.view = new ol.View({ center: [0, 0], zoom: 1, maxZoom: 22, enableRotation: false, showFullExtent: true });
    this.map = new ol.Map({
      target: this.surface,
      view: this.view,
      layers: baseLayers(root.dataset),
      maxTilesLoading: MOST_TILES_LOADING,
      controls: [new ol.control.Zoom(), new ol.control.ScaleLine()],
      // On a page that scrolls, the wheel and the finger move the map only once it has the focus.
      interactions: ol.interaction.defaults.defaults({ onFocusOnly: root.offsetHeight < 0.75 * innerHeight }),
    });
    this.map.on("moveend", () => this.all.forEach((it) => it.moved()));
    this.swipe = new Swipe(this);
    this.info = new FeatureInfo(this);
    this.missing = new MissingLayers(this);
    this.fit(INHABITED_WORLD);
    /** Changes take turns, so that none is made to a map that is still being filled. */
    this.lastChange = Promise.resolve();
  }

  get all() {
    return this.base ? [...this.previews, this.base] : this.previews;
  }

  get mostLayers() {
    return Number(this.root.dataset.mostLayers);
  }

  /** @returns {MapState} */
  get state() {
    const entries = this.all.map((it) => ({ key: it.key, opacity: it.opacity.valueAsNumber, isBase: it === this.base }));
    return { entries: [...entries, ...this.missing.awaited], swipe: this.swipe.position };
  }

  /** @param {MapState} state */
  async restore({ entries, swipe }) {
    await this.load(entries);
    this.swipe.position = swipe;
  }

  /**
   * Puts layers under those on the map, each from the card that the page came with or else from a request of its own.
   * @param {Entry[]} entries
   */
  load(entries) {
    return this.inTurn(async () => {
      const rendered = findAll(this.tray, ".preview").filter((card) => !this.all.some((it) => it.card === card));
      const cardFor = async (/** @type {Entry} */ { key, isBase }, /** @type {number} */ position) => {
        if (!isBase) this.refuseBeyondLimit(this.previews.length + position);
        const own = rendered.findIndex((card) => card.dataset.key === key);
        return own < 0 ? cardOf(key) : rendered.splice(own, 1)[0];
      };
      const cards = await Promise.allSettled(entries.map(cardFor));
      rendered.forEach((card) => card.remove());
      this.missing.show(cards.flatMap((it, at) => (it.status === "rejected" ? [{ entry: entries[at], error: it.reason }] : [])));
      cards.forEach((card, at) => {
        if (card.status === "rejected") return;
        const preview = this.adopt(card.value, entries[at].opacity);
        if (entries[at].isBase && !this.base) this.base = preview;
        else this.previews.push(preview);
      });
      this.arrange();
    });
  }

  /**
   * Puts a layer on top of the map.
   * @param {string} key
   */
  add(key) {
    return this.inTurn(async () => {
      this.refuseBeyondLimit(this.previews.length + this.missing.awaited.length);
      const preview = this.adopt(await cardOf(key), 100);
      this.previews.unshift(preview);
      this.arrange();
      return preview;
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} change
   */
  inTurn(change) {
    const done = this.lastChange.then(change);
    this.lastChange = done.then(() => {}, () => {});
    return done;
  }

  /** @param {Preview} preview */
  remove(preview) {
    this.previews = this.previews.filter((other) => other !== preview);
    if (preview === this.base) this.base = undefined;
    preview.requests.abort();
    this.map.removeLayer(preview.layer);
    preview.card.remove();
    this.arrange();
  }

  /** Scrolls the page to the map and to what lies under it; where both do not fit, the map comes first. */
  reveal() {
    this.root.scrollIntoView({ block: "nearest" });
    this.surface.scrollIntoView({ block: "nearest" });
  }

  /** @param {number[]} extent */
  fit(extent, closestZoom = 15) {
    this.map.updateSize();
    const belowTools = 18 + find(this.root, ".ol-zoom-in", HTMLElement).offsetHeight;
    this.view.fit(extent, { size: this.map.getSize(), padding: [belowTools, 36, 36, 36], maxZoom: closestZoom });
  }

  /** @param {Preview} preview */
  zoomTo(preview) {
    if (preview.box) this.fit(extentOf(preview.box));
    this.view.setResolution(preview.drawnResolution(this.view.getResolution() ?? 0));
  }

  /**
   * @param {string} text
   * @param {boolean} [stays] Until something else is said.
   */
  say(text, stays) {
    const message = find(this.root, ".message", HTMLElement);
    message.textContent = text;
    clearTimeout(this.messageTimer);
    if (!stays) this.messageTimer = setTimeout(() => (message.textContent = ""), MESSAGE_MILLISECONDS);
  }

  /** @param {number} present How many layers there are before one more. */
  refuseBeyondLimit(present) {
    if (present >= this.mostLayers) throw new Error(`the map holds up to ${this.mostLayers} layers; take one off first`, { cause: 400 });
  }

  /**
   * @param {HTMLElement} card
   * @param {number} opacity
   */
  adopt(card, opacity) {
    const preview = new Preview(document.adoptNode(card), this, opacity);
    this.map.addLayer(preview.layer);
    this.swipe.attach(preview);
    preview.viewChanged();
    preview.time?.addEventListener("change", () => this.arrange());
    preview.opacity.addEventListener("change", () => this.changed());
    const actions = {
      zoom: () => this.zoomTo(preview),
      copy: () => this.compareTimes(preview),
      remove: () => this.remove(preview),
      raise: () => this.raise(preview),
      base: () => this.toggleBase(preview),
    };
    for (const [name, act] of Object.entries(actions)) {
      card.querySelector(`[data-action=${name}]`)?.addEventListener("click", async () => {
        try {
          await act();
        } catch (error) {
          this.say(explain(error));
        }
        // A card that has moved or gone has lost the focus.
        const focused = document.activeElement;
        if (this.root.contains(focused) && focused?.checkVisibility()) return;
        ((card.isConnected ? card : this.tray).querySelector("button") ?? this.surface).focus();
      });
    }
    return preview;
  }

  /** @param {Preview} preview */
  raise(preview) {
    this.previews = [...new Set([preview, ...this.previews])];
    this.arrange();
  }

  /** @param {Preview} preview The base map that it replaces takes its place among the layers. */
  toggleBase(preview) {
    if (preview === this.base) {
      this.refuseBeyondLimit(this.previews.length);
      this.previews.push(preview);
      this.base = undefined;
    } else {
      this.previews = this.all.filter((other) => other !== preview);
      this.base = preview;
    }
    this.arrange();
  }

  /** @param {Preview} preview */
  async compareTimes(preview) {
    const copy = await this.add(keyOf(preview.id, preview.time?.far));
    this.previews = [...new Set([copy, preview, ...this.previews])];
    this.swipe.show(true);
    this.arrange();
  }

  arrange() {
    this.all.forEach((preview, position) => {
      const isBase = preview === this.base;
      preview.layer.setZIndex(isBase ? -1 : this.previews.length - position);
      preview.card.classList.toggle("base", isBase);
      preview.card.querySelector("[data-action=base]")?.setAttribute("aria-pressed", `${isBase}`);
      if (this.tray.children[position] !== preview.card) this.tray.insertBefore(preview.card, this.tray.children[position]);
    });
    this.dispatchEvent(new Event("layers"));
    this.changed();
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** @param {() => void} record Runs now, after each change, and when the page comes back from the browser's history. */
  onEachChange(record) {
    record();
    this.addEventListener("change", record);
    addEventListener("pageshow", ({ persisted }) => persisted && this.all.length > 0 && record());
  }
}
