//! The one splitting of text into words that search, profiles and the land-cover vocabulary share.

use std::ops::Range;

use super::fold::{Script, is_silent, push_folded, script_of};

/// Longer runs of letters are hashes or encoded data: their rest is left out of the folded form.
const MAX_WORD_BYTES: usize = 80;

/// What stands between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing, as between the parts of `landCover2018` or two Chinese characters.
    None,
    /// A space, hyphen, underscore or the like, which a phrase may span.
    Space,
    /// Punctuation or the end of a line.
    Break,
}

#[derive(Clone, Debug)]
pub struct Word {
    /// Bytes of the original text.
    pub span: Range<usize>,
    /// Bytes of [`Words::folded_text`].
    pub folded: Range<usize>,
    pub script: Script,
    pub gap: Gap,
}

/// A text's words. Each character of an unspaced script is a word of its own.
pub struct Words<'a> {
    pub text: &'a str,
    /// All folded words, each with a space on either side.
    pub folded_text: String,
    pub list: Vec<Word>,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = Words {
            text,
            folded_text: String::with_capacity(text.len() + 16),
            list: Vec::with_capacity(text.len() / 5 + 1),
        };
        words.folded_text.push(' ');
        let mut at = 0;
        let mut gap = Gap::Break;
        while let Some(c) = char_at(text, at) {
            let script = if c.is_ascii_alphabetic() { Some(Script::Latin) } else { start_of_word(c) };
            if let Some(script) = script {
                at = words.read_word(at, script, gap);
                gap = Gap::None;
            } else {
                at += c.len_utf8();
                gap = gap.max(gap_of(c, char_at(text, at)));
            }
        }
        words
    }

    /// Takes in the word that starts at `start`, and returns where it ends.
    fn read_word(&mut self, start: usize, script: Script, gap: Gap) -> usize {
        let folded_start = self.folded_text.len();
        let mut at = start;
        let mut after_lower = false;
        let mut after_upper = false;
        while let Some(c) = char_at(self.text, at) {
            let has_room = self.folded_text.len() - folded_start < MAX_WORD_BYTES;
            let next = at + c.len_utf8();
            // Most letters of most texts take this branch.
            if c.is_ascii_lowercase() && script == Script::Latin && has_room {
                self.folded_text.push(c);
                after_lower = true;
                after_upper = false;
            } else if c == ' ' {
                break;
            } else if c.is_ascii() || !is_silent(c) {
                let upper = c.is_uppercase();
                let starts_part = upper && (after_lower || after_upper && starts_lower_word(self.text, next));
                if at > start && (script == Script::Unspaced || starts_part || script_of(c) != Some(script)) {
                    break;
                }
                match c {
                    _ if !has_room => {}
                    _ if c.is_ascii() => self.folded_text.push(c.to_ascii_lowercase()),
                    _ => push_folded(c, &mut self.folded_text),
                }
                after_lower = !upper && c != 'ß';
                after_upper = upper;
            }
            at = next;
        }
        if self.folded_text.len() > folded_start {
            self.list.push(Word { span: start..at, folded: folded_start..self.folded_text.len(), script, gap });
            self.folded_text.push(' ');
        }
        at
    }

    /// About how many words a reader would count: in unspaced scripts, one for two characters.
    pub fn spoken_count(&self) -> f64 {
        self.list.iter().map(|word| if word.script == Script::Unspaced { 0.5 } else { 1.0 }).sum()
    }

    /// The folded form of a word; empty past the last one.
    pub fn folded(&self, word: usize) -> &str {
        self.list.get(word).and_then(|word| self.folded_text.get(word.folded.clone())).unwrap_or_default()
    }

    /// The folded form of a word with the space on either side.
    pub fn padded(&self, word: usize) -> &str {
        let folded = &self.list[word].folded;
        self.folded_text.get(folded.start - 1..folded.end + 1).unwrap_or_default()
    }

    /// The bytes that a run of words takes up in the original text.
    pub fn span(&self, words: Range<usize>) -> Range<usize> {
        self.list[words.start].span.start..self.list[words.end - 1].span.end
    }

    /// A run of words as the text writes it.
    pub fn written(&self, words: Range<usize>) -> &'a str {
        self.text.get(self.span(words)).unwrap_or_default()
    }

    /// What stands between a word and the next one.
    pub fn text_after(&self, word: usize) -> &'a str {
        let end = self.list.get(word + 1).map_or(self.text.len(), |next| next.span.start);
        self.text.get(self.list[word].span.end..end).unwrap_or_default()
    }

    /// Whether a word is written in capitals only, as `DEM` or `US` are.
    pub fn is_acronym(&self, word: usize) -> bool {
        let written = self.written(word..word + 1);
        written.chars().nth(1).is_some() && written.chars().all(char::is_uppercase)
    }
}

/// What all spellings of a name share: its folded words between single spaces. Capitals start no word here.
pub fn folded(name: &str) -> String {
    Words::new(&name.to_lowercase()).folded_text.trim().into()
}

#[inline]
fn char_at(text: &str, at: usize) -> Option<char> {
    match text.as_bytes().get(at)? {
        byte if byte.is_ascii() => Some(char::from(*byte)),
        _ => text.get(at..)?.chars().next(),
    }
}

fn start_of_word(c: char) -> Option<Script> {
    if c.is_ascii() { c.is_ascii_digit().then_some(Script::Digits) } else { script_of(c).filter(|_| !is_silent(c)) }
}

/// Whether lower-case letters follow, as after the `L` of `NLCDLand`. A lone plural `s`, as in `DEMs`, does not count.
fn starts_lower_word(text: &str, at: usize) -> bool {
    let lower = |at| char_at(text, at).filter(|c| c.is_lowercase() && *c != 'ß');
    lower(at).is_some_and(|c| c != 's' || lower(at + 1).is_some())
}

fn gap_of(c: char, next: Option<char>) -> Gap {
    match c {
        ' ' | '_' | '-' | '/' | '\'' | '’' | '&' | '+' | '\u{A0}' | '\u{2010}' | '\u{2011}' => Gap::Space,
        // Within `LC.LandCover` a full stop ends no sentence.
        '.' if next.is_some_and(char::is_alphanumeric) => Gap::Space,
        _ => Gap::Break,
    }
}
