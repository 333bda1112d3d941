//! Arithmetic on rows of numbers, with the widest instructions that the processor has.

use rten_simd::{Isa, SimdOp};

/// Sums are kept apart in this many lanes, or the compiler could not add them side by side.
const LANES: usize = 8;

/// Compiles the work once for each instruction set, and runs the best. The closure must be `#[inline(always)]`.
pub fn widely<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Work(work).dispatch()
}

#[inline(always)]
pub fn dot(first: &[f32], second: &[f32]) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..LANES {
            sums[lane] += first[lane] * second[lane];
        }
    }
    sums.iter().sum::<f32>() + first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[inline(always)]
pub fn add_scaled(sum: &mut [f32], row: &[f32], factor: f32) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}

/// Gives the row a length of one, unless it has none.
pub fn normalise(row: &mut [f32]) {
    let length = dot(row, row).sqrt().max(f32::MIN_POSITIVE);
    row.iter_mut().for_each(|value| *value /= length);
}

/// The nearest whole number, for values of less than a million. Unlike `as`, it needs no branch.
#[inline(always)]
pub fn rounded(value: f32) -> i32 {
    // In a float of this size, the last bit is worth exactly one.
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32
}
