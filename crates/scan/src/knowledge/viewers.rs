//! Ready-made viewers, and the files that they load by convention.

use super::lists::lists;

pub struct Viewer {
    pub name: &'static str,
    /// Found in the address or the code of its scripts.
    pub signs: &'static [&'static str],
    /// Relative to the page. Of those parted by `|`, the first that exists counts.
    pub files: &'static [&'static str],
}

pub const VIEWERS: &[Viewer] = &[
    Viewer { name: "TerriaJS", signs: &["TerriaMap", "terriajs"], files: &["config.json"] },
    Viewer {
        name: "MapStore",
        signs: &["mapstore2", "MapStore2"],
        files: &[
            "configs/localConfig.json|localConfig.json",
            "configs/config.json|config.json",
            "configs/new.json|new.json",
        ],
    },
    Viewer { name: "QWC2", signs: &["QWC2App"], files: &["config.json", "themes.json"] },
    Viewer { name: "Masterportal", signs: &["masterportal.js", "Masterportal"], files: &["config.js", "config.json"] },
    Viewer { name: "mviewer", signs: &["mviewer.js", "mviewer.init"], files: &["apps/default.xml|config.xml"] },
    Viewer { name: "Origo", signs: &["origo.min.js", "origo.js", "Origo("], files: &["index.json"] },
    Viewer { name: "Web AppBuilder", signs: &["jimuConfig", "jimu.js"], files: &["config.json"] },
    Viewer { name: "Experience Builder", signs: &["jimu-core"], files: &["config.json"] },
    Viewer {
        name: "IGO2",
        signs: &["igo-map-browser", "contextListFile"],
        files: &["config/config.json", "contexts/_contexts.json", "contexts/_default.json", "contexts/_base.json"],
    },
    Viewer { name: "GeoMoose", signs: &["geomoose.min.js", "geomoose.js"], files: &["mapbook.xml"] },
];

/// Options that list files by a bare name, and how a name becomes a path.
pub const NAMED_FILES: &[(&str, &str)] =
    &[("initializationUrls", "init/{}.json"), ("v7initializationUrls", "init/{}.json")];

/// Configs whose entries each name a file beside them: the end of the config's name, the option, and its path.
pub const LISTS_OF_FILES: &[(&str, &str, &str)] = &[
    // The contexts of IGO2, each of which is a map.
    ("/_contexts.json", "uri", "{}.json"),
];

/// The folders of the widgets that come with Experience Builder.
const STOCK_WIDGETS: &str = "common arcgis layout lrs geobim survey123 ba-infographic";

/// The config that a widget of Web AppBuilder has unless the application gives it one, by the widget's `uri`.
pub fn widget_config(uri: &str) -> Option<String> {
    let folder = uri.strip_prefix("widgets/")?.strip_suffix("/Widget").filter(|folder| !folder.contains('/'))?;
    Some(format!("widgets/{folder}/config.json"))
}

/// The code of a site's own widget for Experience Builder, by the widget's `uri`.
pub fn widget_code(uri: &str) -> Option<String> {
    let (folder, _) = uri.strip_prefix("widgets/")?.split_once('/')?;
    (uri.ends_with('/') && !lists(STOCK_WIDGETS, folder)).then(|| format!("{uri}dist/runtime/widget.js"))
}

/// Options that name a registry of layers, of which a portal offers only those whose ids its other configs list.
pub const REGISTRY_OPTIONS: &str = "layerConf";

/// An option and its values that make a portal offer its whole registry.
pub const WHOLE_REGISTRY: (&str, &str) = ("treeType", "default");

/// Parameters of a page's address that name its config.
pub const CONFIG_PARAMETERS: &str = "config configjson configurl context wmc localconfig";
