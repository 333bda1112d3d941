//! A small map that shows where a box lies, with no script.

use maud::{Markup, html};
use ogc::BBox;

use crate::assets;

/// Width by height, as the style sheet has it.
const SHAPE: f64 = 1.5;
/// Closer than this, the outlines look coarse and say little.
const LEAST_DEGREES: f64 = 16.0;
/// The share of the map that the smallest box is given, so that it can be seen.
const LEAST_SHARE: f64 = 0.06;

pub fn locator(bbox: Option<BBox>) -> Markup {
    let Some(bbox) = bbox else { return html! { .locator.unknown { "No extent" } } };
    let (x, y) = (bbox.west + bbox.width() / 2.0, -bbox.south.midpoint(bbox.north));
    let squeeze = y.to_radians().cos().max(0.4);
    let down = (1.8 * bbox.height().max(bbox.width() * squeeze / SHAPE)).clamp(LEAST_DEGREES, 200.0);
    let across = (down * SHAPE / squeeze).max(bbox.width()).clamp(0.0, 380.0);
    let across = if down >= 200.0 { 380.0 } else { across };
    let top = if down >= 180.0 { -down / 2.0 } else { (y - down / 2.0).clamp(-90.0, 90.0 - down) };
    let (width, height) = (bbox.width().max(across * LEAST_SHARE / SHAPE), bbox.height().max(down * LEAST_SHARE));
    let is_seen = |west: &f64| (west + 180.0 - x).abs() < 170.0 + across / 2.0;
    let short = |value: f64| format!("{value:.2}");
    html! {
        svg.locator viewBox=([x - across / 2.0, top, across, down].map(short).join(" ")) preserveAspectRatio="none"
            role="img" aria-label=(super::labels::extent(bbox)) {
            @for west in [-540.0, -180.0, 180.0].into_iter().filter(is_seen) {
                image href=(assets::href("world.svg")) x=(west) y="-90" width="360" height="180" {}
            }
            rect x=(short(x - width / 2.0)) y=(short(y - height / 2.0)) width=(short(width)) height=(short(height)) {}
        }
    }
}
