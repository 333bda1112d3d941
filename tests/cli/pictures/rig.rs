//! Services of one layer, and what a check makes of them.

use serde_json::Value;

use crate::support::*;

pub const REGION: [f64; 4] = [10.0, 50.0, 12.0, 51.0];
pub const GREEN: [u8; 4] = [30, 120, 60, 255];
/// Lies within the region.
pub const PREVIEW_TILE: &str = "tiles/8/136/86";

pub struct Checked {
    pub deepsonde: Deepsonde,
    pub site: Site,
    pub layer: Value,
}

impl Checked {
    pub fn at(site: Site, path: &str) -> Self {
        let deepsonde = Deepsonde::new();
        deepsonde.ok(&["add", &site.url(path)]);
        deepsonde.ok(&["check"]);
        let layer = deepsonde.ok(&["export", "layers", "--format", "jsonl"]).objects().remove(0);
        Self { deepsonde, site, layer }
    }

    /// A WMS over the region. `edits` are made to its description, and `draw` answers each `GetMap`.
    pub fn wms(edits: &[(&str, &str)], draw: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let description = edited(capabilities("HOME/wms", "Atlas", &layer("soils", "Soils", REGION)), edits);
        let site = Site::new(move |request| match request.parameter("request").as_str() {
            "GetCapabilities" => Reply::xml(description.replace("HOME", &request.here(""))),
            "GetMap" => draw(request),
            _ => Reply::empty(404),
        });
        Self::at(site, "/wms")
    }

    pub fn state(&self) -> &str {
        self.layer["state"].as_str().unwrap()
    }

    pub fn id(&self) -> &str {
        self.layer["id"].as_str().unwrap()
    }

    pub fn maps_asked(&self) -> usize {
        self.site.requests().iter().filter(|request| request.parameter("request") == "GetMap").count()
    }

    /// The colour in the upper left of a preview.
    pub fn preview(&self, tile: &str) -> [u8; 4] {
        let served = Served::new(&self.deepsonde);
        let mut answer = served.agent.get(format!("{}/preview/{}/{tile}", served.origin, self.id())).call().unwrap();
        image::load_from_memory(&answer.body_mut().read_to_vec().unwrap()).unwrap().into_rgba8().get_pixel(9, 9).0
    }
}

pub fn edited(document: String, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(document, |document, (old, new)| {
        assert!(document.contains(old), "{old}");
        document.replacen(old, new, 1)
    })
}

/// Adds elements to the WMS's layer.
pub fn with(elements: &str) -> String {
    format!("{elements}<Name>soils")
}

pub const LAYER: &str = "<Name>soils";

pub fn edges(request: &Request) -> Vec<f64> {
    request.parameter("bbox").split(',').map(|edge| edge.parse().unwrap()).collect()
}

pub fn map_if(is_right: bool, otherwise: Reply) -> Reply {
    if is_right { picture(GREEN) } else { otherwise }
}

pub fn clear() -> Reply {
    picture([0; 4])
}
