//! A layer of weights in eight bits, which takes nearly all of a model's time.
//!
//! Each row of the input is rounded by its own range. So a text's vector does not depend on the texts beside it.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

use crate::wide::{rounded, widely};

/// AVX2 adds two products in sixteen bits, which larger weights would overflow.
const LARGEST_WEIGHT: f32 = 63.0;

pub struct Linear {
    inputs: usize,
    packed: PackedBMatrix<i8>,
    /// For each output: what one step of its weights is worth, their sum, and its bias.
    steps: Vec<f32>,
    sums: Vec<f32>,
    biases: Vec<f32>,
}

/// The multiplier, and room to work in.
#[derive(Default)]
pub struct Bench {
    multiplier: GemmExecutor<u8, i8, i32>,
    levels: Vec<u8>,
    /// For each row of the input: its least value, and what one level is worth.
    ranges: Vec<(f32, f32)>,
    products: Vec<i32>,
}

impl Linear {
    /// `weights` has a row for each of the biases.
    pub fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let inputs = weights.len() / biases.len();
        let mut levels = vec![0; weights.len()];
        let (mut steps, mut sums) = (Vec::new(), Vec::new());
        for (row, levels) in weights.chunks_exact(inputs).zip(levels.chunks_exact_mut(inputs)) {
            let (least, most) = MinMax::new(row).dispatch();
            let step = most.max(-least).max(f32::MIN_POSITIVE) / LARGEST_WEIGHT;
            levels.iter_mut().zip(row).for_each(|(level, weight)| *level = rounded(weight / step) as i8);
            steps.push(step);
            sums.push(step * levels.iter().map(|level| i32::from(*level)).sum::<i32>() as f32);
        }
        let matrix = NdTensorView::from_data([biases.len(), inputs], &levels[..]);
        let packed = Bench::default().multiplier.prepack_b(matrix.transposed());
        Self { inputs, packed, steps, sums, biases }
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>, bench: &mut Bench) -> Result<(), String> {
        let (rows, outputs) = (input.len() / self.inputs, self.biases.len());
        let Bench { multiplier, levels, ranges, products } = bench;
        ranges.clear();
        ranges.extend(input.chunks_exact(self.inputs).map(|row| {
            let (least, most) = MinMax::new(row).dispatch();
            (least, (most - least).max(f32::EPSILON) / f32::from(u8::MAX))
        }));
        let levels = room(levels, input.len());
        widely(
            #[inline(always)]
            || {
                let rows = input.chunks_exact(self.inputs).zip(levels.chunks_exact_mut(self.inputs));
                for ((row, levels), (least, step)) in rows.zip(&*ranges) {
                    let per_step = step.recip();
                    for (level, value) in levels.iter_mut().zip(row) {
                        *level = rounded((value - least) * per_step) as u8;
                    }
                }
            },
        );
        let products = room(products, rows * outputs);
        let input = GemmInputA::Unpacked(NdTensorView::from_data([rows, self.inputs], &*levels));
        multiplier
            .gemm(products, input, GemmInputB::Packed(&self.packed), GemmOptions::default())
            .map_err(|error| error.to_string())?;
        output.resize(rows * outputs, 0.0);
        widely(
            #[inline(always)]
            || {
                let rows = output.chunks_exact_mut(outputs).zip(products.chunks_exact(outputs));
                for ((row, products), &(least, step)) in rows.zip(&*ranges) {
                    let columns = self.steps.iter().zip(&self.sums).zip(&self.biases);
                    for ((value, product), ((own_step, sum), bias)) in row.iter_mut().zip(products).zip(columns) {
                        *value = *product as f32 * step * own_step + least * sum + bias;
                    }
                }
            },
        );
        Ok(())
    }
}

/// Never shrinks the buffer, which would have to be cleared again for the next layer.
fn room<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(buffer.len().max(length), T::default());
    &mut buffer[..length]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wide::dot;

    #[test]
    fn it_gives_nearly_what_full_precision_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbers = |count: usize| (0..count).map(|_| random.f32() * 2.0 - 0.7).collect::<Vec<_>>();
        for (rows, inputs, outputs) in [(1, 64, 5), (7, 100, 33), (20, 384, 48)] {
            let (weights, biases, input) = (numbers(outputs * inputs), numbers(outputs), numbers(rows * inputs));
            let mut output = Vec::new();
            Linear::new(&weights, biases.clone()).apply(&input, &mut output, &mut Bench::default()).unwrap();
            for (at, got) in output.iter().enumerate() {
                let (row, column) = (at / outputs, at % outputs);
                let exact = dot(&input[row * inputs..][..inputs], &weights[column * inputs..][..inputs]);
                assert!((got - exact - biases[column]).abs() < 0.02 * (inputs as f32).sqrt(), "{got} for {exact}");
            }
        }
    }
}
