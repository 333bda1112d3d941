//! What puts two services in one group.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::{Endpoint, Layer, Service, stable_id};

/// Other numbers of four digits are more often ports, scales and codes.
const YEARS: RangeInclusive<u16> = 1800..=2100;

/// Equal for mirrors, and different for the years of a series; `None` where the description says too little to tell.
///
/// It is stored, so a change to it needs a migration.
pub fn fingerprint(endpoint: &Endpoint, about: &Service, layers: &[Layer]) -> Option<i64> {
    layers.iter().find(|layer| layer.name.is_some() && layer.bbox.is_some())?;
    // ArcGIS numbers its layers, so only the path tells its services apart.
    let arcgis = endpoint.arcgis_service().map(|(name, flavour)| format!("{name}/{flavour}").to_lowercase());
    let mut text =
        format!("{} {arcgis:?} {:?} {:?} {:?}", endpoint.kind, about.title, about.description, about.keywords);

    // A series may be described in the same words each year, and differ only in its address or its workspace.
    let url = &endpoint.url;
    let place = percent_encoding::percent_decode_str(&url[url::Position::BeforePath..]).decode_utf8_lossy();
    let mut years: BTreeSet<u16> = years_in(&place).chain(years_in(url.domain().unwrap_or_default())).collect();
    for layer in layers {
        let Some(name) = &layer.name else { continue };
        years.extend(years_in(name));
        // Only the years: a service that gains a step each hour must still equal its mirror.
        let times: BTreeSet<u16> = layer.time().into_iter().flat_map(|time| years_in(&time.values)).collect();
        let Layer { title, description, keywords, .. } = layer;
        let bbox = layer.bbox.map(|bbox| bbox.to_string());
        let _ = write!(text, "\n{:?} {title:?} {bbox:?} {description:?} {keywords:?} {times:?}", layer.local_name());
    }
    let _ = write!(text, "\n{years:?}");
    Some(stable_id(&text))
}

/// The numbers in a text that may be years.
pub fn years_in(text: &str) -> impl Iterator<Item = u16> {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() == 4);
    numbers.filter_map(|digits| digits.parse().ok()).filter(|year| YEARS.contains(year))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BBox, Dimension, Kind};

    fn layer(name: &str) -> Layer {
        Layer { name: Some(name.into()), bbox: Some(BBox::WORLD), ..Layer::default() }
    }

    fn of(address: &str, layer: Layer) -> i64 {
        let endpoint = Endpoint::new(Kind::Wms, &address.parse().unwrap()).unwrap();
        fingerprint(&endpoint, &Service::default(), &[layer]).unwrap()
    }

    #[test]
    fn a_mirror_or_a_workspace_is_the_same_service() {
        let whole = of("http://a.example/geoserver/wms", layer("lc2019:cover"));
        assert_eq!(of("https://b.example:2020/my%2045/wms", layer("lc2019:cover")), whole);
        assert_eq!(of("http://a.example/geoserver/lc2019/wms", layer("cover")), whole);
    }

    #[test]
    fn a_year_anywhere_makes_another_service() {
        let time =
            |values: &str| vec![Dimension { name: "time".into(), values: values.into(), ..Dimension::default() }];
        let editions: [&dyn Fn(&str) -> i64; 7] = [
            &|year| of(&format!("http://a.example/y{year}/wms"), layer("a")),
            &|year| of(&format!("http://a.example/wms?map={year}.map"), layer("a")),
            &|year| of(&format!("http://lc{year}.example/wms"), layer("a")),
            &|year| of("http://a.example/wms", layer(&format!("y{year}:a"))),
            &|year| of("http://a.example/wms", Layer { description: Some(year.into()), ..layer("a") }),
            &|year| of("http://a.example/wms", Layer { keywords: vec![year.into()], ..layer("a") }),
            &|year| of("http://a.example/wms", Layer { dimensions: time(year), ..layer("a") }),
        ];
        for (number, edition) in editions.iter().enumerate() {
            assert_ne!(edition("2019"), edition("2020"), "{number}");
        }
    }
}
