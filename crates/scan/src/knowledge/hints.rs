//! What suggests a map before any script has been read: the names of elements, scripts and pages.

use super::lists::{Words, lists, occurs};
use super::words::split;

/// Words for a map or a viewer, in the languages in which they turn up in names. French `carte` is not `cart`.
static MAP_WORDS: Words = Words::new(
    "map maps mapa mapas mappa mappe mapy karte karten carte cartes carto kaart kaarten kart karta kartta harita peta \
     terkep gis sig webgis webmap mapview mapviewer mapdiv mapid mymap mapcontainer mapcanvas mapapp geo geoportal \
     geoportail geovisor geoviewer atlas basemap basemaps leaflet openlayers ol cesium mapbox maplibre esri arcgis \
     wms wmts wfs layers capas",
);

/// The same where words are not parted by spaces, or not written in ASCII.
const MAP_PHRASES: [&str; 7] = ["地图", "地圖", "地図", "지도", "карта", "Карта", "خريطة"];

/// Words beside which a map is something else: a list of pages, an icon, or a notice about cookies.
const OTHER_WORDS: &str = "site road source heat image mind import icon fa glyphicon marker pin cookie privacy google";

const MAX_NAME_WORDS: usize = 5;

/// The ids of the elements that frameworks and viewers fill.
const MOUNT_IDS: &str = "app root q-app viewDiv viewer application jimu-layout-manager";

/// Parts of the names of the scripts in which a site's own code starts.
static ENTRY_WORDS: Words = Words::new("app main index init config");

/// Folders of content management systems, whose scripts are those of thousands of sites.
const STOCK_FOLDERS: &str = "/wp-content/plugins/ /wp-content/themes/ /_static/ /media/system/ /core/";

/// Whether a name, a path or a title speaks of a map.
pub fn names_map(text: &str) -> bool {
    let by_word = split(text).any(|word| MAP_WORDS.has(word)) && !split(text).any(|word| lists(OTHER_WORDS, word));
    by_word || !text.is_ascii() && MAP_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// Whether an element's id or one of its classes does. A name of many words is generated, and ends in a hash.
pub fn names_element_of_map(name: &str) -> bool {
    names_map(name) && split(name).count() <= MAX_NAME_WORDS
}

pub fn is_mount(id: &str) -> bool {
    lists(MOUNT_IDS, id)
}

pub fn is_stock_path(path: &str) -> bool {
    occurs(STOCK_FOLDERS, path)
}

pub fn names_entry(file: &str) -> bool {
    split(file).next().is_some_and(|word| ENTRY_WORDS.has(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_is_named_by_a_whole_word() {
        for name in ["map", "cesiumContainer", "js/town-karte.min.js", "土地利用地图"] {
            assert!(names_map(name), "{name}");
        }
        for name in ["sitemap", "site-map", "fa fa-map-marker", "add-to-cart.js", "player.js", "chunk-mapping"] {
            assert!(!names_map(name), "{name}");
        }
    }
}
