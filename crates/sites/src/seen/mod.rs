//! Versions, by which a change is refused if what its author saw has changed since.
//!
//! A version names its [`Subject`] and holds a digest of it. So nothing is stored for it, no way of changing the subject
//! can forget to raise it, and a change that was taken back refuses nobody.

mod subject;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use store::sites::AuditFilter;
use store::{Db, Proviso, Store};
pub use subject::Subject;

use crate::{Result, Sites, secrets};

const DIGEST_DIGITS: usize = 16;
/// A version stands in headers and on command lines.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'.').remove(b'-');
/// Other kinds of subject may have the same name in the audit log.
const ENTRIES_SEARCHED: usize = 20;

/// A subject as somebody saw it, written like `site:example.org@3f9c0a17d2e4b856`.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    subject: Subject,
    digest: String,
}

impl Seen {
    pub(crate) fn of(db: &Db, subject: Subject) -> store::Result<Self> {
        let digest = secrets::hash(&subject.state(db)?.to_string()).chars().take(DIGEST_DIGITS).collect();
        Ok(Self { subject, digest })
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", utf8_percent_encode(&self.subject.to_string(), ESCAPED), self.digest)
    }
}

impl FromStr for Seen {
    type Err = String;

    /// With or without the quotes of an entity tag, which a compressing proxy may have marked as weak.
    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.trim().trim_start_matches("W/").trim_matches('"');
        let parts = bare.rsplit_once('@').filter(|(_, digest)| digest.len() == DIGEST_DIGITS);
        let (subject, digest) = parts.ok_or("this is no version; `deepsonde version-of` and /api/version give one")?;
        Ok(Self { subject: percent_decode_str(subject).decode_utf8_lossy().parse()?, digest: digest.into() })
    }
}

/// Lets a change through only while its subject is as it was seen.
pub struct Unchanged {
    seen: Seen,
    afterwards: Mutex<Option<Seen>>,
}

impl Unchanged {
    pub fn since(seen: Seen) -> Arc<Self> {
        Arc::new(Self { seen, afterwards: Mutex::default() })
    }

    /// The version that the change has left.
    pub fn afterwards(&self) -> Option<Seen> {
        self.afterwards.lock().clone()
    }
}

impl Proviso for Unchanged {
    fn check(&self, db: &Db) -> store::Result<()> {
        let subject = &self.seen.subject;
        if Seen::of(db, subject.clone())? == self.seen {
            return Ok(());
        }
        let author = last_author(db, subject)?.map(|user| format!(" (the last logged change is by {user})"));
        Err(store::Error::Moved(format!("{} since you saw it{}", subject.has_changed(), author.unwrap_or_default())))
    }

    fn note(&self, db: &Db) -> store::Result<()> {
        *self.afterwards.lock() = Some(Seen::of(db, self.seen.subject.clone())?);
        Ok(())
    }
}

fn last_author(db: &Db, subject: &Subject) -> store::Result<Option<String>> {
    let Some((actions, name)) = subject.in_audit_log() else { return Ok(None) };
    let filter = AuditFilter { subject: Some(name), until: i64::MAX, descending: true, ..AuditFilter::default() };
    let entries = db.audit_entries(&filter, 0, ENTRIES_SEARCHED)?;
    let by_people = entries.into_iter().filter(|entry| entry.user != crate::SYSTEM_USER);
    Ok(by_people.filter(|entry| entry.action.starts_with(actions)).map(|entry| entry.user).next())
}

impl Sites {
    /// Ask for it before reading what is shown, so that a change between the two leads to a refusal.
    pub fn seen(&self, subject: Subject) -> Result<Seen> {
        self.adopt_profiles()?;
        Ok(self.store.snapshot(|db| Seen::of(db, subject.clone()))?)
    }

    /// The same sites through another handle of their store, such as one with a [`Proviso`].
    pub fn through(&self, store: Store) -> Self {
        Self { store, ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_of_any_name_is_plain_ascii_and_reads_back() {
        let seen = Seen { subject: Subject::Category("Jeux: \"é\" @ 100%".into()), digest: "0".repeat(DIGEST_DIGITS) };
        assert!(seen.to_string().chars().all(|it| it.is_ascii_graphic() && it != '"'));
        assert_eq!(format!("W/\"{seen}\"").parse(), Ok(seen));
        assert!(
            ["", "3", "site:a.example", "colour:red@0000000000000000"].iter().all(|it| it.parse::<Seen>().is_err())
        );
    }
}
