// Boxes in degrees, and their extents on the Web Mercator map.

/** @typedef {[number, number, number, number]} Box West, south, east, north; west > east across the antimeridian. */

const MAX_LATITUDE = 85.05;

/**
 * @param {string | undefined} text
 * @returns {Box | null}
 */
export function parseBox(text) {
  const edges = (text ?? "").split(",").map(Number);
  return edges.length === 4 && edges.every(Number.isFinite) ? /** @type {Box} */ (edges) : null;
}

/** @param {Box} box */
export function extentOf([west, south, east, north]) {
  const [bottom, top] = [south, north].map((latitude) => Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, latitude)));
  const corners = [[west, bottom], [west > east ? east + 360 : east, top]];
  return corners.flatMap((corner) => ol.proj.fromLonLat(corner));
}

/**
 * The map repeats sideways, so an extent may lie on any copy of the world.
 * @param {number[]} extent
 * @returns {Box}
 */
export function boxOf(extent) {
  const [[west, south], [east, north]] = [extent.slice(0, 2), extent.slice(2)].map((corner) => ol.proj.toLonLat(corner));
  const degreesWide = (ol.extent.getWidth(extent) / ol.proj.fromLonLat([180, 0])[0]) * 180;
  const digits = degreesWide > 10 ? 1 : degreesWide > 0.5 ? 2 : 4;
  const edges = degreesWide >= 360 ? [-180, south, 180, north] : [west, south, east, north];
  return /** @type {Box} */ (edges.map((edge) => Number(edge.toFixed(digits))));
}

/** @param {number[]} extent */
export function rectangle([left, bottom, right, top]) {
  return new ol.Feature(new ol.geom.Polygon([[[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]]));
}
