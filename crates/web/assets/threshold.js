// Moves the threshold's line through the plot of precision and recall.

import { find, findAll } from "./dom.js";
import { onEachShowing } from "./refresh.js";

/** @typedef {{ threshold: number, precision: number, recall: number }} Point */

/** @param {HTMLElement} plot */
function bringToLife(plot) {
  /** @type {Point[]} */
  const curve = JSON.parse(plot.dataset.curve ?? "[]");
  const slider = find(plot, "[type=range]", HTMLInputElement);
  const typed = find(document, "[name=threshold]", HTMLInputElement);
  const line = find(plot, ".threshold", SVGLineElement);

  /** @param {number} threshold */
  const nearest = (threshold) =>
    curve.reduce((best, point) => (Math.abs(point.threshold - threshold) < Math.abs(best.threshold - threshold) ? point : best));

  /** @param {Point} point */
  function draw(point) {
    const place = (point.threshold - Number(slider.min)) / (Number(slider.max) - Number(slider.min));
    for (const end of ["x1", "x2"]) line.setAttribute(end, `${100 * place}%`);
    for (const name of /** @type {const} */ (["precision", "recall"])) {
      find(plot, `.${name} b`, HTMLElement).textContent = `${Math.round(100 * point[name])}\u00a0%`;
    }
  }

  slider.addEventListener("input", () => {
    const point = nearest(slider.valueAsNumber);
    typed.valueAsNumber = point.threshold;
    draw(point);
  });
  typed.addEventListener("input", () => {
    if (Number.isNaN(typed.valueAsNumber)) return;
    slider.value = typed.value;
    draw(nearest(typed.valueAsNumber));
  });
}

onEachShowing(() => findAll(document, ".plot:has([type=range])").forEach(bringToLife));
