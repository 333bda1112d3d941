//! Linear support vector machines with squared hinge loss, fitted by dual coordinate descent as in LIBLINEAR.
//!
//! Several categories are fitted side by side: their weights for a term share a cache line, so that one pass over a
//! text serves them all.

use std::array;

use super::{knob, table::Table};

pub const LANES: usize = 16;
const MAX_PASSES: usize = 40;

/// One number for each category of a fit.
pub type Lanes = [f32; LANES];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(Lanes);

pub struct Fit {
    weights: Vec<CacheLine>,
    bias: Lanes,
}

impl Fit {
    /// `members` says for each category, at most [`LANES`], which texts belong to it. Only `used` texts are seen.
    pub fn new(table: &Table, members: &[&[bool]], used: impl Fn(usize) -> bool) -> Fit {
        let mut order: Vec<usize> = (0..table.rows.len()).filter(|&text| used(text)).collect();
        let (cost, bias_scale, tolerance, balance) =
            (knob("KC", 1.0), knob("KB", 1.0), knob("KT", 0.1), knob("KBAL", 1.0));
        // The rarer a category, the more an error on one of its texts costs.
        let member_costs: Vec<f32> = members
            .iter()
            .map(|members| order.iter().filter(|&&text| members[text]).count().max(1) as f32)
            .map(|count| cost * (order.len() as f32 / count * knob("KPOS", 0.2)).max(1.0).powf(balance))
            .collect();
        let squares: Vec<f32> = table.rows.iter().map(|row| row.iter().map(|(_, value)| value * value).sum()).collect();
        let mut fit = Fit { weights: vec![CacheLine([0.0; LANES]); table.width()], bias: [0.0; LANES] };
        let mut duals = vec![[0.0f32; LANES]; table.rows.len()];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..MAX_PASSES {
            random.shuffle(&mut order);
            let mut steepest = 0.0f32;
            for &text in &order {
                let margins = fit.margins(table, text);
                let mut steps = [0.0; LANES];
                for (lane, members) in members.iter().enumerate() {
                    let (sign, cost) = if members[text] { (1.0, member_costs[lane]) } else { (-1.0, cost) };
                    let (dual, softness) = (&mut duals[text][lane], 0.5 / cost);
                    let curvature = squares[text] + bias_scale + softness;
                    let step = ((1.0 - sign * margins[lane] - softness * *dual) / curvature).max(-*dual);
                    *dual += step;
                    steps[lane] = sign * step;
                    steepest = steepest.max(step.abs() * curvature);
                }
                for &(column, value) in &table.rows[text] {
                    let weights = &mut fit.weights[column as usize].0;
                    *weights = array::from_fn(|lane| weights[lane] + steps[lane] * value);
                }
                fit.bias = array::from_fn(|lane| fit.bias[lane] + steps[lane] * bias_scale);
            }
            if steepest < tolerance {
                break;
            }
        }
        fit
    }

    /// How far a text lies on each category's side: its score plus the bias.
    pub fn margins(&self, table: &Table, text: usize) -> Lanes {
        let mut sums = self.bias.map(|bias| bias + table.typed_scores[text]);
        for &(column, value) in &table.rows[text] {
            let weights = &self.weights[column as usize].0;
            sums = array::from_fn(|lane| sums[lane] + weights[lane] * value);
        }
        sums
    }

    pub fn weights(&self, lane: usize) -> impl Iterator<Item = f32> {
        self.weights.iter().map(move |weights| weights.0[lane])
    }

    pub fn bias(&self, lane: usize) -> f32 {
        self.bias[lane]
    }
}
