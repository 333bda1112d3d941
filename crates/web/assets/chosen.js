// The layers on the map stay with the browser tab from one search to the next.

const KEY = "layers";

/** @returns {string[]} */
export function chosenLayers() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "[]");
  } catch {
    return [];
  }
}

/** @param {string[]} keys */
export function rememberLayers(keys) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(keys));
  } catch {
    // The reader has forbidden storage, so each page starts with an empty map.
  }
}
