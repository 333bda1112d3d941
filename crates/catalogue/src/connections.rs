//! A file of connections that QGIS loads. It holds only one type of them.

use std::collections::HashSet;

use ogc::{Endpoint, Kind};
use quick_xml::escape::escape;

/// The element that holds a kind of service; `None` where QGIS has no client for it.
fn element(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Wms | Kind::Wmts => Some("wms"),
        Kind::Wfs | Kind::OgcApi => Some("wfs"),
        Kind::Wcs => Some("wcs"),
        Kind::ArcGis => Some("arcgisfeatureserver"),
        Kind::Csw => Some("csw"),
        _ => None,
    }
}

/// What QGIS calls the connections that this kind of service is among. One file holds one type.
pub fn connection_type(kind: Kind) -> Option<&'static str> {
    element(kind).map(|element| match element {
        "wms" => "WMS/WMTS",
        "wfs" => "WFS/OGC API",
        "wcs" => "WCS",
        "csw" => "CSW",
        _ => "ArcGIS REST",
    })
}

pub struct Connections {
    element: &'static str,
    /// Those left out too.
    services: HashSet<String>,
    names: HashSet<String>,
}

impl Connections {
    /// For the first of `kinds` that QGIS knows, else for WMS with WMTS.
    pub fn new(kinds: &[Kind]) -> Self {
        let element = kinds.iter().copied().find_map(element).unwrap_or("wms");
        Self { element, services: HashSet::new(), names: HashSet::new() }
    }

    pub fn opening(&self) -> String {
        format!("<!DOCTYPE connections>\n<qgs{}Connections version=\"1.0\">", self.element.to_uppercase())
    }

    pub fn closing(&self) -> String {
        let remark = match self.left_out() {
            0 => String::new(),
            services => {
                format!("  <!-- Services of other kinds left out: {services}. QGIS loads one kind from a file. -->\n")
            }
        };
        format!("{remark}</qgs{}Connections>", self.element.to_uppercase())
    }

    /// How many services were of another type.
    pub fn left_out(&self) -> usize {
        self.services.len() - self.names.len()
    }

    /// `None` for a service of another type, and for one that came before.
    pub fn entry(&mut self, endpoint: &Endpoint, title: Option<&str>) -> Option<String> {
        let Endpoint { kind, url } = endpoint;
        if !self.services.insert(format!("{kind} {url}")) || element(*kind) != Some(self.element) {
            return None;
        }
        let name =
            self.free_name(&format!("{} ({})", title.unwrap_or(kind.label()), url.host_str().unwrap_or_default()));
        let address = if *kind == Kind::Wmts { endpoint.description_url() } else { url.clone() };
        let options = match kind {
            // Requests go to the address that answered, whatever the description advertises.
            Kind::Wms | Kind::Wmts => r#" ignoreGetMapURI="true" ignoreGetFeatureInfoURI="true" dpiMode="7""#,
            Kind::Wfs => r#" version="auto""#,
            Kind::OgcApi => r#" version="OGC_API_FEATURES""#,
            _ => "",
        };
        Some(format!(r#"  <{} name="{}" url="{}"{options}/>"#, self.element, escape(name), escape(address.as_str())))
    }

    /// QGIS keys its settings by the name, in which a slash would start a group.
    fn free_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.replace(['/', '\\'], "-");
        if self.names.contains(&name) {
            name = format!("{name} {}", self.names.len() + 1);
        }
        self.names.insert(name.clone());
        name
    }
}
