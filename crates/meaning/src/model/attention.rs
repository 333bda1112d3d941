//! What each token of a text takes from the others.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use crate::wide::widely;

/// So many sums are built at once, in registers. Rows are padded to a multiple of it.
const BLOCK: usize = 16;

/// `projected` has each token's query, key and value side by side, and `attended` gets a row of `width` for each.
pub fn attend(projected: &[f32], attended: &mut [f32], width: usize, heads: usize) {
    let (tokens, head_width) = (attended.len() / width, width / heads);
    let (padded_tokens, padded_width) = (tokens.next_multiple_of(BLOCK), head_width.next_multiple_of(BLOCK));
    let scale = (head_width as f32).sqrt().recip();
    // The keys lie across, so that a query meets many at once and no sum runs along a row.
    let (mut keys, mut values) = (vec![0.0; head_width * padded_tokens], vec![0.0; tokens * padded_width]);
    let (mut shares, mut sum) = (vec![0.0; padded_tokens], vec![0.0; padded_width]);
    widely(
        #[inline(always)]
        || {
            for head in (0..width).step_by(head_width) {
                let part = |token: usize, which: usize| &projected[(3 * token + which) * width + head..][..head_width];
                for token in 0..tokens {
                    for (across, key) in keys.chunks_exact_mut(padded_tokens).zip(part(token, 1)) {
                        across[token] = scale * key;
                    }
                    values[token * padded_width..][..head_width].copy_from_slice(part(token, 2));
                }
                for token in 0..tokens {
                    sum_rows(&keys, part(token, 0), &mut shares);
                    shares[tokens..].fill(f32::NEG_INFINITY);
                    Softmax::new_mut(&mut shares).dispatch();
                    sum_rows(&values, &shares[..tokens], &mut sum);
                    attended[token * width + head..][..head_width].copy_from_slice(&sum[..head_width]);
                }
            }
        },
    );
}

/// Each row times its factor.
#[inline(always)]
fn sum_rows(rows: &[f32], factors: &[f32], sum: &mut [f32]) {
    let (rows, blocks) = (rows.as_chunks::<BLOCK>().0, sum.len() / BLOCK);
    for (block, out) in sum.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let mut own = [0.0; BLOCK];
        for (row, factor) in factors.iter().enumerate() {
            let row = &rows[row * blocks + block];
            for lane in 0..BLOCK {
                own[lane] += factor * row[lane];
            }
        }
        *out = own;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wide::dot;

    #[test]
    fn it_gives_what_the_plain_formula_gives() {
        let mut random = fastrand::Rng::with_seed(4);
        for (tokens, width, heads) in [(1, 8, 2), (5, 52, 2), (34, 96, 3)] {
            let projected: Vec<f32> = (0..3 * tokens * width).map(|_| random.f32() * 2.0 - 1.0).collect();
            let mut attended = vec![0.0; tokens * width];
            attend(&projected, &mut attended, width, heads);
            let size = width / heads;
            for (at, got) in attended.iter().enumerate() {
                let (token, column) = (at / width, at % width);
                let part = |token: usize, which: usize| {
                    &projected[(3 * token + which) * width + column / size * size..][..size]
                };
                let share = |other: usize| (dot(part(token, 0), part(other, 1)) / (size as f32).sqrt()).exp();
                let sum: f32 = (0..tokens).map(|other| share(other) * part(other, 2)[column % size]).sum();
                assert!((got - sum / (0..tokens).map(share).sum::<f32>()).abs() < 1e-4);
            }
        }
    }
}
