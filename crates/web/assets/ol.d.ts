// The ready-made build of OpenLayers is a plain script that defines one global.
declare const ol: typeof import("ol/dist/ol.js").default;
