//! Precision and recall against the threshold. `assets/threshold.js` moves the line.

use maud::{Markup, html};
use topics::{CurvePoint, Report};

use super::parts::percent;

const TICKS: u8 = 4;

/// The line that shows the threshold.
pub struct Marker {
    pub threshold: f64,
    pub is_movable: bool,
}

/// Nothing for a curve of one point.
pub fn curves(report: &Report, Marker { threshold, is_movable }: Marker) -> Option<Markup> {
    // Past the point where nothing is found any more, there is nothing to see.
    let end = report.curve.iter().position(|point| point.recall == 0.0).map_or(report.curve.len(), |at| at + 1);
    let curve = report.curve.get(..end)?;
    let here = report.at(threshold)?;
    let (least, most) = (curve.first()?.threshold, curve.last()?.threshold);
    let x = |threshold: f64| (100.0 * (threshold - least) / (most - least)).clamp(0.0, 100.0);
    let line = |value: fn(&CurvePoint) -> f64| {
        let points = curve.iter().map(|point| format!("{:.2},{:.2}", x(point.threshold), 100.0 - 100.0 * value(point)));
        points.collect::<Vec<_>>().join(" ")
    };
    let steps = || (0..=TICKS).map(|tick| f64::from(tick) / f64::from(TICKS));
    let plot = html! {
        figure.plot data-curve=(serde_json::to_string(curve).ok()?) {
            figcaption.row aria-live="polite" {
                span.precision { "Precision " b { (percent(here.precision)) } }
                span.recall { "Recall " b { (percent(here.recall)) } }
            }
            svg role="img" aria-label="Precision and recall against the threshold" {
                @for step in steps() {
                    @let place = format!("{}%", 100.0 * step);
                    line.grid x2="100%" y1=(place) y2=(place) {}
                    text x="-8" y=(place) dy="4" text-anchor="end" { (percent(1.0 - step)) }
                    text x=(place) y="100%" dy="18" text-anchor="middle" { (format!("{:.2}", least + step * (most - least))) }
                }
                svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                    polyline.precision points=(line(|point| point.precision)) {}
                    polyline.recall points=(line(|point| point.recall)) {}
                }
                @let place = format!("{:.2}%", x(threshold));
                line.threshold x1=(place) x2=(place) y2="100%" {}
            }
            @if is_movable { input type="range" min=(least) max=(most) step="any" value=(threshold) aria-label="Move the threshold"; }
        }
    };
    (most > least).then_some(plot)
}
