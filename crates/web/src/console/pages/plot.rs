//! Precision and recall against the threshold. `assets/threshold.js` moves the line.

use maud::{Markup, html};
use serde_json::{Value, json};
use topics::{CurvePoint, Report};

use super::parts::percent;

const TICKS: u8 = 4;
/// How far above the chosen threshold the plot goes at most. One heavy typed term would else squeeze it to nothing.
const REACH: f64 = 1.5;

/// The line that shows the threshold.
pub struct Marker {
    pub threshold: f64,
    pub is_movable: bool,
}

/// From 0 to where nothing is found any more, and further only to take in the threshold.
fn worth_seeing(report: &Report, threshold: f64) -> Vec<CurvePoint> {
    let none_found = report.curve.iter().find(|point| point.recall == 0.0).map_or(f64::MAX, |point| point.threshold);
    let shown = threshold.min(0.0)..=none_found.min(report.chosen_threshold + REACH).max(threshold);
    report.curve.iter().copied().filter(|point| shown.contains(&point.threshold)).collect()
}

/// Nothing for a curve of one point.
pub fn curves(report: &Report, Marker { threshold, is_movable }: Marker) -> Option<Markup> {
    let curve = worth_seeing(report, threshold);
    let here = report.at(threshold);
    let measured = report.measured_range()?;
    let finite = |bound: &f64| Some(*bound).filter(|bound| bound.is_finite());
    let for_script = |it: &CurvePoint| json!({"threshold": it.threshold, "precision": it.precision_of_accepted(), "recall": it.recall});
    let figure = |share: Option<f64>| share.map_or("not measured".into(), percent);
    let (least, most) = (curve.first()?.threshold, curve.last()?.threshold);
    let x = |threshold: f64| (100.0 * (threshold - least) / (most - least)).clamp(0.0, 100.0);
    let line = |value: fn(&CurvePoint) -> Option<f64>| {
        let points =
            curve.iter().filter_map(|it| Some(format!("{:.2},{:.2}", x(it.threshold), 100.0 - 100.0 * value(it)?)));
        points.collect::<Vec<_>>().join(" ")
    };
    let steps = || (0..=TICKS).map(|tick| f64::from(tick) / f64::from(TICKS));
    let plot = html! {
        figure.plot data-curve=(Value::from_iter(report.curve.iter().map(for_script)))
            data-least=[finite(measured.start())] data-most=[finite(measured.end())] {
            figcaption.row aria-live="polite" {
                span.precision { "Precision " b { (figure(here.and_then(CurvePoint::precision_of_accepted))) } }
                span.recall { "Recall " b { (figure(here.map(|point| point.recall))) } }
            }
            svg role="img" aria-label="Precision and recall against the threshold" {
                @for step in steps() {
                    @let place = format!("{}%", 100.0 * step);
                    line.grid x2="100%" y1=(place) y2=(place) {}
                    text x="-8" y=(place) dy="4" text-anchor="end" { (percent(1.0 - step)) }
                    text x=(place) y="100%" dy="18" text-anchor="middle" { (format!("{:.2}", least + step * (most - least))) }
                }
                svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                    polyline.precision points=(line(|point| point.precision_of_accepted())) {}
                    polyline.recall points=(line(|point| Some(point.recall))) {}
                }
                @let place = format!("{:.2}%", x(threshold));
                line.threshold x1=(place) x2=(place) y2="100%" {}
            }
            @if is_movable { input type="range" min=(least) max=(most) step="any" value=(threshold) aria-label="Move the threshold"; }
        }
    };
    (most > least).then_some(plot)
}
