//! Whether a layer draws today.

use fetch::{Fetcher, Purpose};
use ogc::{BBox, Drawing};
use outcome::Cause;
use secrets::mask_addresses;
use store::{State, StoredLayer, StoredService, Trial};

use crate::picture::{fetch_image, is_blank};

pub(crate) const SIZE: u32 = 256;
/// Where to look after the whole extent came out blank: shares across and up, and the share of its size.
const CLOSER_LOOKS: [(f64, f64, f64); 4] = [(0.5, 0.5, 0.125), (0.3, 0.7, 0.25), (0.7, 0.3, 0.25), (0.5, 0.5, 0.01)];

/// The verdict, with the cause if a request failed; `None` for a layer that gives no pictures.
/// `neighbours` hint where the data of an overstated extent lie.
pub async fn try_layer(
    fetcher: &Fetcher,
    service: &StoredService,
    layer: &StoredLayer,
    neighbours: &[StoredLayer],
) -> Option<(Trial, Option<Cause>)> {
    let extent = layer.layer.bbox.unwrap_or(BBox::WORLD);
    let smaller = |bbox: &BBox| extent.contains(bbox) && bbox.width() < extent.width() / 4.0;
    let hint = neighbours.iter().filter_map(|other| other.layer.bbox).find(smaller);
    let mut looks = vec![(extent.point_at(0.5, 0.5), 1.0)];
    looks.extend(hint.map(|bbox| (bbox.point_at(0.5, 0.5), bbox.width() / extent.width())));
    looks.extend(CLOSER_LOOKS.map(|(across, up, share)| (extent.point_at(across, up), share)));

    let (urls, is_tile) = {
        let drawing = Drawing::new(&service.endpoint, &service.about, &layer.layer)?;
        let picture = |(centre, share)| drawing.pictures(drawing.window(centre, share, SIZE)?, SIZE).into_iter().next();
        (
            looks.into_iter().filter_map(picture).map(|picture| picture.url).collect::<Vec<_>>(),
            drawing.tile_matrix_set().is_some(),
        )
    };
    let trial = |state, reason| Trial { state, reason, at: store::now() };
    let verdict = |state, reason| Some((trial(state, reason), None));
    let mut tried = Vec::new();
    for url in urls {
        if tried.contains(&url) {
            continue;
        }
        match fetch_image(fetcher, url.clone(), Purpose::Service, is_tile).await {
            Ok(Some(image)) if !is_blank(&image) => return verdict(State::Draws, None),
            Ok(_) => tried.push(url),
            Err(failure) => {
                return Some((
                    trial(failure.state(), Some(mask_addresses(&failure.to_string()))),
                    Some(failure.cause()),
                ));
            }
        }
    }
    match tried.len() {
        0 => verdict(State::Untried, Some("its box lies outside the systems that it draws in".into())),
        count => verdict(State::Blank, Some(format!("nothing is drawn in {count} places and scales"))),
    }
}
