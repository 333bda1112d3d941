// Moves the threshold's line through the plot of precision and recall.

import { find, findAll } from "./dom.js";
import { onEachShowing } from "./refresh.js";

/** @typedef {{ threshold: number, precision: number | null, recall: number }} Point */

/** @param {HTMLElement} plot */
function bringToLife(plot) {
  /** @type {Point[]} */
  const curve = JSON.parse(plot.dataset.curve ?? "[]");
  const [least, most] = [Number(plot.dataset.least ?? -Infinity), Number(plot.dataset.most ?? Infinity)];
  const slider = find(plot, "[type=range]", HTMLInputElement);
  const typed = find(document, "[name=threshold]", HTMLInputElement);
  const line = find(plot, ".threshold", SVGLineElement);

  /** @param {number} threshold */
  const nearest = (threshold) =>
    curve.reduce((best, point) => (Math.abs(point.threshold - threshold) < Math.abs(best.threshold - threshold) ? point : best));

  /** @param {number} threshold */
  function draw(threshold) {
    const place = (threshold - Number(slider.min)) / (Number(slider.max) - Number(slider.min));
    for (const end of ["x1", "x2"]) line.setAttribute(end, `${100 * Math.min(Math.max(place, 0), 1)}%`);
    const point = threshold >= least && threshold <= most ? nearest(threshold) : undefined;
    for (const name of /** @type {const} */ (["precision", "recall"])) {
      const share = point?.[name] ?? null;
      find(plot, `.${name} b`, HTMLElement).textContent = share === null ? "not measured" : `${Math.round(100 * share)}\u00a0%`;
    }
  }

  slider.addEventListener("input", () => {
    typed.valueAsNumber = nearest(slider.valueAsNumber).threshold;
    draw(typed.valueAsNumber);
  });
  typed.addEventListener("input", () => {
    if (Number.isNaN(typed.valueAsNumber)) return;
    slider.value = typed.value;
    draw(typed.valueAsNumber);
  });
}

onEachShowing(() => findAll(document, ".plot:has([type=range])").forEach(bringToLife));
