//! Knowing a notice of maintenance that comes with the status of success.

use crate::{Cause, Failure};

const PHRASES: &str = include_str!("notices.txt");
/// A real page that only mentions maintenance has more to say.
const MAX_NOTICE_BYTES: usize = 1000;

pub fn of_maintenance(title: &str, text: &str) -> Option<Failure> {
    if title.len() + text.len() > MAX_NOTICE_BYTES {
        return None;
    }
    let said = format!("{title} {text}").to_lowercase();
    let phrase = PHRASES.lines().find(|phrase| !phrase.starts_with('#') && said.contains(phrase))?;
    Some(Failure::new(Cause::Maintenance, format!("the server shows only a notice that says \"{phrase}\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_notice_is_known_and_a_page_about_maintenance_is_none() {
        assert!(of_maintenance("", "Down for maintenance. We will be back soon.").is_some());
        assert!(of_maintenance("Wartungsarbeiten", "Bitte später wiederkommen.").is_some());
        assert!(of_maintenance("Road maintenance", "Report a pothole.").is_none());
        assert!(of_maintenance("News", &"The bridge is under maintenance. ".repeat(40)).is_none());
    }
}
