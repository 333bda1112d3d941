//! The words of some thirty languages and the names of towns, as a Bloom filter.

static FILTER: &[u8] = include_bytes!("../data/words.bin");
const HASHES: u64 = 8;

/// Of a folded word of four letters or more. About one string in 200 passes by chance.
pub fn is_word(folded: &str) -> bool {
    let hash = ogc::stable_id(folded) as u64;
    let (step, start) = (hash >> 32, hash & u64::from(u32::MAX));
    (0..HASHES).all(|turn| {
        let bit = (start + turn * step) % (8 * FILTER.len() as u64);
        FILTER[(bit / 8) as usize] >> (bit % 8) & 1 == 1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_told_from_slips_of_the_finger() {
        for word in ["postal", "dikes", "Leuchtturm", "hôpitaux", "senderismo", "napięcia", "болота", "Zermatt"]
        {
            assert!(is_word(&topics::folded(word)), "{word}");
        }
        for slip in ["bathymetyr", "wetlnds", "enviroment", "grundwaser", "popluation"] {
            assert!(!is_word(slip), "{slip}");
        }
    }
}
