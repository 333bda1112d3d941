// One layer on the map, with its card: opacity, time step, legend, and what to say when nothing shows.

import { ask, askPage, element, explain, find, mayPass } from "./dom.js";
import { DRAWINGS } from "./drawings.js";
import { extentOf, parseBox } from "./geometry.js";
import { largeMap } from "./map-state.js";
import { Status } from "./status.js";
import { TimeControl } from "./time-control.js";

/** The size of a pixel by which the standards define scale. */
const PIXEL_METRES = 0.00028;
/** Tiles come at the nearest whole zoom, so a limit of scale is kept at this distance. */
const SCALE_MARGIN = 2;
/** Metres to a pixel, where the world is one vector tile of 512 pixels. */
const VECTOR_WORLD_RESOLUTION = 78271.517;
const MAX_FEATURES_SHOWN = 10;
const MAX_ATTRIBUTES = 40;
const MAX_LINE_CHARACTERS = 300;

/**
 * The portal renders the card of a layer.
 * @param {string} key
 */
export async function cardOf(key) {
  return find(await askPage(largeMap({ entries: [{ key, opacity: 100 }] }).href), ".preview", HTMLElement);
}

/**
 * @param {string} id
 * @param {string | undefined} time
 */
export function keyOf(id, time) {
  return time ? `${id}@${time}` : id;
}

export class Preview {
  /** @type {((extent: number[]) => void) | undefined} */
  loadView;
  /** @type {(() => void) | undefined} Asks for its tiles anew. */
  reload;
  /** Ends the requests for a time that is no longer shown, or a layer that is taken off. */
  requests = new AbortController();
  lacksLegend = false;

  /**
   * @param {HTMLElement} card
   * @param {import("./stage.js").Stage} stage
   * @param {number} opacity
   */
  constructor(card, stage, opacity) {
    this.card = card;
    this.map = stage.map;
    this.status = new Status(card);
    if (card.dataset.gone !== undefined) this.status.note = "Its service no longer lists this layer.";
    this.medium = card.dataset.medium ?? "pictures";
    this.legend = find(card, ".legend", HTMLElement);
    this.id = card.dataset.layer ?? "";
    const timeControls = card.querySelector(".time");
    const cardAt = (/** @type {string} */ time) => cardOf(keyOf(this.id, time));
    this.time = timeControls instanceof HTMLElement ? new TimeControl(timeControls, cardAt, (text) => stage.say(text)) : undefined;
    this.time?.addEventListener("change", () => this.timeChanged());
    this.status.refusal = this.time?.refusal ?? "";
    this.box = parseBox(card.dataset.bbox);
    this.finest = Number(card.dataset.minScale ?? 0) * PIXEL_METRES;
    this.coarsest = Number(card.dataset.maxScale ?? Infinity) * PIXEL_METRES;
    // An extent saves requests, but does not repeat across the antimeridian, and that of a bare template is a guess.
    const width = this.box ? this.box[2] - this.box[0] : 0;
    this.extent = this.box && width > 0 && width < 180 && card.dataset.guessed === undefined ? extentOf(this.box) : undefined;
    // A class of its own gives the layer its own canvas, which the swipe clips.
    /** @type {import("ol/layer/Layer.js").default} */
    this.layer = DRAWINGS[this.medium](this, `previewed-${Math.random()}`.replace(".", ""));

    this.opacity = find(card, "[name=opacity]", HTMLInputElement);
    this.opacity.valueAsNumber = opacity;
    this.opacity.addEventListener("input", () => this.layer.setOpacity(this.opacity.valueAsNumber / 100));
    this.layer.setOpacity(opacity / 100);
    if (this.medium === "pictures") this.loadLegend();
  }

  /** As an address names it. */
  get key() {
    return keyOf(this.id, this.time?.value);
  }

  get title() {
    const title = find(this.card, "header a", HTMLElement).textContent ?? "";
    return this.time ? `${title}, ${this.time.label}` : title;
  }

