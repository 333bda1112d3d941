//! What is usual among a catalogue's vectors: their mean, and how they spread around it.
//!
//! Most titles share much, such as being about areas or being a code. Agreeing with a query in that says little. So the
//! directions in which the vectors spread most count least, as common words do in a search by words.

use crate::wide::{add_scaled, dot, widely};

/// More would change the ranking little.
const SAMPLED: usize = 1500;
/// As if so many vectors lay evenly in all directions, so that a small catalogue is ranked by plain likeness.
const EVEN_VECTORS: f32 = 300.0;
const LENGTHS_SAMPLED: usize = 64;

pub struct Space {
    /// It describes the vectors below this number.
    pub basis: usize,
    pub mean: Vec<f32>,
    /// The lower triangle that gives the covariance when multiplied by itself, row by row.
    root: Vec<Vec<f32>>,
    /// How many times longer a usual vector gets when all directions are made to spread alike.
    stretch: f32,
}

impl Space {
    /// It grows by steps of up to a quarter, so that all processes agree on it and seldom need to work it out.
    pub fn basis_for(count: usize) -> usize {
        let dropped_bits = count.checked_ilog2().unwrap_or(0).saturating_sub(2);
        count >> dropped_bits << dropped_bits
    }

    pub fn fitted(width: usize, basis: usize, copy: impl Fn(usize, &mut [f32])) -> Self {
        let sampled = basis.min(SAMPLED);
        let total = sampled as f32 + EVEN_VECTORS;
        let mut sample = vec![vec![0.0; width]; sampled];
        let mut mean = vec![0.0; width];
        for (at, vector) in sample.iter_mut().enumerate() {
            copy(at * basis / sampled, vector);
            add_scaled(&mut mean, vector, total.recip());
        }
        sample.iter_mut().for_each(|vector| add_scaled(vector, &mean, -1.0));
        let columns: Vec<Vec<f32>> = (0..width).map(|at| sample.iter().map(|vector| vector[at]).collect()).collect();

        // Cholesky's method.
        let mut root: Vec<Vec<f32>> = Vec::new();
        widely(
            #[inline(always)]
            || {
                for column in &columns {
                    let mut row = Vec::with_capacity(root.len() + 1);
                    for (above, other) in root.iter().zip(&columns) {
                        let at = row.len();
                        row.push((dot(column, other) / total - dot(&row, &above[..at])) / above[at]);
                    }
                    let variance = (dot(column, column) + EVEN_VECTORS / width as f32) / total;
                    row.push((variance - dot(&row, &row)).max(f32::EPSILON).sqrt());
                    root.push(row);
                }
            },
        );
        let mut space = Self { basis, mean, root, stretch: 1.0 };
        let stretch = |vector: &Vec<f32>| length(&space.evened(vector)) / length(vector);
        let stretches: Vec<f32> = sample.iter().step_by(sampled / LENGTHS_SAMPLED + 1).map(stretch).collect();
        space.stretch = stretches.iter().sum::<f32>() / stretches.len().max(1) as f32;
        space
    }

    /// Times a vector's difference from the mean, and over that difference's length, this is about the cosine that the
    /// two would have if all directions spread alike. So only the query needs to be transformed.
    pub fn weights_for(&self, query: &[f32]) -> Vec<f32> {
        let mut difference = query.to_vec();
        add_scaled(&mut difference, &self.mean, -1.0);
        let mut weights = self.evened(&difference);
        let scale = (length(&weights) * self.stretch).max(f32::EPSILON).recip();
        for (at, row) in self.root.iter().enumerate().rev() {
            let weight = weights[at] / row[at];
            add_scaled(&mut weights[..at], row, -weight);
            weights[at] = weight * scale;
        }
        weights
    }

    pub fn sketch_words(&self) -> usize {
        self.mean.len().div_ceil(u64::BITS as usize)
    }

    #[inline(always)]
    pub fn sketch(&self, vector: &[f32], sketches: &mut Vec<u64>) {
        for (values, means) in vector.chunks(u64::BITS as usize).zip(self.mean.chunks(u64::BITS as usize)) {
            let mut word = 0;
            for (bit, (value, mean)) in values.iter().zip(means).enumerate() {
                word |= u64::from(value > mean) << bit;
            }
            sketches.push(word);
        }
    }

    /// A difference from the mean, in coordinates in which all directions spread alike.
    fn evened(&self, difference: &[f32]) -> Vec<f32> {
        let mut evened = Vec::with_capacity(difference.len());
        for (at, (row, value)) in self.root.iter().zip(difference).enumerate() {
            evened.push((value - dot(&evened, &row[..at])) / row[at]);
        }
        evened
    }
}

fn length(vector: &[f32]) -> f32 {
    dot(vector, vector).sqrt().max(f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_direction_in_which_all_vectors_differ_counts_less_than_a_rare_one() {
        let space = Space::fitted(8, 1024, |number, vector| vector[0] = if number % 4 < 2 { 1.0 } else { -1.0 });
        let weights = space.weights_for(&[0.7, 0.7, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        // The variances are (1024 + 300 / 8) / 1324 and 300 / 8 / 1324.
        assert!((weights[1] / weights[0] - 28.3).abs() < 0.1, "{weights:?}");
    }

    #[test]
    fn the_basis_is_never_far_behind() {
        for count in 0..5000 {
            assert!((count * 4 / 5..=count).contains(&Space::basis_for(count)));
        }
    }
}
