//! The files under `data/land-cover`, whose format `docs/land-cover.md` describes, as one lexicon.

use std::sync::LazyLock;

use super::CLASSES;
use crate::{
    data,
    lexicon::{Forms, Lexicon, Match},
};

macro_rules! files {
    ($($name:literal),*) => { [$(include_str!(concat!("../../data/land-cover/", $name, ".txt"))),*] };
}

const FILES: &[&str] = &files!(
    "products",
    "legends",
    "en",
    "en-context",
    "de",
    "de-context",
    "fr",
    "es",
    "pt",
    "it",
    "nl",
    "fi",
    "pl",
    "ru",
    "zh",
    "fa",
    "nordic",
    "other-languages"
);

/// A set of [`CLASSES`], one bit each.
pub type ClassSet = u16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Names a land-cover or land-use map.
    Map,
    /// Names a vegetation or habitat map, unless the text turns out to be about something else.
    Survey,
    /// Names one kind of cover.
    Theme,
    /// Makes a layer no land cover whatever else is said: a proposal, a tile index, labels.
    Never,
    /// Names a zoning plan. It counts as `Never`, and the single covers in a group or service of that name are only
    /// what the plan allows.
    Plan,
    /// What a layer is about, instead of a cover that is named beside it: fires, permits, water quality.
    OtherSubject,
    /// A kind of region. It counts as `OtherSubject`, except in the name of the place that a layer covers.
    Region,
    /// Belongs to the sea floor. It counts as `OtherSubject`, and the habitat maps in a group or service of that name
    /// are not of land.
    Sea,
    /// Holds a term without meaning it, as "Black Forest" does.
    FalseFriend,
    /// Changes nothing about the subject: "area", "global", "polygons".
    Neutral,
    /// Starts a remark on source or method, which does not say what the layer shows: "derived from".
    Aside,
    /// A class of a product's legend. It tells the product's classes, and counts as a theme.
    Legend,
}

/// How far a term can be trusted on its own.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Certainty {
    /// Written `?`: only if nothing else is said, or if another text of the layer agrees.
    Alone,
    /// Written `~`: unless it merely qualifies another word, as in "forest roads" or "usine du lac".
    AsHead,
    Sure,
}

/// What a heading says about the entries under it: `[forest wetland: mangrove]`, `[map: nlcd = NLCD]`.
#[derive(Debug)]
pub struct Meaning {
    pub kind: Kind,
    pub classes: ClassSet,
    pub concept: Option<&'static str>,
    pub product: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub meaning: &'static Meaning,
    pub certainty: Certainty,
}

pub type Hit = Match<Entry>;

/// Each heading of the files with its entries.
static SECTIONS: LazyLock<Vec<(Meaning, Vec<&str>)>> = LazyLock::new(|| {
    let entries: Vec<_> = FILES.iter().flat_map(|file| data::entries(file)).collect();
    let section = |lines: &[(&'static str, &'static str)]| {
        Some((Meaning::parse(lines[0].0)?, lines.iter().map(|it| it.1).collect()))
    };
    let mut sections: Vec<(Meaning, _)> = entries.chunk_by(|a, b| a.0 == b.0).filter_map(section).collect();
    let legends = sections.iter_mut().map(|(meaning, _)| meaning).filter(|meaning| meaning.kind == Kind::Legend);
    let legends: Vec<_> = legends
        .map(|legend| {
            legend.kind = Kind::Theme;
            (legend.concept.take(), legend.classes)
        })
        .collect();
    for (product, _) in sections.iter_mut().filter(|(meaning, _)| meaning.product.is_some()) {
        legends.iter().filter(|(id, _)| *id == product.concept).for_each(|(_, classes)| product.classes |= classes);
    }
    sections
});

pub static VOCABULARY: LazyLock<Lexicon<Entry>> = LazyLock::new(|| {
    let spellings = |meaning: &'static Meaning, entry: &str| {
        let certainty = match entry.chars().next() {
            Some('?') => Certainty::Alone,
            Some('~') => Certainty::AsHead,
            _ => Certainty::Sure,
        };
        data::spellings(entry).into_iter().map(move |pattern| (pattern, Entry { meaning, certainty }))
    };
    let entries =
        SECTIONS.iter().flat_map(|(meaning, entries)| entries.iter().flat_map(move |it| spellings(meaning, it)));
    Lexicon::new(entries, Forms::Exact)
});

impl Meaning {
    fn parse(heading: &'static str) -> Option<Meaning> {
        let split =
            |text: &'static str, mark| text.split_once(mark).map_or((text, None), |(a, b)| (a.trim(), Some(b.trim())));
        let (rest, product) = split(heading, '=');
        let (role, concept) = split(rest, ':');
        let (kind, classes) = match role {
            "map" => (Kind::Map, ""),
            "survey" => (Kind::Survey, ""),
            "never" => (Kind::Never, ""),
            "plan" => (Kind::Plan, ""),
            "other subject" => (Kind::OtherSubject, ""),
            "region" => (Kind::Region, ""),
            "sea" => (Kind::Sea, ""),
            "false friend" => (Kind::FalseFriend, ""),
            "neutral" => (Kind::Neutral, ""),
            "aside" => (Kind::Aside, ""),
            _ => role.strip_prefix("legend ").map_or((Kind::Theme, role), |classes| (Kind::Legend, classes)),
        };
        let bit = |class| CLASSES.iter().position(|known| *known == class).map(|index| 1 << index);
        let classes = classes.split_whitespace().map(bit).sum::<Option<ClassSet>>()?;
        Some(Meaning { kind, classes, concept, product })
    }

    /// Whether the term says what a layer shows, as opposed to qualifying or refuting that.
    pub fn is_cover(&self) -> bool {
        matches!(self.kind, Kind::Map | Kind::Survey | Kind::Theme)
    }
}

pub fn class_names(classes: ClassSet) -> Vec<String> {
    CLASSES.iter().zip(0..).filter(|(_, index)| classes & 1 << index != 0).map(|(name, _)| (*name).to_owned()).collect()
}

pub fn product_names() -> Vec<&'static str> {
    SECTIONS.iter().filter_map(|(meaning, _)| meaning.product).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn every_heading_and_entry_is_well_formed() {
        for (heading, entry) in FILES.iter().flat_map(|file| data::entries(file)) {
            assert!(Meaning::parse(heading).is_some(), "[{heading}]");
            assert!(data::spellings(entry).iter().all(|it| !it.contains(['(', ')', '|', '[', ']'])), "{entry}");
        }
    }

    #[test]
    fn a_concept_means_the_same_in_every_language() {
        let mut seen = HashMap::new();
        for (meaning, _) in SECTIONS.iter().filter(|(meaning, _)| meaning.concept.is_some()) {
            let sense = (meaning.kind, meaning.classes);
            assert_eq!(*seen.entry(meaning.concept).or_insert(sense), sense, "{:?}", meaning.concept);
        }
    }
}
