//! What the model gets to read.

use xxhash_rust::xxh3::xxh3_64;

/// More would be cut off by the model's limits anyway.
const MAX_BYTES: usize = 300;

/// A title, and the beginning of what more is said.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub(crate) title: String,
    pub(crate) about: String,
}

impl Text {
    /// `None` where neither has a letter.
    pub fn new(title: &str, about: &str) -> Option<Self> {
        let (title, about) = (plain_words(title), plain_words(about));
        match (title.is_empty(), about.is_empty()) {
            (true, true) => None,
            (true, false) => Some(Self { title: about, about: String::new() }),
            (false, _) if title == about => Some(Self { title, about: String::new() }),
            (false, _) => Some(Self { title, about }),
        }
    }

    /// The same for all texts that the model reads alike. It is never zero.
    pub fn key(&self) -> u64 {
        xxh3_64([self.title.as_str(), "\n", &self.about].concat().as_bytes()) | 1
    }
}

/// Words in lower case, with identifiers split and without numbers. The model takes capitalised words for names, and
/// the years of a series would make it read one title many times.
pub(crate) fn plain_words(text: &str) -> String {
    let text = text.get(..text.floor_char_boundary(MAX_BYTES)).unwrap_or_default();
    let mut words = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        if is_in_word(c) || (matches!(c, '\'' | '’') && previous.is_alphabetic()) {
            let starts_word = previous == ' ' || (previous.is_lowercase() && c.is_uppercase());
            if starts_word && !words.is_empty() {
                words.push(' ');
            }
            words.extend(c.to_lowercase());
            previous = c;
        } else {
            previous = ' ';
        }
    }
    words
}

/// Letters, and the marks and joiners that many scripts write between them.
fn is_in_word(c: char) -> bool {
    c.is_alphabetic() || (matches!(c, '\u{300}'..='\u{1fff}' | '\u{200c}' | '\u{200d}') && !c.is_numeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_split_and_numbers_dropped() {
        assert_eq!(plain_words("ns:RoadNoise_2017_L_DEN (1/50 000)"), "ns road noise l den");
        assert_eq!(plain_words("Qualité de l'eau – 'été'"), "qualité de l'eau été'");
        assert_eq!(plain_words("زندان‌ها ۱۴۰۰、夜间灯光"), "زندان‌ها 夜间灯光");
    }

    #[test]
    fn texts_that_read_alike_share_a_key() {
        let key = |title, about| Text::new(title, about).map(|text| text.key());
        assert_eq!(key("Erosion 2012", "erosion"), key("EROSION_2013", ""));
        assert_eq!(key("12", "Erosion"), key("Erosion", ""));
        assert_ne!(key("Erosion", "of soil"), key("Erosion of", "soil"));
        assert_eq!(key("12", "-"), None);
    }

    #[test]
    fn any_text_gives_words_that_stay_as_they_are() {
        let mut random = fastrand::Rng::with_seed(3);
        let letters: Vec<char> = "aZé _-1\n林ßЖж.".chars().collect();
        for _ in 0..500 {
            let text: String = (0..random.usize(..90)).map(|_| letters[random.usize(..letters.len())]).collect();
            let words = plain_words(&text);
            assert_eq!(plain_words(&words), words);
        }
    }
}
