//! What the pages of a service and of a layer say of tiles, files and their catalogues.

use maud::{Markup, html};
use ogc::{Band, Endpoint, Family, Kind, Layer, Service};
use url::Url;

use super::labels;
use crate::ui::{self, copyable, external_link, fact};

/// Such as that a title is borrowed, or a box is a guess.
pub fn remarks(service: &Service) -> Markup {
    html! { @if !service.remarks.is_empty() { p.fine { (service.remarks.join(" ")) } } }
}

/// Rows for a list of facts.
pub fn contents(layer: &Layer) -> Markup {
    let band = |(number, band): (usize, &Band)| {
        let details: Vec<&str> = [&band.data_type, &band.unit].into_iter().flatten().map(String::as_str).collect();
        let name = band.name.clone().unwrap_or_else(|| format!("Band {number}"));
        if details.is_empty() { name } else { format!("{name} ({})", details.join(", ")) }
    };
    let bands: Vec<String> = (1..).zip(&layer.bands).map(band).collect();
    let zooms = layer.source.as_ref().and_then(|source| source.zooms);
    html! {
        (fact("Bands", labels::some_of(&bands, 16)))
        (fact("Pixel size", layer.pixel_metres.map(|metres| format!("{metres} m"))))
        (fact("Features", layer.feature_count.map(ui::count)))
        (fact("Attributes", labels::some_of(&layer.fields, 24)))
        (fact("Zoom levels", zooms.map(|(first, last)| format!("{first} to {last}"))))
    }
}

pub fn addresses(endpoint: &Endpoint, layer: Option<&Layer>) -> Markup {
    let name = match (endpoint.kind, endpoint.kind.family()) {
        (Kind::Xyz, _) => "Tile template",
        (_, Family::Service) => "Service address",
        (_, Family::Tiles | Family::File) => "Address",
    };
    let source = layer.and_then(|layer| layer.source.as_ref()).filter(|source| source.kind != Kind::Stac);
    html! {
        (copyable(name, &endpoint.address()))
        @if let Some(address) = source.and_then(|source| source.url.as_ref()) { (copyable("Data address", address)) }
    }
}

/// A bare template has nothing to link to.
pub fn description_link(endpoint: &Endpoint) -> Markup {
    let name = match endpoint.kind {
        Kind::Xyz => return html! {},
        kind if kind.has_capabilities() => "GetCapabilities",
        kind if kind.family() == Family::File => "Download",
        _ => "Description",
    };
    external_link(endpoint.description_url().as_str(), name)
}

pub fn picture_link(endpoint: &Endpoint, address: Option<&Url>) -> Markup {
    let name = if endpoint.kind == Kind::Wms { "GetMap" } else { "Sample picture" };
    html! { @if let Some(address) = address { (external_link(address.as_str(), name)) } }
}
