//! The usual tag and the usual text, read sixteen bytes at a time. `None` leaves the unusual to the careful reader.

use wide::u8x16;

use super::name::Name;

const WIDTH: usize = 16;

#[derive(Clone, Copy)]
struct Block(u8x16);

impl Block {
    fn at(bytes: &[u8], at: usize) -> Option<Self> {
        Some(Self(u8x16::new(*bytes.get(at..)?.first_chunk::<WIDTH>()?)))
    }

    /// A bit for each place that holds one of these bytes.
    #[inline(always)]
    fn places<const N: usize>(self, wanted: [u8; N]) -> u32 {
        wanted.into_iter().fold(u8x16::splat(0), |found, byte| found | self.0.cmp_eq(u8x16::splat(byte))).move_mask()
            as u32
    }

    fn controls(self) -> u32 {
        self.0.min(u8x16::splat(b' ' - 1)).cmp_eq(self.0).move_mask() as u32
    }
}

/// The places before the first of these, or all if there is none.
fn before_first(places: u32) -> u32 {
    places.wrapping_sub(1) & !places
}

/// The name that starts at `at` and is followed by a space, `/` or `>`, and its length.
#[inline(always)]
pub fn name(bytes: &[u8], at: usize) -> Option<(Name, usize)> {
    let block = Block::at(bytes, at)?;
    let ends = block.places([b' ', b'/', b'>']);
    let length = ends.trailing_zeros() as usize;
    let is_usual = ends != 0 && block.controls() & before_first(ends) == 0;
    is_usual.then_some((Name::at_start_of(*bytes[at..].first_chunk()?, length), length))
}

/// Where a tag ends whose attributes start at `at` and are quoted with `"` only, and whether they are rich.
#[inline]
pub fn tag_end(bytes: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut is_quoted = false;
    let mut is_rich = false;
    loop {
        let block = Block::at(bytes, at)?;
        let ends = block.places([b'>']);
        let within = before_first(ends);
        if block.places([b'\'']) & within != 0 {
            return None;
        }
        is_rich |= block.places([b'/', b'.', b'(', b'{']) & within != 0;
        let mut quotes = block.places([b'"']) & within;
        while quotes != 0 {
            if !is_quoted && bytes[at + quotes.trailing_zeros() as usize - 1] != b'=' {
                return None;
            }
            is_quoted = !is_quoted;
            quotes = quotes & (quotes - 1);
        }
        if ends != 0 {
            return (!is_quoted).then_some((at + ends.trailing_zeros() as usize, is_rich));
        }
        at += WIDTH;
    }
}

/// Where a text ends that has no entity, no address and no white space to fold.
#[inline]
pub fn plain_text_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut follows_space = 0;
    loop {
        let block = Block::at(bytes, at)?;
        let ends = block.places([b'<']);
        let spaces = block.places([b' ']);
        let odd = block.controls() | block.places([b'&', b'/', 0xC2]) | spaces & (spaces << 1 | follows_space);
        if odd & before_first(ends) != 0 {
            return None;
        }
        if ends != 0 {
            return Some(at + ends.trailing_zeros() as usize);
        }
        at += WIDTH;
        follows_space = spaces >> (WIDTH - 1);
    }
}
