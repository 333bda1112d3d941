use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The protocol that a service speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Wms,
    Wmts,
    Wfs,
    Wcs,
    Csw,
    Wps,
    Sos,
    OgcApi,
    ArcGis,
}

impl Kind {
    pub const ALL: [Self; 9] =
        [Self::Wms, Self::Wmts, Self::Wfs, Self::Wcs, Self::Csw, Self::Wps, Self::Sos, Self::OgcApi, Self::ArcGis];

    pub fn as_str(self) -> &'static str {
        ["wms", "wmts", "wfs", "wcs", "csw", "wps", "sos", "ogcapi", "arcgis"][self as usize]
    }

    /// The name that people know; for the XML kinds it is also the value of `SERVICE`.
    pub fn label(self) -> &'static str {
        ["WMS", "WMTS", "WFS", "WCS", "CSW", "WPS", "SOS", "OGC API", "ArcGIS"][self as usize]
    }

    /// Whether the service is described by a GetCapabilities request.
    pub fn has_capabilities(self) -> bool {
        !matches!(self, Self::OgcApi | Self::ArcGis)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|kind| kind.as_str().eq_ignore_ascii_case(text)).ok_or_else(|| {
            format!("\"{text}\" is no kind of service; use one of {}", Self::ALL.map(Self::as_str).join(", "))
        })
    }
}
