//! Sets of a segment's layers, 64 to a word.

pub const WORD: usize = u64::BITS as usize;

/// The layers in the word that starts at layer `first`, in order.
#[inline]
pub fn layers(first: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let layer = (word != 0).then(|| first + word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        layer
    })
}

/// A layer's bit in its word.
#[inline]
pub fn of(layer: usize) -> u64 {
    1 << (layer % WORD)
}

/// Those of a word's layers that pass a test.
#[inline]
pub fn keep(first: usize, word: u64, mut passes: impl FnMut(usize) -> bool) -> u64 {
    layers(first, word).fold(0, |kept, layer| kept | u64::from(passes(layer)) << (layer % WORD))
}

pub fn from_layers(count: usize, layers: impl Iterator<Item = usize>) -> Vec<u64> {
    let mut words = vec![0; count.div_ceil(WORD)];
    layers.for_each(|layer| words[layer / WORD] |= 1 << (layer % WORD));
    words
}

/// A bit for each byte that is not 0, found eight at a time.
#[inline]
pub fn of_bytes(bytes: &[u8; WORD]) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7F; 8]);
    // Multiplying by this gathers the top bits of all bytes in the top byte.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    bytes.as_chunks().0.iter().rev().fold(0, |word, eight| {
        let eight = u64::from_le_bytes(*eight);
        let top_bits = (((eight & LOW_BITS) + LOW_BITS) | eight) & !LOW_BITS;
        word << 8 | top_bits.wrapping_mul(GATHER) >> 56
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_that_are_not_zero_give_the_bits() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..500 {
            let bytes = [(); WORD].map(|()| random.choice([0, 0, 1, 127, 128, 255]).unwrap());
            assert_eq!(of_bytes(&bytes), keep(0, u64::MAX, |at| bytes[at] != 0));
        }
    }
}
