// The large map. Its address also holds the view.

import { find } from "./dom.js";
import { keepInAddress, keepInTab, stateInAddress, stateOfTab } from "./map-state.js";
import { Stage } from "./stage.js";

const stage = new Stage(find(document, ".stage", HTMLElement));
const [lon, lat, zoom] = (new URLSearchParams(location.search).get("view") ?? "").split(",").map(Number);

function record() {
  keepInTab(stage.state);
  const centre = ol.proj.toLonLat(stage.view.getCenter() ?? [0, 0]).map((degrees) => Number(degrees.toFixed(6)));
  keepInAddress(stage.state, stage.all.length > 0 ? [...centre, stage.view.getZoom()?.toFixed(2)].join(",") : undefined);
}

await stage.restore(stateInAddress() ?? stateOfTab());
if (Math.abs(lon) <= 180 && Math.abs(lat) < 90 && zoom >= 0) {
  stage.view.setZoom(zoom);
  stage.view.setCenter(ol.proj.fromLonLat([lon, lat]));
} else if (stage.all.length > 0) {
  stage.zoomTo(stage.all[0]);
}
stage.onEachChange(record);
stage.map.on("moveend", record);
