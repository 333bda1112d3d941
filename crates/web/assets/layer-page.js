import { chosenLayers } from "./chosen.js";
import { find } from "./dom.js";
import { Stage, mapAddress } from "./stage.js";

const stage = new Stage(find(document, ".stage", HTMLElement));
stage.zoomTo(stage.previews[0]);

/** The link to the large map keeps the layers that are on it already. */
function join() {
  const keys = [...new Set([...stage.keys, ...chosenLayers()])].slice(0, Number(stage.root.dataset.mostLayers));
  find(document, "[data-join]", HTMLAnchorElement).href = mapAddress(keys);
}

join();
stage.addEventListener("change", join);
