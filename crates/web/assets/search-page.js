// Ties the results to the map: their footprints, and their Preview buttons.

import { chosenLayers, rememberLayers } from "./chosen.js";
import { colour, explain, find, findAll } from "./dom.js";
import { extentOf, parseBox, rectangle } from "./geometry.js";
import { offerDrawing, showArea } from "./search-area.js";
import { Stage, mapAddress } from "./stage.js";

/** A wider footprint is shown only with its result: it would be lines across the map, and pull the view far out. */
const REGIONAL_METRES = 15_000_000;
/** The built-in map shows too little any closer. */
const CLOSEST_OVERVIEW = 7;

const stage = new Stage(find(document, ".stage", HTMLElement));
const form = find(document, "form.query", HTMLFormElement);
const area = parseBox(find(document, ".finder", HTMLElement).dataset.area);
const buttons = findAll(document, "[data-preview]");

/** Draws them, lights each up with its result, and gives the extents of the regional ones. */
function showFootprints() {
  const [accent, source] = [colour("accent"), new ol.source.Vector()];
  const stroke = (/** @type {number} */ width) => new ol.style.Stroke({ color: accent, width });
  const lit = new ol.style.Style({ stroke: stroke(2.5), fill: new ol.style.Fill({ color: `${accent}33` }), zIndex: 1 });
  const extents = [];
  for (const hit of findAll(document, ".hit[data-bbox]")) {
    const extent = extentOf(parseBox(hit.dataset.bbox) ?? [0, 0, 0, 0]);
    const isRegional = ol.extent.getWidth(extent) < REGIONAL_METRES;
    const [footprint, resting] = [rectangle(extent), isRegional ? new ol.style.Style({ stroke: stroke(1.25) }) : []];
    footprint.setStyle(resting);
    for (const name of ["pointerenter", "focusin"]) hit.addEventListener(name, () => footprint.setStyle(lit));
    for (const name of ["pointerleave", "focusout"]) hit.addEventListener(name, () => footprint.setStyle(resting));
    source.addFeature(footprint);
    if (isRegional) extents.push(extent);
  }
  // Under the previews, whose colours must stay true.
  stage.map.addLayer(new ol.layer.Vector({ source, zIndex: 0 }));
  return extents;
}

/** @param {number[][]} footprints */
function frame(footprints) {
  if (area) stage.fit(extentOf(area));
  else if (footprints.length > 0) stage.fit(footprints.reduce(ol.extent.extend, ol.extent.createEmpty()), CLOSEST_OVERVIEW);
}

/** @param {string} id */
async function togglePreview(id) {
  const shown = stage.previews.filter((preview) => preview.id === id);
  if (shown.length > 0) return shown.forEach((preview) => stage.remove(preview));
  try {
    stage.zoomTo((await stage.add([id]))[0]);
  } catch (error) {
    stage.say(explain(error));
  }
  stage.root.scrollIntoView({ block: "nearest" });
}

function record() {
  rememberLayers(stage.keys);
  for (const button of buttons) button.ariaPressed = String(stage.previews.some(({ id }) => id === button.dataset.preview));
  Object.assign(find(stage.root, "[data-enlarge]", HTMLElement), { href: mapAddress(stage.keys), hidden: !stage.keys.length });
}

// Without scripts these are links to the large map.
for (const button of buttons) {
  button.role = "button";
  button.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    button.click();
  });
  button.addEventListener("click", async (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    await togglePreview(button.dataset.preview ?? "");
    button.ariaBusy = null;
  });
}

// The address that is shared holds only what was asked.
form.addEventListener("formdata", ({ formData }) => {
  if (!formData.get("bbox") || formData.get("relation") === "intersects") formData.delete("relation");
  for (const name of ["q", "bbox"].filter((name) => !formData.get(name))) formData.delete(name);
});
find(form, "[name=relation]", HTMLElement).addEventListener("change", () => area && form.requestSubmit());

offerDrawing(stage, form);
if (area) showArea(stage, area);
const footprints = showFootprints();
frame(footprints);
if (chosenLayers().length > 0) {
  await stage.add(chosenLayers()).catch((error) => stage.say(explain(error)));
  // Their cards have taken room from the map.
  frame(footprints);
}
record();
stage.addEventListener("change", record);
