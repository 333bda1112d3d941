//! Sets of languages: those that a text may be in, and those in which a word has some stem.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use super::Language;

/// One bit for each language, in their order, and the highest for [`Self::AS_WRITTEN`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Languages(pub u32);

impl Languages {
    pub const NONE: Self = Self(0);
    pub const ENGLISH: Self = Self(1);
    /// Stands for no language but for a word's own spelling, which matches whatever the language.
    pub const AS_WRITTEN: Self = Self(1 << 31);
    pub const ALL: Self = Self(u32::MAX);

    /// Reads `de`, `ger`, `de-DE` or `de_DE`.
    pub fn from_tag(tag: &str) -> Self {
        Language::from_tag(tag).map_or(Self::NONE, Self::from)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Language> {
        Language::all().filter(move |language| self.overlaps((*language).into()))
    }
}

impl BitOr for Languages {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Languages {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Languages {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
