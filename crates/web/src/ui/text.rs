//! Numbers, times and messages as people read them.

use maud::{Markup, html};

/// `1,234,567`
pub fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 layer`, `1,200 layers`
pub fn counted(number: impl ToString, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A message, which starts in lower case and has no full stop, as a sentence. A name or address at its start stays as it is.
pub fn sentence(message: &str) -> String {
    let first = message.split(' ').next().unwrap_or_default().trim_end_matches([',', ';', '.', '?', '!']);
    let is_word = first.chars().all(|letter| letter.is_lowercase() || letter == '\'');
    let start = if is_word { capitalised(message) } else { message.into() };
    start + if message.ends_with(['.', '?', '!']) { "" } else { "." }
}

pub fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", text.split_at(end).0.trim_end()),
        None => text.into(),
    }
}

/// A time in RFC 3339, to the minute. `parts.js` turns it into the reader's own zone.
pub fn time(moment: &str) -> Markup {
    html! { time datetime=(moment) { (moment.get(..16).unwrap_or(moment).replace('T', " ")) " UTC" } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_messages_read_as_people_write_them() {
        assert_eq!([counted(1, "layer"), counted(1_234_567, "layer")], ["1 layer", "1,234,567 layers"]);
        assert_eq!([sentence("échec"), sentence("why?")], ["Échec.", "Why?"]);
        assert_eq!(
            [sentence("co.uk is shared"), sentence("https://a.example/ fails")],
            ["co.uk is shared.", "https://a.example/ fails."]
        );
        assert_eq!([shortened("Größe der Stadt", 6), shortened("Größe", 5)], ["Größe…", "Größe"]);
    }
}
