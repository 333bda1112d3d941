//! A title for an ArcGIS service whose author gave it none.

use percent_encoding::percent_decode_str;

use crate::{Endpoint, Service};

/// What ArcMap and ArcGIS Pro call a new map in their languages, and ArcGIS Server its other protocols.
const STOCK_TITLES: &str = "layers|layer|map|new data frame|untitled|wms|wfs|wcs|capas|mapa|couches|carte|karte|\
    camadas|livelli|mappa|lagen|kaartlagen|kaart|warstwy|vrstvy|lager|karta|lag|kort|kart|karttatasot|kartta|\
    katmanlar|harita|слои|карта|图层|地图|レイヤー|マップ|레이어|맵";
/// Without a title, ArcGIS shows the name of the document that the map was published from.
const DOCUMENT_ENDINGS: [&str; 4] = [".mxd", ".aprx", ".mapx", ".msd"];

impl Service {
    /// Calls an ArcGIS service by the name in its address, unless it has a title of its own.
    pub fn entitle(&mut self, endpoint: &Endpoint) {
        let Some((name, _)) = endpoint.arcgis_service().filter(|_| self.title.as_deref().is_none_or(is_stock)) else {
            return;
        };
        let name = percent_decode_str(name).decode_utf8_lossy().replace('_', " ");
        self.title = crate::xml::tidy(&name).or(self.title.take());
    }
}

fn is_stock(title: &str) -> bool {
    let title = title.to_lowercase();
    // The second map of a project is "Map1".
    let stem = title.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_counted = title.len() - stem.len() <= 2;
    is_counted && STOCK_TITLES.split('|').any(|stock| stock == stem.trim_end())
        || DOCUMENT_ENDINGS.iter().any(|ending| title.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entitled(path: &str, title: Option<&str>) -> Option<String> {
        let mut service = Service { title: title.map(Into::into), ..Service::default() };
        service.entitle(&Endpoint::recognise(&format!("http://a.example{path}").parse().unwrap()).unwrap());
        service.title
    }

    #[test]
    fn a_stock_title_gives_way_to_the_name_in_the_address() {
        for title in [None, Some("Layers"), Some("Capas"), Some("Map2"), Some(r"C:\work\Untitled.aprx")] {
            assert_eq!(entitled("/rest/services/Water/Flood_Zones/MapServer", title).unwrap(), "Flood Zones");
        }
        assert_eq!(entitled("/arcgis/services/B%C3%A4che/MapServer/WMSServer", Some("WMS")).unwrap(), "Bäche");
    }

    #[test]
    fn a_real_title_and_that_of_another_server_stay() {
        for title in ["Soil layers", "Map 1850"] {
            assert_eq!(entitled("/rest/services/A/MapServer", Some(title)).unwrap(), title);
        }
        for path in ["/geoserver/wms", "/cgi-bin/mapserver/wms"] {
            assert_eq!(entitled(path, Some("Layers")).unwrap(), "Layers");
        }
    }
}
