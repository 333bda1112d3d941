//! The languages that a layer's texts may be in. A title alone seldom tells, so its service and its country count too.

use std::collections::HashSet;

use ogc::Country;
use store::{StoredLayer, StoredService};
use topics::{Guess, Languages, languages_of_country};

/// So many titles, from all over a service, show what its layers are named in.
const TITLES_SAMPLED: usize = 40;
/// A paragraph is enough to tell a language by.
const TITLE_WORDS_READ: usize = 120;

#[derive(Clone, Copy)]
pub struct TextLanguage<'a> {
    /// The tag of the one by which compounds are split.
    pub likeliest: Option<&'a str>,
    /// All that something speaks for.
    hinted: Languages,
    /// Whether that is known so well that a faint clue, such as the Catalan ending of "habitat", adds nothing.
    is_settled: bool,
}

impl<'a> TextLanguage<'a> {
    pub const ENGLISH: Self = Self { likeliest: Some("en"), hinted: Languages::ENGLISH, is_settled: true };

    /// The titles count beside `text`, the service's own, which is often the English default of its software.
    pub fn of_service(service: &'a StoredService, text: &str, layers: &[StoredLayer]) -> Self {
        let declared = service.about.language.as_deref();
        let own = Guess::of(text);
        let titles = guess_from_titles(layers);
        let local = spoken_in(service.provider_country());
        // Of a country's several languages, those count that the texts show.
        let shown = local & (own.languages | titles.languages);
        let local = if shown.is_empty() { local } else { shown };
        let known = declared.map_or(Languages::NONE, Languages::from_tag) | local;
        let is_settled = titles.is_sure || own.is_sure && own.languages.overlaps(known);
        Self { likeliest: own.code().or(declared), hinted: widened(widened(known, own), titles), is_settled }
    }

    /// For a layer of this service: those of its title and other short texts, and those of its abstract.
    pub fn of_layer(self, title: &str, description: &str, country: Option<&Country>) -> [Self; 2] {
        let own = Guess::of(&format!("{title}. {description}"));
        let likeliest = own.code().or(self.likeliest);
        let hinted = match (own.is_sure, self.is_settled) {
            (true, _) => [self.hinted | own.languages, own.languages | (self.hinted & own.present)],
            (false, true) => [self.hinted; 2],
            (false, false) => [widened(self.hinted | spoken_in(country), own); 2],
        };
        hinted.map(|hinted| Self { likeliest, hinted, ..self })
    }

    /// English names and keywords turn up in services of any language.
    pub fn possible(self) -> Languages {
        if self.hinted.is_empty() { Languages::ALL } else { self.hinted | Languages::ENGLISH }
    }
}

/// Each word counts once, or one that all titles repeat would decide.
fn guess_from_titles(layers: &[StoredLayer]) -> Guess {
    let sample = layers.iter().step_by(layers.len() / TITLES_SAMPLED + 1);
    let words = sample.filter_map(|stored| stored.layer.title.as_deref()).flat_map(str::split_whitespace);
    let mut seen = HashSet::new();
    let distinct: Vec<&str> = words.filter(|word| seen.insert(word.to_lowercase())).take(TITLE_WORDS_READ).collect();
    Guess::of(&distinct.join(" "))
}

fn spoken_in(country: Option<&Country>) -> Languages {
    country.map_or(Languages::NONE, |country| languages_of_country(country.code))
}

/// Where several languages fit a text equally well, one that is `known` already settles it.
fn widened(known: Languages, guess: Guess) -> Languages {
    if known.overlaps(guess.languages) { known } else { known | guess.languages }
}
