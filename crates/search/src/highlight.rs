//! Where in a text the words of a query stand, in whatever form or language they matched.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use topics::{Form, Guess, Languages};

use crate::schema::concept_term;

/// A snippet starts about this many characters before its first match.
const LEAD_CHARACTERS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct Highlighter {
    terms: HashMap<String, Languages>,
    /// Those of them that mean nothing as the part of a compound: the "land" of "land cover" in "Deutschland".
    pub(crate) whole_words: HashSet<String>,
}

impl Highlighter {
    pub(crate) fn add(&mut self, form: Form) {
        *self.terms.entry(form.text).or_default() |= form.languages;
    }

    /// The text in pieces, each with whether it matches.
    pub fn pieces<'a>(&self, text: &'a str) -> Vec<(&'a str, bool)> {
        let mut pieces = Vec::new();
        let mut at = 0;
        for span in self.spans(text) {
            pieces.extend([(at..span.start, false), (span.clone(), true)]);
            at = span.end;
        }
        pieces.push((at..text.len(), false));
        let piece =
            |(span, matches): (Range<usize>, bool)| Some((text.get(span).filter(|it| !it.is_empty())?, matches));
        pieces.into_iter().filter_map(piece).collect()
    }

    /// At most `characters` of the text from around its first match, with an ellipsis where it is cut.
    pub fn snippet(&self, text: &str, characters: usize) -> String {
        let after = |start: usize| text.get(start..)?.char_indices().nth(characters).map(|(end, _)| start + end);
        let Some(first_end) = after(0) else { return text.into() };
        let start = match self.spans(text).first().filter(|span| span.end > first_end) {
            None => 0,
            Some(span) => {
                let before = text.get(..span.start).unwrap_or_default().char_indices().rev();
                let lead = before.take(LEAD_CHARACTERS.min(characters / 2));
                lead.filter(|(_, c)| *c == ' ').last().map_or(span.start, |(space, _)| space + 1)
            }
        };
        let opening = if start > 0 { "… " } else { "" };
        match after(start).and_then(|end| text.get(start..end)) {
            None => format!("{opening}{}", text.get(start..).unwrap_or_default()),
            Some(cut) => {
                let whole_words = cut.rsplit_once(' ').map(|(words, _)| words).filter(|it| it.len() > cut.len() / 2);
                format!("{opening}{} …", whole_words.unwrap_or(cut))
            }
        }
    }

    /// The bytes that match, in order and without overlaps.
    pub fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.terms.is_empty() {
            return Vec::new();
        }
        let concepts = topics::land_cover::concepts(text).into_iter();
        let mut spans: Vec<_> =
            concepts.filter(|(_, id)| self.terms.contains_key(&concept_term(id))).map(|(span, _)| span).collect();
        // What else told the index of this text's language is not known here.
        let guess = Guess::of(text);
        let others = if guess.is_sure { guess.languages | Languages::ENGLISH } else { Languages::ALL };
        topics::index_terms_in(text, guess.code(), others, |term| spans.extend(self.marks(&term).then_some(term.span)));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        spans
    }

    fn marks(&self, term: &topics::Term<'_>) -> bool {
        // A stem keeps most of its word.
        let is_whole = 3 * term.text.len() >= 2 * term.span.len();
        let is_asked = self.terms.get(term.text).is_some_and(|languages| languages.overlaps(term.languages));
        is_asked && (is_whole || !self.whole_words.contains(term.text))
    }
}
