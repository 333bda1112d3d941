// The map of one layer, and the link that adds it to the layers on the large map.

import { explain, find } from "./dom.js";
import { keepInAddress, largeMap, stateInAddress, stateOfTab } from "./map-state.js";
import { Stage } from "./stage.js";

const stage = new Stage(find(document, ".stage", HTMLElement));
const link = find(document, "[data-join]", HTMLAnchorElement);
const own = { key: find(stage.tray, ".preview", HTMLElement).dataset.key ?? "", opacity: 100 };

function joined() {
  const [here, there] = [stage.state, stateOfTab()];
  const others = there.entries.filter(({ key }) => here.entries.every((entry) => entry.key !== key));
  return { entries: [...here.entries, ...others], swipe: here.swipe };
}

function record() {
  link.href = largeMap(joined()).href;
}

link.addEventListener("click", (event) => {
  record();
  try {
    stage.refuseBeyondLimit(joined().entries.filter(({ isBase }) => !isBase).length - 1);
  } catch (error) {
    event.preventDefault();
    stage.say(explain(error));
    stage.reveal();
  }
});

await stage.restore(stateInAddress() ?? { entries: [own] });
if (stage.all.length > 0) stage.zoomTo(stage.all[0]);
stage.onEachChange(record);
stage.addEventListener("change", () => keepInAddress(stage.state));
