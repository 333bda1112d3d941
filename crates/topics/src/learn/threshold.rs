//! Chooses thresholds from the scores of examples that a fit had not seen, and reports what they achieve.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{blend::Learned, examples::Role};

/// The distance between the thresholds that are tried, and between the points of a report's curve.
const STEP: f64 = 0.02;
/// Thresholds are tried up to so many steps from the boundary of the fit, which puts its examples beyond ±1.
const STEPS: i32 = 60;
/// Beyond those steps, the curve goes on through about so many of the scores at each end.
const TAIL_POINTS: usize = 30;
/// A text in which nothing counts must not belong to a category.
const LOWEST_THRESHOLD: f64 = 0.01;
/// No threshold is chosen above this step, just below the boundary of the fit.
const STRICTEST_STEP: i32 = -1;
/// The share of the best F1 that a chosen threshold has to keep.
const KEPT_F1: f64 = 0.85;

/// How a profile did in cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub examples: usize,
    pub counterexamples: usize,
    pub chosen_threshold: f64,
    /// At the chosen threshold; [`Report::at`] gives them for any other.
    pub precision: f64,
    pub recall: f64,
    /// By rising threshold, from where all texts are accepted to where none is. That of format 1 has only the middle.
    pub curve: Vec<CurvePoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub threshold: f64,
    pub precision: f64,
    pub recall: f64,
}

impl CurvePoint {
    /// `None` where no text is accepted, which the stored figure gives as 1.
    pub fn precision_of_accepted(self) -> Option<f64> {
        (self.recall > 0.0 || self.precision < 1.0).then_some(self.precision)
    }
}

fn round(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Report {
    /// The thresholds that the curve speaks for. Past an end at which all texts are accepted, or none, nothing changes.
    pub fn measured_range(&self) -> Option<RangeInclusive<f64>> {
        let (first, last) = (self.curve.first()?, self.curve.last()?);
        let share_of_members = round(self.examples as f64 / (self.examples + self.counterexamples) as f64);
        let accepts_all = first.recall == 1.0 && first.precision <= share_of_members;
        let least = if accepts_all { f64::NEG_INFINITY } else { first.threshold };
        Some(least..=last.precision_of_accepted().map_or(f64::INFINITY, |_| last.threshold))
    }

    /// The measured point that is nearest to a threshold, if that lies within what was measured.
    pub fn at(&self, threshold: f64) -> Option<CurvePoint> {
        self.measured_range().filter(|range| range.contains(&threshold))?;
        let distance = |point: &CurvePoint| (point.threshold - threshold).abs();
        self.curve.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

/// One category's margins for texts that were held out, in rising order.
pub struct HeldOut {
    members: Vec<f64>,
    others: Vec<f64>,
    /// Of the final fit: a margin less the bias is a score.
    bias: f64,
}

impl HeldOut {
    pub fn new(learned: &Learned) -> Self {
        let [members, others] = [Role::Member, Role::Outsider].map(|wanted| {
            let texts = learned.margins.iter().zip(&learned.roles).filter(|(_, role)| **role == wanted);
            let mut margins: Vec<f64> = texts.map(|(margin, _)| f64::from(*margin)).collect();
            margins.sort_by(f64::total_cmp);
            margins
        });
        HeldOut { members, others, bias: f64::from(learned.bias) }
    }

    fn point(&self, cut: f64) -> CurvePoint {
        self.at((cut - self.bias).max(LOWEST_THRESHOLD))
    }

    fn at(&self, threshold: f64) -> CurvePoint {
        let accepted =
            |margins: &[f64]| (margins.len() - margins.partition_point(|&it| it < threshold + self.bias)) as f64;
        let right = accepted(&self.members);
        let wrong = accepted(&self.others);
        CurvePoint {
            threshold: round(threshold),
            precision: if right + wrong == 0.0 { 1.0 } else { round(right / (right + wrong)) },
            recall: round(right / self.members.len() as f64),
        }
    }

    /// A person can type any threshold, so the curve reaches past all scores.
    fn curve(&self) -> Vec<CurvePoint> {
        let reach = f64::from(STEPS) * STEP;
        let mut margins = [self.members.as_slice(), &self.others].concat();
        margins.sort_by(f64::total_cmp);
        let below: Vec<f64> = margins.iter().copied().filter(|margin| *margin < -reach).collect();
        let above: Vec<f64> = margins.iter().copied().filter(|margin| *margin > reach).collect();
        let thinned = |tail: &[f64]| Vec::from_iter(tail.iter().copied().step_by(tail.len() / TAIL_POINTS + 1));
        let ends = margins.first().map(|least| least - STEP).into_iter().chain(margins.last().map(|most| most + STEP));
        let all = cuts().chain(thinned(&below)).chain(thinned(&above)).chain(ends);
        let mut curve: Vec<_> =
            all.map(|cut| cut - self.bias).chain([LOWEST_THRESHOLD]).map(|it| self.at(it)).collect();
        curve.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
        curve.dedup_by_key(|point| point.threshold);
        curve
    }

    fn f1(&self, cut: f64) -> f64 {
        let CurvePoint { precision, recall, .. } = self.point(cut);
        2.0 * precision * recall / (precision + recall).max(f64::EPSILON)
    }
}

fn cuts() -> impl Iterator<Item = f64> {
    (-STEPS..=STEPS).map(|step| f64::from(step) * STEP)
}

/// A report with a threshold for each category.
///
/// The threshold with the best F1 among the examples lets in many texts about things that no example is about, and
/// most of the web is such. So the choice is the strictest one that keeps most of that F1. All categories are cut at
/// the same distance from their boundary: a few held-out examples say too little for each to have its own.
pub fn choose(categories: &[HeldOut]) -> Vec<Report> {
    let f1 = |cut: f64| categories.iter().map(|it| it.f1(cut)).sum::<f64>();
    let allowed = || cuts().take((STEPS + STRICTEST_STEP + 1) as usize);
    let best = allowed().map(f1).fold(0.0, f64::max);
    let cut = allowed().filter(|&cut| f1(cut) >= KEPT_F1 * best).last().unwrap_or(0.0);
    let report = |category: &HeldOut| {
        let CurvePoint { threshold, precision, recall } = category.point(cut);
        let curve = category.curve();
        let examples = category.members.len();
        let counterexamples = category.others.len();
        Report { examples, counterexamples, chosen_threshold: threshold, precision, recall, curve }
    };
    categories.iter().map(report).collect()
}
