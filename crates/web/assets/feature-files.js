// Files of features: GeoJSON and KML as a whole, and FlatGeobuf by the part that is in view.

import { ask, askForAllRanges, library } from "./dom.js";

/** @typedef {import("./preview.js").Preview} Preview */
/** @typedef {import("ol/source/Vector.js").default} Source */
/** @typedef {{featuresCount: number, indexNodeSize: number, envelope: Float64Array | null}} Header */

const MAP_SYSTEM = "EPSG:3857";
/** More make the map slow to move. */
const MAX_FEATURES = 20000;
/** No feature lies here, so asking for it reads only the header. */
const NOWHERE = { minX: 1e30, minY: 1e30, maxX: 1e30, maxY: 1e30 };

/**
 * @param {Preview} preview
 * @param {Source} source
 * @param {import("ol/format/GeoJSON.js").default | import("ol/format/KML.js").default} format
 */
export async function loadWholeFile(preview, source, format) {
  const [response, dataProjection] = await Promise.all([ask(preview.address("file")), systemOf(preview)]);
  const features = format.readFeatures(await response.text(), { dataProjection, featureProjection: MAP_SYSTEM });
  source.addFeatures(features);
  if (!features.some((feature) => feature.getGeometry())) preview.status.note = "The file has no features of its own to draw.";
}

/**
 * @param {Preview} preview
 * @param {Source} source
 */
export async function loadFlatGeobuf(preview, source) {
  const [{ deserialize }, system] = await Promise.all([library("flatgeobuf"), systemOf(preview)]);
  askForAllRanges();
  const address = preview.address("file");
  const format = new ol.format.GeoJSON({ dataProjection: system, featureProjection: MAP_SYSTEM });
  let latest = 0;
  const show = async (/** @type {AsyncIterable<object>} */ found) => {
    const turn = ++latest;
    const features = [];
    for await (const feature of found) {
      if (turn !== latest || features.push(...format.readFeatures(feature)) >= MAX_FEATURES) break;
    }
    if (turn !== latest) return;
    source.clear(true);
    source.addFeatures(features);
    preview.status.note = features.length < MAX_FEATURES ? "" : `Only the first ${MAX_FEATURES.toLocaleString("en")} features are drawn.`;
  };

  const header = await headerOf(deserialize, address);
  // Without an index, or from a server that gives no ranges, it can only be read from its start.
  if (!header?.envelope) return show(deserialize(new Uint8Array(await (await ask(address)).arrayBuffer())));

  // Its index alone may take gigabytes, so it is not asked for a view that holds too many features.
  const whole = ol.proj.transformExtent([...header.envelope], system, MAP_SYSTEM);
  const areaOfFeature = ol.extent.getArea(whole) / header.featuresCount;
  if (header.featuresCount > MAX_FEATURES && areaOfFeature > 0) preview.drawWithin(areaOfFeature * MAX_FEATURES);
  let loaded = ol.extent.createEmpty();
  preview.follow((inView) => {
    const wanted = header.featuresCount > MAX_FEATURES ? ol.extent.getIntersection(inView, whole) : whole;
    if (ol.extent.isEmpty(wanted) || (ol.extent.containsExtent(loaded, wanted) && !preview.status.note)) return;
    loaded = wanted;
    const [minX, minY, maxX, maxY] = wanted === whole ? (header.envelope ?? []) : ol.proj.transformExtent(wanted, MAP_SYSTEM, system, 8);
    const read = () => show(deserialize(address, { rect: { minX, minY, maxX, maxY } }));
    preview.status.attend(read).catch(() => (loaded = ol.extent.createEmpty()));
  });
}

/**
 * @param {(address: string, options: object) => AsyncIterator<object>} deserialize
 * @param {string} address
 * @returns {Promise<Header | undefined>}
 */
async function headerOf(deserialize, address) {
  let header;
  const headerMetaFn = (/** @type {Header} */ own) => (header = own);
  await deserialize(address, { rect: NOWHERE, headerMetaFn }).next().catch(() => {});
  return header;
}

/**
 * The name of the file's reference system, once the map knows it.
 * @param {Preview} preview
 */
async function systemOf({ card }) {
  const { system = "EPSG:4326", proj4: definition } = card.dataset;
  if (definition && !ol.proj.get(system)) {
    const proj4 = await library("proj4");
    proj4.defs(system, definition);
    ol.proj.proj4.register(proj4);
  }
  if (!ol.proj.get(system)) throw new Error(`its reference system, ${system}, cannot be drawn; open it in QGIS instead`);
  return system;
}
