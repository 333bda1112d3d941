//! How a training goes, and what came of it.

use serde::Serialize;

/// The state of the training that this process started last.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Training {
    pub running: bool,
    /// What it is doing, in words.
    pub step: String,
    /// From 0 to 1.
    pub progress: f64,
    pub started: Option<String>,
    pub finished: Option<String>,
    pub error: Option<String>,
    pub trained: Vec<Trained>,
}

/// How a draft did in cross-validation.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    pub category: String,
    pub examples: usize,
    pub counterexamples: usize,
    pub terms: usize,
    pub threshold: f64,
    /// `None` once terms have been edited since the training; as is recall.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

impl Trained {
    pub(crate) fn of(profile: &topics::Profile) -> Option<Self> {
        let report = profile.report.as_ref()?;
        let threshold = profile.threshold;
        let point = profile.figures();
        Some(Self {
            category: profile.name.clone(),
            examples: report.examples,
            counterexamples: report.counterexamples,
            terms: profile.term_count(),
            threshold,
            precision: point.and_then(topics::CurvePoint::precision_of_accepted),
            recall: point.map(|point| point.recall),
        })
    }
}
