// The area of a search: shown on the map, drawn on it, or taken from its view.

import { colour, find, inEachTheme } from "./dom.js";
import { boxOf, extentOf, rectangle } from "./geometry.js";

/** @typedef {import("./stage.js").Stage} Stage */

const FIRST_CORNER = "Drag across the map. Or move it with the arrow keys, and press Enter at a corner. Escape cancels.";
const SECOND_CORNER = "Now the opposite corner: click it, or move there and press Enter.";

/**
 * A layer for dashed outlines.
 * @param {Stage} stage
 */
function outlines(stage) {
  const source = new ol.source.Vector();
  const layer = new ol.layer.Vector({ source, zIndex: 101, className: "outlines" });
  inEachTheme(() => layer.setStyle({ "stroke-color": colour("signal"), "stroke-width": 2, "stroke-line-dash": [7, 5] }));
  stage.map.addLayer(layer);
  return source;
}

/**
 * @param {Stage} stage
 * @param {import("./geometry.js").Box} box
 */
export function showArea(stage, box) {
  outlines(stage).addFeature(rectangle(extentOf(box)));
}

/**
 * @param {Stage} stage
 * @param {HTMLFormElement} form
 */
export function offerDrawing(stage, form) {
  const button = find(stage.root, "[data-draw]", HTMLElement);
  const dragging = new ol.interaction.DragBox({ condition: () => stage.isDrawing, className: "drawn-box" });
  const sketch = outlines(stage);
  const centre = () => stage.view.getCenter() ?? [0, 0];
  /** @type {number[] | undefined} */
  let firstCorner;

  /** @param {number[]} extent */
  function search(extent) {
    setDrawing(false);
    find(form, "[name=bbox]", HTMLInputElement).value = boxOf(extent).join(",");
    form.requestSubmit();
  }

  /** @param {boolean} isDrawing */
  function setDrawing(isDrawing) {
    [stage.isDrawing, firstCorner] = [isDrawing, undefined];
    sketch.clear();
    button.ariaPressed = String(isDrawing);
    stage.surface.classList.toggle("drawing", isDrawing);
    stage.say(isDrawing ? FIRST_CORNER : "", true);
    if (isDrawing) stage.surface.focus({ preventScroll: true });
  }

  /** @param {number[]} corner */
  function mark(corner) {
    if (!stage.isDrawing) return;
    const extent = ol.extent.boundingExtent([(firstCorner ??= corner), corner]);
    if (ol.extent.getArea(extent) > 0) search(extent);
    else stage.say(SECOND_CORNER, true);
  }

  /** @param {number[]} corner */
  function stretch(corner) {
    sketch.clear();
    if (firstCorner) sketch.addFeature(rectangle(ol.extent.boundingExtent([firstCorner, corner])));
  }

  stage.map.addInteraction(dragging);
  dragging.on("boxend", () => search(dragging.getGeometry().getExtent()));
  stage.map.on("singleclick", ({ coordinate }) => mark(coordinate));
  stage.map.on("pointermove", ({ coordinate }) => stretch(coordinate));
  stage.view.on("change:center", () => stretch(centre()));
  stage.surface.addEventListener("keydown", ({ key, target }) => key === "Enter" && target === stage.surface && mark(centre()));
  button.addEventListener("click", () => setDrawing(!stage.isDrawing));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && stage.isDrawing && setDrawing(false));
  find(stage.root, "[data-use-view]", HTMLElement).addEventListener("click", () => search(stage.view.calculateExtent()));
}
