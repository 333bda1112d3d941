// Shows the topmost layer left of a divider, and the second right of it.

import { find, findAll } from "./dom.js";

/** @typedef {import("./stage.js").Stage} Stage */
/** @typedef {import("ol/render/Event.js").default} RenderEvent */

export class Swipe {
  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.button = find(stage.root, "[data-swipe]", HTMLElement);
    this.overlay = find(stage.root, ".swipe", HTMLElement);
    this.slider = find(this.overlay, "input", HTMLInputElement);
    this.button.addEventListener("click", () => {
      this.show(this.overlay.hidden);
      stage.changed();
    });
    this.slider.addEventListener("change", () => stage.changed());
    this.slider.addEventListener("input", () => this.show(true));
    stage.addEventListener("layers", () => this.show(!this.overlay.hidden));
  }

  /** In percent of the map's width; `undefined` while it is off. */
  get position() {
    return this.overlay.hidden ? undefined : this.slider.valueAsNumber;
  }

  set position(percent) {
    this.slider.valueAsNumber = percent ?? 50;
    this.show(percent !== undefined);
  }

  /** @param {boolean} isWanted */
  show(isWanted) {
    const { previews, map } = this.stage;
    this.button.hidden = previews.length < 2;
    this.overlay.hidden = !isWanted || previews.length < 2;
    this.button.ariaPressed = String(!this.overlay.hidden);
    this.overlay.style.setProperty("--at", `${this.slider.value}%`);
    findAll(this.overlay, "span").forEach((label, side) => (label.textContent = previews[side]?.title ?? ""));
    // A third layer would show through under the name of one of the two.
    previews.forEach(({ layer }, position) => layer.setVisible(this.overlay.hidden || position < 2));
    this.stage.base?.layer.setVisible(true);
    map.render();
  }

  /** @param {import("./preview.js").Preview} preview */
  attach(preview) {
    preview.layer.on("prerender", (event) => this.clip(event, this.stage.previews.indexOf(preview)));
    preview.layer.on("postrender", ({ context }) => /** @type {CanvasRenderingContext2D} */ (context).restore());
  }

  /**
   * @param {RenderEvent} event
   * @param {number} position Negative for the base map, which shows on both sides.
   */
  clip(event, position) {
    const context = /** @type {CanvasRenderingContext2D} */ (event.context);
    context.save();
    if (this.overlay.hidden || position < 0) return;
    const [width, height] = this.stage.map.getSize() ?? [0, 0];
    const [divider, edge] = [(width * this.slider.valueAsNumber) / 100, position === 0 ? 0 : width];
    context.beginPath();
    for (const corner of [[edge, 0], [divider, 0], [divider, height], [edge, height]]) {
      const [x, y] = ol.render.getRenderPixel(event, corner);
      context.lineTo(x, y);
    }
    context.clip();
  }
}
