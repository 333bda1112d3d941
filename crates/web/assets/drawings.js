// The ways to draw a layer. Each makes the map's layer for a preview, and asks only the portal.

import { ask } from "./dom.js";
import { loadFlatGeobuf, loadWholeFile } from "./feature-files.js";
import { METRES_PER_DEGREE, extentOf, rectangle } from "./geometry.js";
import { applyOwnStyle, plainStyle } from "./styling.js";

/** @typedef {import("./preview.js").Preview} Preview */
/** @typedef {import("ol/layer/Layer.js").default} Layer */
/** @typedef {import("ol/VectorTile.js").default<import("ol/render/Feature.js").default>} VectorTile */

const MAX_ZOOM = 22;
const WORLD_METRES = 360 * METRES_PER_DEGREE;

/** @type {Record<string, (preview: Preview, className: string) => Layer>} By the medium that the portal names. */
export const DRAWINGS = {
  pictures,
  vector: vectorTiles,
  geojson: (preview, className) => features(preview, className, (source) => loadWholeFile(preview, source, new ol.format.GeoJSON())),
  // Its styles name icons on other hosts.
  kml: (preview, className) => features(preview, className, (source) => loadWholeFile(preview, source, new ol.format.KML({ extractStyles: false }))),
  flatgeobuf: (preview, className) => features(preview, className, (source) => loadFlatGeobuf(preview, source)),
  footprint,
};

/**
 * @param {Preview} preview
 * @param {import("ol/source/Tile.js").default} source
 * @param {number[]} place Its level, column and row.
 * @returns {import("./status.js").Part}
 */
function tileOf({ map }, source, place) {
  const view = map.getView();
  const grid = source.getTileGridForProjection(view.getProjection());
  const isInView = () => {
    const [left, bottom, right, top] = view.calculateExtent();
    const own = grid.getTileCoordExtent(place);
    // The map repeats sideways.
    const shift = WORLD_METRES * Math.round((left + right - own[0] - own[2]) / 2 / WORLD_METRES);
    const isAtLevel = grid.getZForResolution(view.getResolution() ?? 0, source.zDirection) === place[0];
    return isAtLevel && ol.extent.intersects(own, [left - shift, bottom, right - shift, top]);
  };
  return { name: place.join("/"), isInView };
}

/**
 * @param {Preview} preview
 * @param {string} className
 */
function pictures(preview, className) {
  function newSource() {
    if (preview.status.refusal) return null;
    /** @type {import("ol/source/ImageTile.js").Loader} */
    const loader = (z, x, y, tile) => {
      const signal = AbortSignal.any([tile.signal, preview.requests.signal]);
      const load = async () => createImageBitmap(await (await ask(preview.address(`tiles/${z}/${x}/${y}`), signal)).blob());
      return preview.status.attend(load, tileOf(preview, source, [z, x, y]), signal);
    };
    // Smoothing would mix the colours of classes.
    const source = new ol.source.ImageTile({ loader, interpolate: false, maxZoom: MAX_ZOOM, transition: 0 });
    return source;
  }
  const layer = new ol.layer.Tile({ className, extent: preview.extent });
  preview.reload = () => layer.setSource(newSource());
  preview.reload();
  return layer;
}

/**
 * @param {Preview} preview
 * @param {string} className
 */
function vectorTiles(preview, className) {
  const { name, minZoom, maxZoom, styled } = preview.card.dataset;
  const format = new ol.format.MVT({ layers: name ? [name] : undefined });
  const source = new ol.source.VectorTile({
    format,
    minZoom: Number(minZoom ?? 0),
    maxZoom: Number(maxZoom ?? MAX_ZOOM),
    tileUrlFunction: ([z, x, y]) => preview.address(`vector/${z}/${x}/${y}`),
    tileLoadFunction(anyTile, address) {
      const tile = /** @type {VectorTile} */ (anyTile);
      tile.setLoader((extent, _, featureProjection) => {
        const { signal } = preview.requests;
        const read = async () => format.readFeatures(await (await ask(address, signal)).arrayBuffer(), { extent, featureProjection });
        preview.status.attend(read, tileOf(preview, source, tile.getTileCoord()), signal).then((found) => tile.setFeatures(found), () => tile.onError());
      });
    },
  });
  preview.reload = () => source.refresh();
  preview.drawFromZoom(Number(minZoom ?? 0));
  // Further out, the map would ask for thousands of the first level's tiles.
  const layer = new ol.layer.VectorTile({ className, source, extent: preview.extent, maxResolution: preview.coarsest, declutter: className });
  layer.setStyle(styled === undefined ? plainStyle(preview) : null);
  if (styled !== undefined) applyOwnStyle(preview, layer);
  return layer;
}

/**
 * @param {Preview} preview
 * @param {string} className
 * @param {(source: import("ol/source/Vector.js").default) => Promise<void>} load
 */
function features(preview, className, load) {
  const source = new ol.source.Vector();
  // The card tells of a failure.
  preview.status.attend(() => load(source)).catch(() => {});
  return new ol.layer.Vector({ className, source, style: plainStyle(preview) });
}

/**
 * @param {Preview} preview
 * @param {string} className
 */
function footprint(preview, className) {
  const source = new ol.source.Vector({ features: preview.box ? [rectangle(extentOf(preview.box))] : [] });
  return new ol.layer.Vector({ className, source, style: plainStyle(preview, "Its extent. Open the data themselves in QGIS or Python.") });
}
