//! Which times a layer can be drawn at, and the one that a person means.

use ogc::{Kind, Route, Timeline};
use store::{StoredLayer, StoredService};

use crate::preview::proven_drawing;

pub struct Times<'a> {
    pub line: Timeline<'a>,
    /// What is drawn unless a time is chosen. `None` where the service then draws all times at once.
    pub usual: Option<String>,
}

/// Servers draw their default for a time that they do not know, which would mislead. So such a time is never sent.
#[derive(Debug, thiserror::Error)]
#[error("this layer has no such time step as \"{typed:.40}\"; {advice}")]
pub struct NoSuchTime {
    typed: String,
    advice: String,
}

impl<'a> Times<'a> {
    /// `None` for a layer that is not drawn by time.
    pub fn of(service: &'a StoredService, stored: &'a StoredLayer) -> Option<Self> {
        let (kind, dimension) = (service.endpoint.kind, stored.layer.time()?);
        let drawing = proven_drawing(service, stored);
        let usual = match (kind, &drawing) {
            (Kind::ArcGis, Some(drawing)) if drawing.route() == Route::Cache => return None,
            (Kind::ArcGis, _) => None,
            (Kind::OgcApi, Some(drawing)) => drawing.time().map(String::from),
            (_, Some(drawing)) => drawing.stated_value(dimension).or_else(|| dimension.default.clone()),
            (_, None) => return None,
        };
        let line = Timeline::of(dimension);
        // A default may be spelled otherwise than the step that it names.
        let usual = usual.and_then(|usual| line.named_by(&usual).into_iter().next());
        Some(Self { line, usual })
    }

    /// The first valid time in the year, day or minute that was typed.
    pub fn step(&self, typed: &str) -> Result<String, NoSuchTime> {
        self.line.named_by(typed).into_iter().next().ok_or_else(|| {
            let advice = match (self.line.around(typed), self.line.ends()) {
                ([Some(earlier), Some(later)], _) => format!("the nearest are {earlier} and {later}"),
                (_, Some([first, last])) => format!("its steps run from {first} to {last}"),
                (_, None) => "choose one that its page lists".into(),
            };
            NoSuchTime { typed: typed.into(), advice }
        })
    }
}

/// As [`Times::step`], for any layer.
pub fn time_step(service: &StoredService, stored: &StoredLayer, typed: &str) -> Result<String, NoSuchTime> {
    let timeless = || NoSuchTime { typed: typed.into(), advice: "it is not drawn by time".into() };
    Times::of(service, stored).ok_or_else(timeless)?.step(typed)
}
