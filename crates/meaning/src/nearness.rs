//! The vectors that are close to a query. Their sketches pick the likely ones, and only those are compared in full.

use crate::Vectors;
use crate::wide::{add_scaled, dot, widely};

/// It bounds the time of a search, and how many different texts it can find by meaning.
const COMPARED: usize = 20_000;
/// A text is close if it has both this likeness and [`Closeness::LEAST`],
const LEAST_LIKENESS: f32 = 0.45;
/// or this likeness alone: in a catalogue on one subject, that subject is usual.
const SURE_LIKENESS: f32 = 0.75;
const LEVELS_IN_ONE: f32 = 200.0;

/// What is looked for.
pub struct Probe {
    pub(crate) vector: Vec<f32>,
    /// The cosine that the model gives to texts with nothing in common, which is far from zero for some models.
    pub(crate) unrelated: f32,
}

/// How close a text is. The default is not close at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Closeness(u8);

impl Closeness {
    const LEAST: f32 = 0.2;

    #[inline]
    pub fn is_close(self) -> bool {
        self.0 > 0
    }

    /// About 1 for the very words. A text that is not close gets what the least close ones have.
    #[inline]
    pub fn value(self) -> f32 {
        (f32::from(self.0) / LEVELS_IN_ONE).max(Self::LEAST)
    }
}

impl Probe {
    /// The cosine, on a scale on which unrelated texts have 0.
    #[inline(always)]
    pub(crate) fn likeness(&self, other: &[f32]) -> f32 {
        (dot(&self.vector, other) - self.unrelated) / (1.0 - self.unrelated)
    }
}

impl Vectors {
    /// For each vector, by its number. Only those count that are `wanted`, if that is given.
    pub fn closeness(&self, probe: &Probe, wanted: Option<&[bool]>) -> Vec<Closeness> {
        let weights = self.space.weights_for(&probe.vector);
        let likeliest = self.likeliest(probe, wanted);
        let mut closeness = vec![Closeness::default(); self.count()];
        let mut vector = vec![0.0; self.width()];
        widely(
            #[inline(always)]
            || {
                for number in likeliest {
                    self.copy(number, &mut vector);
                    let likeness = probe.likeness(&vector);
                    if likeness < LEAST_LIKENESS {
                        continue;
                    }
                    add_scaled(&mut vector, &self.space.mean, -1.0);
                    let value = dot(&weights, &vector) / dot(&vector, &vector).sqrt();
                    if value >= Closeness::LEAST || likeness >= SURE_LIKENESS {
                        closeness[number] = Closeness((value.max(Closeness::LEAST) * LEVELS_IN_ONE) as u8);
                    }
                }
            },
        );
        closeness
    }

    /// The numbers of the vectors whose sketches differ least from the probe's, up to [`COMPARED`].
    fn likeliest(&self, probe: &Probe, wanted: Option<&[bool]>) -> Vec<usize> {
        let mut own = Vec::new();
        self.space.sketch(&probe.vector, &mut own);
        let mut distances = vec![u16::MAX; self.count()];
        let mut counts = vec![0; self.width() + 1];
        widely(
            #[inline(always)]
            || {
                for (number, (distance, sketch)) in
                    distances.iter_mut().zip(self.sketches.chunks_exact(own.len())).enumerate()
                {
                    if wanted.is_none_or(|wanted| wanted[number]) {
                        *distance = sketch.iter().zip(&own).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>() as u16;
                        counts[usize::from(*distance)] += 1;
                    }
                }
            },
        );
        let mut nearer = 0;
        let fits = |count: &&usize| {
            nearer += **count;
            nearer <= COMPARED
        };
        let limit = counts.iter().take_while(fits).count().max(1) as u16;
        (0..distances.len()).filter(|number| distances[*number] < limit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wide::normalise;

    #[test]
    fn among_more_than_are_compared_the_close_ones_are_found_and_no_others() {
        const WIDTH: usize = 192;
        let mut random = fastrand::Rng::with_seed(5);
        let mut near = |centre: &[f32], noise: f32| {
            let mut vector: Vec<f32> = centre.iter().map(|value| value + noise * (random.f32() - 0.5)).collect();
            normalise(&mut vector);
            vector
        };
        let query = near(&[0.0; WIDTH], 1.0);
        let is_planted = |number: usize| number % 1000 == 999;
        let made = |number| (number as u64, near(&query, if is_planted(number) { 0.25 } else { 100.0 }));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        let mut vectors = Vectors::new(WIDTH);
        vectors.append(&path, &(0..COMPARED + 5000).map(made).collect::<Vec<_>>()).unwrap();
        vectors.catch_up(&path).unwrap();

        let closeness = vectors.closeness(&Probe { vector: query, unrelated: 0.0 }, None);
        assert!(closeness.iter().enumerate().all(|(number, own)| own.is_close() == is_planted(number)));
    }
}
