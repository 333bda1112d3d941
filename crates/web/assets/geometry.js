// Boxes in degrees, and their extents on the Web Mercator map.

/** @typedef {[number, number, number, number]} Box West, south, east, north; west > east across the antimeridian. */

export const METRES_PER_DEGREE = 111319.49079327357;
const MAX_LATITUDE = 85.05;
/** Zoomed out fully, the map is as wide as the world but for a pixel or so. */
const ALL_AROUND_DEGREES = 359;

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
 * The smallest box of short numbers that holds the extent. The map repeats sideways, so that may lie on any copy of the
 * world; and the map ends short of the poles, so its edges stand for them.
 * @param {number[]} extent
 * @returns {Box}
 */
export function boxOf([left, bottom, right, top]) {
  const [from, to] = [left, right].map((x) => x / METRES_PER_DEGREE);
  const [south, north] = [bottom, top].map((y) => ol.proj.toLonLat([0, y])[1]);
  const scale = to - from > 10 ? 10 : to - from > 0.5 ? 100 : 10_000;
  const [west, east] = [Math.floor(from * scale), Math.ceil(to * scale)];
  const wrapped = (/** @type {number} */ edge) => (edge - 360 * scale * Math.floor((edge / scale + 180) / 360)) / scale;
  const isAllAround = east - west >= ALL_AROUND_DEGREES * scale;
  return [
    isAllAround ? -180 : wrapped(west),
    south <= -MAX_LATITUDE ? -90 : Math.floor(south * scale) / scale,
    isAllAround ? 180 : -wrapped(-east),
    north >= MAX_LATITUDE ? 90 : Math.ceil(north * scale) / scale,
  ];
}

/** @param {number[]} extent */
export function rectangle([left, bottom, right, top]) {
  return new ol.Feature(new ol.geom.Polygon([[[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]]));
}
