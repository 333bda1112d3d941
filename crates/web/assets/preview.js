// One layer on the map, with its card: opacity, time step, legend, and what to say when nothing shows.

import { ask, element, explain, find } from "./dom.js";
import { extentOf, parseBox } from "./geometry.js";

/** The size of a pixel by which the standards define scale. */
const PIXEL_METRES = 0.00028;
/** Tiles come at the nearest whole zoom, so a limit of scale is kept at this distance. */
const SCALE_MARGIN = 2;

export class Preview {
  /** @param {HTMLElement} card */
  constructor(card) {
    this.card = card;
    this.id = card.dataset.layer ?? "";
    this.time = card.querySelector("select");
    this.box = parseBox(card.dataset.bbox);
    this.finest = Number(card.dataset.minScale ?? 0) * PIXEL_METRES;
    this.coarsest = Number(card.dataset.maxScale ?? Infinity) * PIXEL_METRES;
    this.failure = "";
    this.hint = "";
    // A class of its own gives the layer its own canvas, which the swipe clips.
    this.layer = new ol.layer.Tile({ className: `previewed-${Math.random()}`.replace(".", "") });

    const opacity = find(card, "[name=opacity]", HTMLInputElement);
    opacity.addEventListener("input", () => this.layer.setOpacity(opacity.valueAsNumber / 100));
    this.time?.addEventListener("change", () => this.loadTiles());
    this.layer.setOpacity(opacity.valueAsNumber / 100);
    // An extent saves requests, but does not repeat across the antimeridian.
    const width = this.box ? this.box[2] - this.box[0] : 0;
    if (this.box && width > 0 && width < 180) this.layer.setExtent(extentOf(this.box));
    this.loadTiles();
    this.loadLegend();
  }

  /** As the address of the map page names it. */
  get key() {
    return this.time ? `${this.id}@${this.time.value}` : this.id;
  }

  get title() {
    const title = find(this.card, "header a", HTMLElement).textContent ?? "";
    return this.time ? `${title}, ${this.time.selectedOptions[0].text}` : title;
  }

  /**
   * @param {string} path
   * @param {Record<string, string>} [parameters]
   */
  address(path, parameters) {
    const query = new URLSearchParams({ ...parameters, ...(this.time && { time: this.time.value }) });
    return `/preview/${this.id}/${path}?${query}`;
  }

  loadTiles() {
    let pending = 0;
    /** @type {import("ol/source/ImageTile.js").Loader} */
    const loader = async (z, x, y, { signal }) => {
      this.card.ariaBusy = String(++pending > 0);
      try {
        const tile = await ask(this.address(`tiles/${z}/${x}/${y}`), signal);
        return await createImageBitmap(await tile.blob());
      } catch (error) {
        if (!signal.aborted) this.failure = explain(error);
        throw error;
      } finally {
        this.card.ariaBusy = String(--pending > 0);
        this.report();
      }
    };
    this.failure = "";
    // Smoothing would mix the colours of classes.
    this.layer.setSource(new ol.source.ImageTile({ loader, interpolate: false, maxZoom: 22, transition: 0 }));
  }

  async loadLegend() {
    const legend = find(this.card, ".legend", HTMLElement);
    try {
      /** @type {{image: string, label: string | null}[]} */
      const entries = await (await ask(`/preview/${this.id}/legend`)).json();
      const show = (/** @type {typeof entries[0]} */ { image, label }) => {
        const picture = Object.assign(element("img"), { src: `data:image/png;base64,${image}`, alt: label ? "" : "Legend" });
        return element("p", picture, label ?? "");
      };
      legend.replaceChildren(...entries.map(show));
    } catch (error) {
      legend.replaceChildren(element("small", explain(error)));
    }
  }

  /**
   * The nearest resolution at which the layer draws.
   * @param {number} resolution
   */
  drawnResolution(resolution) {
    const [finest, coarsest] = [this.finest * SCALE_MARGIN, this.coarsest / SCALE_MARGIN];
    return finest > coarsest ? Math.sqrt(finest * coarsest) : Math.max(finest, Math.min(coarsest, resolution));
  }

  /** @param {number} resolution */
  viewChanged(resolution) {
    const direction = resolution > this.coarsest ? "in" : resolution < this.finest ? "out" : null;
    this.hint = direction ? `Zoom ${direction}: the layer does not draw at this scale.` : "";
    this.report();
  }

  report() {
    const state = find(this.card, ".state", HTMLElement);
    state.className = `state ${this.failure ? "bad" : "warning"}`;
    if (state.textContent !== (this.failure || this.hint)) state.textContent = this.failure || this.hint;
  }
}
