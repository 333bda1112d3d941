//! The terms under which the search index files a text, and those that a query looks up.

use std::ops::Range;

use super::{Gap, Language, Languages, Script, Words, compounds, push_stem};

/// Changes whenever the terms of some text do, so that an index made with other terms is rebuilt.
pub const ANALYSER_VERSION: u32 = 2;

/// More parts than this make an identifier, not a name such as `GeoServer` that people also write as one word.
const MAX_JOINED_PARTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term<'a> {
    pub text: &'a str,
    /// Those in which it is the word's stem, and whether it stands in the text as written.
    pub languages: Languages,
    pub position: u32,
    /// The bytes of the word that the term comes from.
    pub span: Range<usize>,
}

/// What a word of a query may be filed under. It matches a [`Term`] of the same text whose languages overlap its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    pub text: String,
    pub languages: Languages,
}

impl Form {
    pub fn as_written(text: String) -> Self {
        Self { text, languages: Languages::AS_WRITTEN }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryWord {
    pub folded: String,
    /// The folded form, then what else the word may have been indexed under, in any language of its script.
    pub forms: Vec<Form>,
    pub position: u32,
    pub span: Range<usize>,
    pub is_stop: bool,
}

/// Gives each word's folded form and then, at the same position, its stem and compound parts where they differ.
/// Identifiers are split, unspaced scripts become overlapping pairs of characters, and stop words are kept, so that
/// phrases match exactly. `language` is a declared tag such as `de`, `ger` or `de-DE`; without one it is guessed.
pub fn index_terms(text: &str, language: Option<&str>, each: impl FnMut(Term<'_>)) {
    index_terms_in(text, language, Languages::NONE, each);
}

/// As [`index_terms`], with the stems in each language that is `possible` for the text. With [`Languages::ALL`], each
/// word is taken for its own stem in all of them, which costs no further terms.
pub fn index_terms_in(text: &str, language: Option<&str>, possible: Languages, mut each: impl FnMut(Term<'_>)) {
    let words = Words::new(text);
    let language = language.and_then(Language::from_tag).or_else(|| Language::guess(&words));
    let written = if possible == Languages::ALL { possible } else { Languages::AS_WRITTEN };
    let latin: Vec<Language> = match possible {
        Languages::NONE | Languages::ALL => Language::of_word(language, Script::Latin).into_iter().collect(),
        some => some.iter().filter(|language| language.script() == Script::Latin).collect(),
    };
    let mut forms = Forms::default();
    for (run, position) in positions(&words).zip(0..) {
        forms.clear();
        forms.add(written, |out| run.clone().for_each(|word| out.push_str(words.folded(word))));
        let word = words.folded(run.start);
        let script = words.list[run.start].script;
        if !matches!(script, Script::Digits | Script::Unspaced) {
            if script == Script::Latin {
                forms.add_stems(word, latin.iter().copied());
            } else {
                // The few languages of another script are hard to tell apart.
                forms.add_stems(word, languages_of(script));
            }
            if let Some((language, parts)) = compounds::split(word, language) {
                forms.add_stems(word, [language]);
                for part in parts.into_iter().filter_map(|part| word.get(part)) {
                    forms.add(written, |out| out.push_str(part));
                    forms.add_stems(part, latin.iter().copied().chain([language]));
                }
            }
            if let Some(name) = joined_name(&words, run.start).filter(|name| name.start == run.start) {
                let name: String = name.map(|word| words.folded(word)).collect();
                forms.add(written, |out| out.push_str(&name));
                forms.add_stems(&name, latin.iter().copied());
            }
        }
        forms
            .iter()
            .for_each(|(text, languages)| each(Term { text, languages, position, span: words.span(run.clone()) }));
    }
}

/// The words of a query, split and numbered as [`index_terms`] does.
pub fn query_words(text: &str) -> Vec<QueryWord> {
    let words = Words::new(text);
    let language = Language::guess(&words);
    let join = |run: Range<usize>| run.map(|word| words.folded(word)).collect::<String>();
    let query_word = |(run, position): (Range<usize>, u32)| {
        let folded = join(run.clone());
        let script = words.list[run.start].script;
        let mut forms = Forms::default();
        forms.add(Languages::AS_WRITTEN, |out| out.push_str(&folded));
        forms.add_stems(&folded, languages_of(script));
        if let Some(name) = joined_name(&words, run.start) {
            forms.add(Languages::AS_WRITTEN, |out| out.push_str(&join(name)));
        }
        // Some stemmer takes "forest" for a superlative of "for", which nearly every text holds.
        let is_telling = |form: &str| !Language::of_word(None, script).is_some_and(|it| it.is_stop_word(form));
        let kept = forms.iter().filter(|(form, _)| *form == folded || is_telling(form));
        let forms = kept.map(|(text, languages)| Form { text: text.into(), languages }).collect();
        let is_stop = script != Script::Unspaced
            && !words.is_acronym(run.start)
            && (words.is_stop_word(run.start, language) || words.is_stop_word(run.start, None));
        QueryWord { folded, forms, position, span: words.span(run), is_stop }
    };
    positions(&words).zip(0..).map(query_word).collect()
}

fn languages_of(script: Script) -> impl Iterator<Item = Language> {
    Language::all().filter(move |language| language.script() == script)
}

/// The words at each position: one, or two characters of an unspaced script.
fn positions<'a>(words: &'a Words<'_>) -> impl Iterator<Item = Range<usize>> + 'a {
    let continues = |word: usize| is_attached(words, word) && words.list[word].script == Script::Unspaced;
    (0..words.list.len()).filter_map(move |word| match (continues(word), continues(word + 1)) {
        (_, true) => Some(word..word + 2),
        (true, false) => None,
        (false, false) => Some(word..word + 1),
    })
}

/// Whether a word follows one of its own script with nothing between them.
fn is_attached(words: &Words<'_>, word: usize) -> bool {
    word > 0 && words.list.get(word).is_some_and(|it| it.gap == Gap::None && it.script == words.list[word - 1].script)
}

/// The parts of the camel-case name that a word belongs to.
fn joined_name(words: &Words<'_>, word: usize) -> Option<Range<usize>> {
    let start = (word.saturating_sub(MAX_JOINED_PARTS)..=word).rfind(|&word| !is_attached(words, word))?;
    let end = (start + 1..=start + MAX_JOINED_PARTS).find(|&word| !is_attached(words, word))?;
    (end > word && end - start > 1 && words.list[word].script != Script::Unspaced).then_some(start..end)
}

/// The distinct terms of one position, in buffers that are used again for the next.
#[derive(Default)]
struct Forms {
    text: String,
    ranges: Vec<(Range<usize>, Languages)>,
}

impl Forms {
    fn clear(&mut self) {
        self.text.clear();
        self.ranges.clear();
    }

    fn add(&mut self, languages: Languages, write: impl FnOnce(&mut String)) {
        let start = self.text.len();
        write(&mut self.text);
        match self.ranges.iter_mut().find(|(range, _)| self.text.get(range.clone()) == self.text.get(start..)) {
            Some((_, known)) => *known |= languages,
            None => self.ranges.push((start..self.text.len(), languages)),
        }
    }

    fn add_stems(&mut self, word: &str, languages: impl IntoIterator<Item = Language>) {
        for language in languages {
            self.add(language.into(), |out| push_stem(word, Some(language), out));
        }
    }

    fn iter(&self) -> impl Iterator<Item = (&str, Languages)> {
        self.ranges.iter().filter_map(|(range, languages)| Some((self.text.get(range.clone())?, *languages)))
    }
}