  timeChanged() {
    this.requests.abort();
    this.requests = new AbortController();
    this.status.outcomes.clear();
    this.status.refusal = this.time?.refusal ?? "";
    this.status.report();
    this.reload?.();
  }

  /**
   * @param {string} path
   * @param {Record<string, string>} [parameters]
   */
  address(path, parameters) {
    const query = new URLSearchParams({ ...parameters, ...(this.time?.value && { time: this.time.value }) });
    return `/preview/${this.id}/${path}?${query}`;
  }

  /**
   * Says that nothing is drawn further out than this level of vector tiles.
   * @param {number} zoom
   * @param {number} slack How many times coarser than that level it still draws.
   */
  drawFromZoom(zoom, slack = SCALE_MARGIN) {
    if (zoom > 0) this.drawUpTo((slack * VECTOR_WORLD_RESOLUTION) / 2 ** zoom);
  }

  /** @param {number} area The most of the map, in its units, that can be drawn at once. */
  drawWithin(area) {
    const [width, height] = this.map.getSize() ?? [1, 1];
    this.drawUpTo(Math.sqrt(area / (width * height)));
  }

  /** @param {number} resolution */
  drawUpTo(resolution) {
    this.coarsest = Math.min(this.coarsest, resolution);
    this.viewChanged();
  }

  /** @param {(extent: number[]) => void} load Is given each view in which the layer draws. */
  follow(load) {
    this.loadView = load;
    this.viewChanged();
  }

  /**
   * What the features at a place say, where the map holds them itself.
   * @param {number[]} coordinate
   */
  attributesAt(coordinate) {
    const pixel = this.map.getPixelFromCoordinate(coordinate);
    const features = this.map.getFeaturesAtPixel(pixel, { layerFilter: (layer) => layer === this.layer, hitTolerance: 3 });
    if (features.length === 0 && this.status.pending > 0) throw new Error("the layer is still loading; ask again once it is drawn");
    const line = (/** @type {[string, unknown]} */ [name, value]) => `${name}: ${typeof value === "object" ? JSON.stringify(value) : value}`;
    const described = features.slice(0, MAX_FEATURES_SHOWN).map((feature) => {
      const attributes = Object.entries(feature.getProperties()).filter(([name, value]) => name !== "geometry" && value !== null);
      const lines = attributes.slice(0, MAX_ATTRIBUTES).map((it) => line(it).slice(0, MAX_LINE_CHARACTERS).replaceAll("\n", " "));
      return lines.join("\n") || "A feature without attributes.";
    });
    // A feature comes once for each vector tile that it reaches into.
    return described.length ? [...new Set(described)].join("\n\n").split("\n") : [];
  }

  async loadLegend() {
    this.lacksLegend = false;
    try {
      /** @type {{image: string, label: string | null}[]} */
      const entries = await (await ask(`/preview/${this.id}/legend`)).json();
      const show = (/** @type {typeof entries[0]} */ { image, label }) => {
        const picture = Object.assign(element("img"), { src: `data:image/png;base64,${image}`, alt: label ? "" : "Legend" });
        return element("p", picture, label ?? "");
      };
      this.legend.replaceChildren(...entries.map(show));
    } catch (error) {
      this.lacksLegend = mayPass(error);
      this.legend.replaceChildren(element("small", explain(error)));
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

  viewChanged() {
    const view = this.map.getView();
    const resolution = view.getResolution() ?? 0;
    const direction = resolution > this.coarsest ? "in" : resolution < this.finest ? "out" : null;
    this.status.hint = direction ? `Zoom ${direction}: the layer does not draw at this scale.` : "";
    if (!direction) this.loadView?.(view.calculateExtent());
    this.status.report();
  }

  /** A server that has failed may be back by the time the map has moved. */
  moved() {
    if (this.status.failure) this.reload?.();
    if (this.lacksLegend) this.loadLegend();
    this.viewChanged();
  }
}
