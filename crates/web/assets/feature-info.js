// Asks the layers on the map what lies at a point.

import { ask, element, explain, find } from "./dom.js";
import { METRES_PER_DEGREE } from "./geometry.js";

/** The width of the picture that the portal asks about. */
const PIXELS_ASKED = 256;

export class FeatureInfo {
  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.panel = find(stage.root, ".info", HTMLElement);
    this.pin = new ol.Overlay({ element: element("div"), className: "pin", positioning: "center-center", stopEvent: false });
    stage.map.addOverlay(this.pin);
    stage.map.on("singleclick", ({ coordinate }) => this.open(coordinate));
    stage.surface.addEventListener("keydown", ({ key, target, currentTarget }) => {
      if (key === "Enter" && target === currentTarget) this.open(stage.view.getCenter() ?? [0, 0]);
    });
    stage.root.addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
    stage.addEventListener("layers", () => this.close());
    find(this.panel, "button", HTMLElement).addEventListener("click", () => this.close());
  }

  /** @param {number[]} coordinate */
  open(coordinate) {
    const { all: previews, view, isDrawing } = this.stage;
    if (previews.length === 0 || isDrawing) return;
    const [lon, lat] = ol.proj.toLonLat(coordinate);
    const span = ((view.getResolution() ?? 1) * PIXELS_ASKED) / METRES_PER_DEGREE;
    const sections = previews.map((preview) => {
      const answer = element("div", element("small", "Asking…"));
      const askPortal = async () => (await ask(preview.address("info", { lon: `${lon}`, lat: `${lat}`, span: `${span}` }))).json();
      const askMap = async () => preview.attributesAt(coordinate);
      describe(["pictures", "footprint"].includes(preview.medium) ? askPortal() : askMap()).then((parts) => answer.replaceChildren(...parts));
      return element("section", element("h3", preview.title), answer);
    });
    const place = element("small", `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`);
    find(this.panel, "[aria-live]", HTMLElement).replaceChildren(place, ...sections);
    this.panel.hidden = false;
    this.pin.setPosition(coordinate);
    this.stage.reveal();
  }

  close() {
    if (this.panel.contains(document.activeElement)) this.stage.surface.focus();
    this.panel.hidden = true;
    this.pin.setPosition(undefined);
  }
}

/** @param {Promise<string[]>} answer Lines, with an empty one between two features. */
async function describe(answer) {
  try {
    const lines = await answer;
    if (lines.length === 0) return [element("small", "Nothing lies here.")];
    const features = lines.join("\n").split("\n\n").map((feature) => element("pre", feature));
    if (features.length === 1) return features;
    return features.flatMap((feature, position) => [element("small", `Feature ${position + 1}`), feature]);
  } catch (error) {
    return [element("small", explain(error))];
  }
}

/**
 * @param {number} value
 * @param {string} sides
 */
function degrees(value, sides) {
  return `${Math.abs(value).toFixed(4)}° ${sides[value < 0 ? 1 : 0]}`;
}
