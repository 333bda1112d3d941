// Ties the results to the map: their footprints, and their Preview buttons.

import { colour, element, explain, find, findAll, inEachTheme } from "./dom.js";
import { extentOf, parseBox, rectangle } from "./geometry.js";
import { keepInAddress, keepInTab, largeMap, stateInAddress, stateOfTab } from "./map-state.js";
import { suggestPlaces } from "./places.js";
import { offerDrawing, showArea } from "./search-area.js";
import { tendForm } from "./search-form.js";
import { Stage } from "./stage.js";

/** A wider footprint is shown only with its result: it would be lines across the map, and pull the view far out. */
const REGIONAL_METRES = 15_000_000;
/** The built-in map shows too little any closer. */
const CLOSEST_OVERVIEW = 7;

const stage = new Stage(find(document, ".stage", HTMLElement));
const form = find(document, "form.query", HTMLFormElement);
const finder = find(document, ".finder", HTMLElement);
const area = parseBox(finder.dataset.area);
const buttons = findAll(document, "[data-preview]");
/** It follows the Preview button that was pressed last, so that the map is one key away. */
const toMap = Object.assign(element("a", "Go to the map"), { href: "#map", className: "skip" });

/** Draws them, lights each up with its result, and gives the extents of the regional ones. */
function showFootprints() {
  const source = new ol.source.Vector();
  const [thin, thick] = [1.25, 2.5].map((width) => new ol.style.Stroke({ width }));
  const fill = new ol.style.Fill();
  const lit = new ol.style.Style({ stroke: thick, fill, zIndex: 1 });
  inEachTheme(() => {
    [thin, thick].forEach((stroke) => stroke.setColor(colour("accent")));
    fill.setColor(`${colour("accent")}33`);
    source.changed();
  });
  const extents = [];
  for (const hit of findAll(document, ".hit[data-bbox]")) {
    const extent = extentOf(parseBox(hit.dataset.bbox) ?? [0, 0, 0, 0]);
    const isRegional = ol.extent.getWidth(extent) < REGIONAL_METRES;
    const [footprint, resting] = [rectangle(extent), isRegional ? new ol.style.Style({ stroke: thin }) : []];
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
  // Close up, a city is a blank on the built-in map.
  const isBare = stage.all.length === 0 && /\p{L}/u.test(new URLSearchParams(finder.dataset.asked).get("bbox") ?? "");
  if (area) stage.fit(extentOf(area), isBare ? CLOSEST_OVERVIEW : undefined);
  else if (footprints.length > 0) stage.fit(footprints.reduce(ol.extent.extend, ol.extent.createEmpty()), CLOSEST_OVERVIEW);
}

/** @param {string} id */
async function togglePreview(id) {
  const shown = stage.all.filter((preview) => preview.id === id);
  if (shown.length > 0) return shown.forEach((preview) => stage.remove(preview));
  try {
    stage.zoomTo(await stage.add(id));
  } catch (error) {
    stage.say(explain(error));
  }
  stage.reveal();
}

function record() {
  keepInTab(stage.state);
  keepInAddress(stage.state);
  for (const button of buttons) button.ariaPressed = String(stage.all.some(({ id }) => id === button.dataset.preview));
  Object.assign(find(stage.root, "[data-enlarge]", HTMLElement), { href: largeMap(stage.state).href, hidden: stage.all.length === 0 });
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
    button.after(toMap);
  });
}

tendForm(form, finder);
suggestPlaces(form);
offerDrawing(stage, form);
if (area) showArea(stage, area);
for (const { dataset } of findAll(document, "[data-place]")) showArea(stage, parseBox(dataset.place) ?? [0, 0, 0, 0]);
const footprints = showFootprints();
frame(footprints);
await stage.restore(stateInAddress() ?? stateOfTab());
// Cards take room from the map.
if (stage.all.length > 0) frame(footprints);
stage.onEachChange(record);
