// What lies under the previews: the built-in countries, or the operator's tiles.

import { ask, colour, inEachTheme } from "./dom.js";

/** @typedef {import("ol/Feature.js").FeatureLike} FeatureLike */

/** A country is named once its main part is this many pixels across. */
const NAMED_FROM_PIXELS = 46;
/** Under a catalogued layer that is chosen as the base map, which may cover only a part of the world. */
const zIndex = -2;

/** @param {DOMStringMap} settings */
export function baseLayers({ baseMap, countries }) {
  if (baseMap) return [new ol.layer.Tile({ source: new ol.source.XYZ({ url: baseMap }), zIndex })];

  const [land, names] = [new ol.source.Vector(), new ol.source.Vector()];
  ask(countries ?? "").then(async (response) => {
    const features = new ol.format.GeoJSON().readFeatures(await response.json(), { featureProjection: "EPSG:3857" });
    land.addFeatures(features);
    names.addFeatures(features.map(label));
  });
  const ground = new ol.layer.VectorImage({ source: land, imageRatio: 1.5, zIndex });
  const labels = new ol.layer.Vector({ source: names, declutter: true, className: "names", zIndex });
  inEachTheme(() => {
    ground.setStyle({ "fill-color": colour("land"), "stroke-color": colour("border"), "stroke-width": 0.7 });
    labels.setStyle(labelStyle());
  });
  return [ground, labels];
}

/** @param {import("ol/Feature.js").default} country */
function label(country) {
  const parts = /** @type {import("ol/geom/MultiPolygon.js").default} */ (country.getGeometry()).getPolygons();
  const main = parts.reduce((largest, part) => (part.getArea() > largest.getArea() ? part : largest));
  return new ol.Feature({ geometry: main.getInteriorPoint(), name: country.get("name"), size: Math.sqrt(main.getArea()) });
}

function labelStyle() {
  const text = new ol.style.Text({
    font: "500 11px Inter, sans-serif",
    fill: new ol.style.Fill({ color: colour("muted") }),
    stroke: new ol.style.Stroke({ color: colour("land"), width: 3 }),
    padding: [4, 4, 4, 4],
  });
  const style = new ol.style.Style({ text });
  return (/** @type {FeatureLike} */ feature, /** @type {number} */ resolution) => {
    text.setText(feature.get("name"));
    return feature.get("size") / resolution > NAMED_FROM_PIXELS ? style : undefined;
  };
}
