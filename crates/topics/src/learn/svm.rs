//! Linear support vector machines with squared hinge loss, fitted by dual coordinate descent as in LIBLINEAR.
//!
//! Several categories are fitted side by side: their weights for a term share a cache line, so that one pass over a
//! text serves them all. A term that is much commoner inside a category than outside, or the reverse, takes on weight
//! more readily, which brings in what naive Bayes is good at: learning from few and short texts.

use std::array;

use super::table::Table;

/// Categories that are fitted together: their weights for one term fill a cache line.
pub const LANES: usize = 16;
/// What an error on an example costs, against the size of the weights.
const COST: f32 = 0.6;
/// Errors on a category with a smaller share of the examples than this cost more, in proportion.
const FAIR_SHARE: f32 = 0.2;
/// A fit ends when no example pulls harder than this. Going on changes hardly any decision.
const TOLERANCE: f32 = 0.3;
/// Ends a fit that contradicting examples keep from settling.
const MAX_PASSES: usize = 40;

/// One number for each category of a fit.
pub type Lanes = [f32; LANES];

#[derive(Clone, Copy, Default)]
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
        let member_cost = |members: &&[bool]| {
            let count = order.iter().filter(|&&text| members[text]).count().max(1);
            COST * (FAIR_SHARE * order.len() as f32 / count as f32).max(1.0)
        };
        let member_costs: Vec<f32> = members.iter().map(member_cost).collect();
        let Readiness { of_terms, squares } = Readiness::new(table, members, &order);
        let mut fit = Fit { weights: vec![CacheLine::default(); table.width()], bias: [0.0; LANES] };
        let mut duals = vec![[0.0f32; LANES]; table.rows.len()];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..MAX_PASSES {
            random.shuffle(&mut order);
            let mut steepest = 0.0f32;
            for &text in &order {
                let margins = fit.margins(table, text);
                let mut steps = [0.0; LANES];
                for (lane, members) in members.iter().enumerate() {
                    let (sign, cost) = if members[text] { (1.0, member_costs[lane]) } else { (-1.0, COST) };
                    let dual = &mut duals[text][lane];
                    let softness = 0.5 / cost;
                    let curvature = squares[text][lane] + 1.0 + softness;
                    let step = ((1.0 - sign * margins[lane] - softness * *dual) / curvature).max(-*dual);
                    *dual += step;
                    steps[lane] = sign * step;
                    steepest = steepest.max(step.abs() * curvature);
                }
                for &(column, value) in &table.rows[text] {
                    let weights = &mut fit.weights[column as usize].0;
                    let readiness = &of_terms[column as usize].0;
                    *weights = array::from_fn(|lane| weights[lane] + steps[lane] * value * readiness[lane]);
                }
                fit.bias = array::from_fn(|lane| fit.bias[lane] + steps[lane]);
            }
            if steepest < TOLERANCE {
                break;
            }
        }
        fit
    }

    /// How far a text lies on each category's side: its score plus the bias.
    pub fn margins(&self, table: &Table, text: usize) -> Lanes {
        let mut sums = self.bias.map(|bias| bias + table.typed_scores[text]);
        for &(column, value) in &table.rows[text] {
            add(&mut sums, &self.weights[column as usize].0, value);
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

/// How readily each term takes on weight in each category.
struct Readiness {
    of_terms: Vec<CacheLine>,
    /// For each text, its squared values times their readiness. These average one.
    squares: Vec<Lanes>,
}

impl Readiness {
    fn new(table: &Table, members: &[&[bool]], texts: &[usize]) -> Self {
        let mut of_terms = vec![CacheLine::default(); table.width()];
        let mut holders = vec![0.0f32; table.width()];
        let mut shares = [0.0; LANES];
        let entries = texts.iter().map(|&text| table.rows[text].len()).sum::<usize>().max(1) as f32;
        for &text in texts {
            let belongs: Lanes = array::from_fn(|lane| f32::from(members.get(lane).is_some_and(|it| it[text])));
            for &(column, _) in &table.rows[text] {
                holders[column as usize] += 1.0;
                add(&mut of_terms[column as usize].0, &belongs, 1.0);
            }
            add(&mut shares, &belongs, table.rows[text].len() as f32 / entries);
        }
        for (term, holders) in of_terms.iter_mut().zip(holders) {
            for (inside, share) in term.0.iter_mut().zip(shares).take(members.len()) {
                let share = share.clamp(1e-4, 1.0 - 1e-4);
                let ratio = (1.0 + *inside / share) / (1.0 + (holders - *inside) / (1.0 - share));
                let contrast = 0.5 + ratio.ln().abs();
                *inside = contrast * contrast.sqrt();
            }
        }
        let mut squares = vec![[0.0; LANES]; table.rows.len()];
        let mut means = [f32::EPSILON; LANES];
        for &text in texts {
            for &(column, value) in &table.rows[text] {
                add(&mut squares[text], &of_terms[column as usize].0, value * value);
            }
            add(&mut means, &squares[text], 1.0 / texts.len() as f32);
        }
        for lanes in of_terms.iter_mut().map(|term| &mut term.0).chain(&mut squares) {
            *lanes = array::from_fn(|lane| lanes[lane] / means[lane]);
        }
        Readiness { of_terms, squares }
    }
}

#[inline]
fn add(sums: &mut Lanes, lanes: &Lanes, factor: f32) {
    *sums = array::from_fn(|lane| sums[lane] + lanes[lane] * factor);
}
