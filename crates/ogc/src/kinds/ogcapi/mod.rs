//! OGC API: Features, Tiles, Maps, Coverages and Records.

pub mod read;

use url::Url;

use super::{Conventions, cut_path};
use crate::time::Moment;
use crate::{Drawing, Family, Kind, Route, with_parameters};

pub(super) const CONVENTIONS: Conventions = Conventions {
    cut: |url| cut_path(url, |path| path.iter().position(|segment| segment.eq_ignore_ascii_case("collections"))),
    description_url: |api| in_json(&api.url),
    fallback_url: |api| Some(in_json(&api.below("collections"))),
    routes: |_, _, layer| layer.image_url.iter().map(|_| Route::Own).collect(),
    ..Conventions::of(Kind::OgcApi, "ogcapi", "OGC API", Family::Service)
};

pub(super) fn in_json(url: &Url) -> Url {
    with_parameters(url, &[("f", "json")])
}

/// The parameter takes no bare year or day, so these become intervals.
fn datetime(time: &str) -> String {
    let period = Moment::read(time).filter(|moment| !moment.has_clock()).and_then(|moment| moment.extent());
    period.map_or_else(|| time.into(), |[first, last]| format!("{first}/{last}"))
}

impl Drawing<'_> {
    pub(crate) fn collection_map_url(&self, bbox: &str, width: &str, height: &str) -> Option<Url> {
        let mut parameters = vec![("bbox", bbox), ("width", width), ("height", height), ("f", "png")];
        let time = self.time().map(datetime);
        parameters.extend(time.as_deref().map(|time| ("datetime", time)));
        Some(with_parameters(&self.layer.image_url.as_ref()?.parse().ok()?, &parameters))
    }
}
