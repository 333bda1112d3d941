//! The little language of the search box: words, `"phrases"`, `-exclusions` and `OR`. Any text is valid in it.

use std::ops::Range;

use topics::QueryWord;

use crate::QueryError;

/// Room for a pasted title; each word costs several look-ups.
const MAX_WORDS: usize = 60;
const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A run of plain words.
    Words,
    Phrase,
    ExcludedWord,
    ExcludedPhrase,
}

pub struct Part {
    pub role: Role,
    /// Its bytes in the query.
    pub span: Range<usize>,
    /// How many `OR` stand before it.
    pub branch: usize,
    /// Their spans count from the start of the part.
    pub words: Vec<QueryWord>,
}

/// Parts without a word are left out.
pub fn parse(text: &str) -> Result<Vec<Part>, QueryError> {
    let mut parts = Vec::<Part>::new();
    let mut branch = 0;
    let mut rest = text;
    let mut after_not = false;
    let mut in_run = false;
    loop {
        rest = rest.trim_start();
        if rest.is_empty() {
            break;
        }
        let after_minus = rest.strip_prefix('-').filter(|it| it.starts_with(|c: char| !c.is_whitespace() && c != '-'));
        let quoted = after_minus.unwrap_or(rest).strip_prefix(QUOTES);
        let body = quoted.or(after_minus).unwrap_or(rest);
        let end = body.find(|c: char| QUOTES.contains(&c) || quoted.is_none() && c.is_whitespace());
        let (token, after) = body.split_at(end.unwrap_or(body.len()));
        rest = quoted.and_then(|_| after.strip_prefix(QUOTES)).unwrap_or(after);
        let span = text.len() - body.len()..text.len() - after.len();
        let role = match (std::mem::take(&mut after_not) || after_minus.is_some(), quoted.is_some()) {
            (false, false) => Role::Words,
            (false, true) => Role::Phrase,
            (true, false) => Role::ExcludedWord,
            (true, true) => Role::ExcludedPhrase,
        };
        // At either end an operator joins nothing. It is a word only alone, or after a comma as the code of Oregon.
        let is_last = rest.trim_start().is_empty();
        let follows_comma = || text.get(..span.start).is_some_and(|before| before.trim_end().ends_with(','));
        let is_operator = role == Role::Words
            && matches!(token, "OR" | "AND" | "NOT")
            && !(is_last && (parts.is_empty() || follows_comma()));
        let has_parts = !parts.is_empty();
        match parts.last_mut() {
            _ if is_operator => {
                (branch, after_not) = (branch + usize::from(token == "OR" && has_parts), token == "NOT")
            }
            Some(run) if in_run && role == Role::Words => run.span.end = span.end,
            _ => parts.push(Part { role, span, branch, words: Vec::new() }),
        }
        in_run = role == Role::Words && !is_operator;
    }
    for part in &mut parts {
        part.words = topics::query_words(text.get(part.span.clone()).unwrap_or_default());
    }
    parts.retain(|part| !part.words.is_empty());
    if parts.iter().map(|part| part.words.len()).sum::<usize>() > MAX_WORDS {
        return Err(QueryError::new("q", format!("a search takes at most {MAX_WORDS} words; leave some out")));
    }
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Vec<(Role, &str, usize)> {
        parse(text).unwrap().into_iter().map(|part| (part.role, text.get(part.span).unwrap(), part.branch)).collect()
    }

    #[test]
    fn words_phrases_exclusions_and_branches_are_told_apart() {
        let expected = [
            (Role::Words, "land-cover 2010", 0),
            (Role::ExcludedWord, "draft", 0),
            (Role::Phrase, "tree cover", 1),
            (Role::ExcludedPhrase, "old maps", 1),
            (Role::ExcludedWord, "test", 1),
        ];
        assert_eq!(parts(r#"land-cover 2010 -draft OR „tree cover“ -"old maps" NOT test"#), expected);
        assert_eq!(parts("Portland, OR"), [(Role::Words, "Portland, OR", 0)]);
        for unfinished in ["water OR", "OR water", "water AND", "water NOT"] {
            assert_eq!(parts(unfinished), [(Role::Words, "water", 0)]);
        }
        assert_eq!(parts(r#"a "never closed"#), [(Role::Words, "a", 0), (Role::Phrase, "never closed", 0)]);
    }

    #[test]
    fn any_text_parses_into_parts_that_follow_each_other() {
        let pieces = ["\"", "“", "-", " ", "OR", "NOT", "AND", "*", "wald", "土地", "é", "\u{a0}", "\0"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let parts = parse(&text).unwrap();
            assert!(parts.iter().all(|part| text.get(part.span.clone()).is_some()), "{text:?}");
            assert!(parts.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start), "{text:?}");
        }
    }
}
