// What is on the map, as a page's address holds it. The browser tab also carries it from one page to the next.

/** @typedef {{key: string, opacity: number, isBase?: boolean}} Entry A key is a layer's id, perhaps with `@` and a time. */
/** @typedef {{entries: Entry[], swipe?: number}} MapState The topmost layer first, and the base map last. */

const NAMES = ["layer", "base", "opacity", "swipe", "view"];
const STORED = "map";

/** @param {string | null | undefined} text */
function percentage(text) {
  return text && Number(text) >= 0 && Number(text) <= 100 ? Number(text) : undefined;
}

/**
 * @param {string} query
 * @returns {MapState}
 */
function read(query) {
  const parameters = new URLSearchParams(query);
  const opacities = parameters.get("opacity")?.split(",") ?? [];
  const named = (/** @type {string} */ name) => parameters.getAll(name).filter(Boolean).map((key) => ({ key, isBase: name === "base" }));
  const entries = [...named("layer"), ...named("base").slice(0, 1)];
  return {
    entries: entries.map((entry, position) => ({ ...entry, opacity: percentage(opacities[position]) ?? 100 })),
    swipe: percentage(parameters.get("swipe")),
  };
}

/**
 * @param {URL} address
 * @param {MapState} state
 */
export function withState(address, { entries, swipe }) {
  const changed = new URL(address);
  const { searchParams } = changed;
  // Any change would spell the other parameters anew.
  for (const name of NAMES.filter((name) => searchParams.has(name))) searchParams.delete(name);
  const ordered = entries.toSorted((a, b) => Number(a.isBase ?? false) - Number(b.isBase ?? false));
  for (const { key, isBase } of ordered) searchParams.append(isBase ? "base" : "layer", key);
  if (ordered.some(({ opacity }) => opacity < 100)) searchParams.set("opacity", ordered.map(({ opacity }) => opacity).join(","));
  if (swipe !== undefined) searchParams.set("swipe", `${swipe}`);
  return changed;
}

/** @param {MapState} state */
export function largeMap(state) {
  return withState(new URL("/preview", location.href), state);
}

/** `undefined` where the address names no layer. */
export function stateInAddress() {
  const state = read(location.search);
  return state.entries.length > 0 ? state : undefined;
}

/**
 * It takes the place of the present address in the history, so that Back leads to the page before.
 * @param {MapState} state
 * @param {string} [view]
 */
export function keepInAddress(state, view) {
  const address = withState(new URL(location.href), state);
  if (view) address.searchParams.set("view", view);
  if (address.href !== location.href) history.replaceState(null, "", address);
}

export function stateOfTab() {
  try {
    return read(sessionStorage.getItem(STORED) ?? "");
  } catch {
    return read("");
  }
}

/** @param {MapState} state */
export function keepInTab(state) {
  try {
    sessionStorage.setItem(STORED, largeMap(state).search);
  } catch {
    // The reader has forbidden storage, so each new page starts with an empty map.
  }
}
