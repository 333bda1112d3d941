import { chosenLayers, rememberLayers } from "./chosen.js";
import { explain, find } from "./dom.js";
import { Stage, mapAddress } from "./stage.js";

const stage = new Stage(find(document, ".stage", HTMLElement));

function record() {
  rememberLayers(stage.keys);
  history.replaceState(null, "", mapAddress(stage.keys));
}

if (stage.previews.length === 0 && chosenLayers().length > 0) {
  await stage.add(chosenLayers()).catch((error) => stage.say(explain(error)));
}
if (stage.previews.length > 0) stage.zoomTo(stage.previews[0]);
record();
stage.addEventListener("change", record);
