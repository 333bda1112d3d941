// The area of a search: shown on the map, drawn on it, or taken from its view.

import { colour, find } from "./dom.js";
import { boxOf, extentOf, rectangle } from "./geometry.js";

/**
 * @param {import("./stage.js").Stage} stage
 * @param {import("./geometry.js").Box} box
 */
export function showArea(stage, box) {
  const source = new ol.source.Vector({ features: [rectangle(extentOf(box))] });
  const style = { "stroke-color": colour("signal"), "stroke-width": 2, "stroke-line-dash": [7, 5] };
  stage.map.addLayer(new ol.layer.Vector({ source, style, zIndex: 101, className: "outlines" }));
}

/**
 * @param {import("./stage.js").Stage} stage
 * @param {HTMLFormElement} form
 */
export function offerDrawing(stage, form) {
  const button = find(stage.root, "[data-draw]", HTMLElement);
  const dragging = new ol.interaction.DragBox({ condition: () => stage.isDrawing, className: "drawn-box" });

  /** @param {number[]} extent */
  function search(extent) {
    find(form, "[name=bbox]", HTMLInputElement).value = boxOf(extent).join(",");
    form.requestSubmit();
  }

  /** @param {boolean} isDrawing */
  function setDrawing(isDrawing) {
    stage.isDrawing = isDrawing;
    button.ariaPressed = String(isDrawing);
    stage.surface.classList.toggle("drawing", isDrawing);
    stage.say(isDrawing ? "Drag across the map. Escape cancels." : "");
  }

  stage.map.addInteraction(dragging);
  dragging.on("boxend", () => {
    setDrawing(false);
    search(dragging.getGeometry().getExtent());
  });
  button.addEventListener("click", () => setDrawing(!stage.isDrawing));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && setDrawing(false));
  find(stage.root, "[data-use-view]", HTMLElement).addEventListener("click", () => search(stage.view.calculateExtent()));
}
