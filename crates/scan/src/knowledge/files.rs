//! What names say about the files that a page loads.

use super::lists::occurs;

/// Bundlers let a module import these, and none holds code.
pub const IMPORTED_ASSETS: [&str; 4] = [".css", ".svg", ".png", ".wasm"];

/// What packers and obfuscators leave to be seen.
pub const PACKING_SIGNS: [&str; 5] =
    ["eval(function(", "eval(atob(", "eval(unescape(", "_0x", "eval(String.fromCharCode("];

/// Parts of the names of functions that load a file, as in `loadLayers`, `fetchJson` and `initConfig`.
const LOADING_WORDS: &str = "load fetch getscript config parse csv";

/// Parts of the last segment of an address without extension that answers with a config.
const CONFIG_ROUTES: &str = "config layers settings themes catalog context basemaps";

/// Parts of such a segment that speak against it: a request might change something, or bring only geometry.
const OTHER_ROUTES: &str = "save delete remove update reset set_ geojson";

/// Parts of the names of the few files that a config takes from another host, and that may list layers.
const SHARED_CONFIGS: &str = "config style init";

/// Parts of the names of tables that list layers. Any other table is data, and is read only if the code loads it.
const LAYER_TABLES: &str = "layer config service source catalog wms capas couches";

pub fn may_list_layers(table: &str) -> bool {
    occurs(LAYER_TABLES, &table.to_ascii_lowercase())
}

pub fn names_loading(function: &str) -> bool {
    occurs(LOADING_WORDS, &function.to_ascii_lowercase())
}

pub fn names_config_route(segment: &str) -> bool {
    let segment = segment.to_ascii_lowercase();
    occurs(CONFIG_ROUTES, &segment) && !occurs(OTHER_ROUTES, &segment)
}

pub fn may_be_shared_config(address: &str) -> bool {
    occurs(SHARED_CONFIGS, &address.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_that_may_change_something_is_never_asked() {
        assert!(names_config_route("getLayers"));
        assert!(!names_config_route("deleteLayers"));
    }
}
