//! Small pages, descriptions and pictures.

use std::io::Cursor;
use std::sync::atomic::{AtomicU16, Ordering};

use super::{Reply, Request};

/// A WMS 1.3.0 layer.
pub fn layer(name: &str, title: &str, [west, south, east, north]: [f64; 4]) -> String {
    format!(
        "<Layer><Name>{name}</Name><Title>{title}</Title><EX_GeographicBoundingBox>\
         <westBoundLongitude>{west}</westBoundLongitude><eastBoundLongitude>{east}</eastBoundLongitude>\
         <southBoundLatitude>{south}</southBoundLatitude><northBoundLatitude>{north}</northBoundLatitude>\
         </EX_GeographicBoundingBox></Layer>"
    )
}

/// The WMS 1.3.0 description of a service at `address`.
pub fn capabilities(address: &str, title: &str, layers: &str) -> String {
    format!(
        r#"<WMS_Capabilities version="1.3.0" xmlns="http://www.opengis.net/wms" xmlns:xlink="http://www.w3.org/1999/xlink">
        <Service><Name>WMS</Name><Title>{title}</Title></Service>
        <Capability><Request><GetMap><Format>image/png</Format>
        <DCPType><HTTP><Get><OnlineResource xlink:href="{address}"/></Get></HTTP></DCPType></GetMap></Request>
        <Layer><Title>{title}</Title><CRS>EPSG:4326</CRS><CRS>EPSG:3857</CRS>{layers}</Layer>
        </Capability></WMS_Capabilities>"#
    )
}

/// A working WMS, whose content differs from address to address.
pub fn wms(request: &Request) -> Reply {
    let address = request.here(request.path());
    match request.parameter("request").as_str() {
        "GetCapabilities" => {
            Reply::xml(capabilities(&address, &address, &layer("roads", "Roads", [0.0, 0.0, 1.0, 1.0])))
        }
        "GetMap" => picture([30, 120, 60, 255]),
        _ => exception("no request"),
    }
}

pub fn exception(message: &str) -> Reply {
    Reply::xml(format!(
        "<ServiceExceptionReport><ServiceException>{message}</ServiceException></ServiceExceptionReport>"
    ))
}

/// A map in one colour. Like a real one it differs from request to request, in the shade of its last pixel; a
/// white or transparent one stays blank.
pub fn picture(colour: [u8; 4]) -> Reply {
    static MADE: AtomicU16 = AtomicU16::new(0);
    let mut image = image::RgbaImage::from_pixel(8, 8, image::Rgba(colour));
    if colour != [255; 4] {
        let [high, low] = MADE.fetch_add(1, Ordering::SeqCst).to_be_bytes();
        image.put_pixel(7, 7, image::Rgba([high, low, 128, colour[3]]));
    }
    png(&image)
}

pub fn png(image: &image::RgbaImage) -> Reply {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    Reply::new("image/png", png.into_inner())
}

pub fn page<T: AsRef<str>>(text: &str, links: impl IntoIterator<Item = T>) -> Reply {
    let links: String = links.into_iter().map(|link| format!(r#"<a href="{}">more</a> "#, link.as_ref())).collect();
    Reply::html(format!("<!doctype html><title>A page</title><p>{text}</p>{links}"))
}

/// A Leaflet map that puts the address of its WMS together in a script.
pub fn map_page(service: &str) -> Reply {
    let (start, end) = service.split_at(service.len() / 2);
    Reply::html(format!(
        r#"<!doctype html><title>A map</title><script src="/leaflet.js"></script>
        <script>var start = "{start}"; L.tileLayer.wms(start + "{end}", {{layers: "roads"}}).addTo(L.map("m"));</script>"#
    ))
}

/// A script that draws a WMS, for a page of [`page_with_script`].
pub fn map_script(service: &str) -> Reply {
    Reply::new("text/javascript", format!(r#"L.tileLayer.wms("{service}", {{layers: "roads"}}).addTo(L.map("m"));"#))
}

pub fn page_with_script(script: &str) -> Reply {
    Reply::html(format!(r#"<!doctype html><title>A map</title><div id="m"></div><script src="{script}"></script>"#))
}

/// An ArcGIS folder of map services.
pub fn arcgis_folder(names: &[&str]) -> Reply {
    let services: Vec<_> = names.iter().map(|name| serde_json::json!({"name": name, "type": "MapServer"})).collect();
    Reply::json(&serde_json::json!({"currentVersion": 11.1, "folders": [], "services": services}))
}

pub fn arcgis_map(title: &str) -> Reply {
    Reply::json(&serde_json::json!({"currentVersion": 11.1, "mapName": title, "layers": [{"id": 0, "name": title}]}))
}
