//! Making and removing allow entries.

use jiff::civil::{Date, DateTime};
use jiff::{Span, Timestamp, Zoned};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::sites::AllowEntry;
use store::{DAY, Db};

use super::place::Place;
use super::{editing, id_of, unblocking};
use crate::error::at_most;
use crate::{Error, Result, Sites, audit, readable_address};

/// Every filter gets them all, at each change.
const MAX_ENTRIES: usize = 10_000;
/// So long an ended entry is still shown.
const KEPT_AFTER_END: i64 = 30 * DAY;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewAllowEntry {
    /// A site, a subdomain, or an address with a path.
    pub address: String,
    /// Empty for every policy and category.
    pub policy: String,
    /// A last day, a time or a duration; empty for no end.
    pub until: String,
    pub note: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct AllowEntryView {
    pub id: i64,
    pub address: String,
    /// Whether it is for some pages only.
    pub has_path: bool,
    pub policy: Option<String>,
    pub until: Option<String>,
    pub ended: bool,
    pub note: String,
    pub added_by: String,
    pub added: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Allowed {
    #[serde(flatten)]
    pub entry: AllowEntryView,
    /// What it does, in a sentence.
    pub effect: String,
    /// How many requests to unblock it has answered.
    pub answered_requests: usize,
}

fn view(entry: AllowEntry) -> AllowEntryView {
    AllowEntryView {
        id: entry.id,
        address: format!("{}{}", entry.host, entry.path),
        has_path: !entry.path.is_empty(),
        policy: entry.policy,
        until: entry.until.map(store::date_time),
        ended: entry.until.is_some_and(|end| end <= store::now()),
        note: entry.note,
        added_by: entry.added_by,
        added: store::date_time(entry.added_at),
    }
}

fn effect(entry: &AllowEntryView) -> String {
    let whom = entry.policy.as_ref().map_or("for everyone".into(), |policy| format!("in {policy}"));
    let end = entry.until.as_ref().map(|end| format!(" until {end}")).unwrap_or_default();
    let address = readable_address(&entry.address);
    match entry.has_path {
        true => format!(
            "{address} is allowed {whom}{end}, but only where the filter sees paths: not in DNS, nor on HTTPS that it does not decrypt."
        ),
        false => format!("{address} and its subdomains are allowed {whom}{end}."),
    }
}

fn logged(entry: &AllowEntry) -> Value {
    json!({"policy": entry.policy, "until": entry.until.map(store::date_time), "note": entry.note})
}

/// The first moment after a day, or that of a time or of the end of a duration. Without a zone, it is that of `now`.
fn end(text: &str, now: &Zoned) -> Result<Option<i64>> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    }
    let local = |time: DateTime| time.to_zoned(now.time_zone().clone());
    let end = text.parse::<Timestamp>().or_else(|_| {
        let zoned = match text.parse::<Span>() {
            Ok(span) => now.checked_add(span),
            Err(_) if text.contains(':') => local(text.parse()?),
            Err(_) => local(text.parse::<Date>()?.tomorrow()?.into()),
        };
        zoned.map(|end| end.timestamp())
    });
    match end {
        Ok(end) if end > now.timestamp() => Ok(Some(end.as_millisecond())),
        Ok(_) => Err(Error::Invalid(format!("the end {text:?} has passed; give one in the future"))),
        Err(_) => Err(Error::Invalid(format!(
            "{text:?} is no end; write a last day such as 2030-03-31, a time such as \"2030-03-31 15:00\", or 2h or 7d"
        ))),
    }
}

/// The name of the policy as it is stored, and the id of its entry for this place.
fn identify(db: &Db, policy: &str, place: &Place) -> Result<(Option<String>, i64)> {
    let policy = (!policy.trim().is_empty()).then(|| editing::named(db, policy)).transpose()?.map(|it| it.name);
    let id = id_of(&[policy.as_deref().unwrap_or_default(), &place.host, &place.path]);
    Ok((policy, id))
}

fn remove(db: &Db, user: &str, entry: AllowEntry) -> Result<AllowEntryView> {
    db.remove_allow_entries(&[entry.id])?;
    let before = logged(&entry);
    let entry = view(entry);
    audit::record(db, user, "allow.remove", &entry.address, before, ())?;
    Ok(entry)
}

impl Sites {
    /// By host. With a policy's name, those that hold for it.
    pub fn allow_entries(&self, policy: &str) -> Result<Vec<AllowEntryView>> {
        self.read(|db| {
            let mut entries = db.allow_entries()?;
            if !policy.trim().is_empty() {
                let name = editing::named(db, policy)?.name;
                entries.retain(|entry| entry.policy.as_ref().is_none_or(|own| *own == name));
            }
            Ok(entries.into_iter().map(view).collect())
        })
    }

    /// Makes an entry, or replaces the one for the same address and policy.
    pub fn allow(&self, user: &str, new: &NewAllowEntry) -> Result<Allowed> {
        let place = Place::of_typed(&new.address)?;
        let until = end(&new.until, &Zoned::now())?;
        let note = at_most("note", &new.note, 300)?;
        self.write(|db| {
            let (policy, id) = identify(db, &new.policy, &place)?;
            let now = store::now();
            let is_stale = |entry: &AllowEntry| entry.until.is_some_and(|end| end < now - KEPT_AFTER_END);
            let (stale, kept): (Vec<_>, Vec<_>) = db.allow_entries()?.into_iter().partition(is_stale);
            let before = kept.iter().find(|entry| entry.id == id);
            if before.is_none() && kept.len() >= MAX_ENTRIES {
                return Err(Error::Invalid(format!("there can be at most {MAX_ENTRIES} allow entries; remove some")));
            }
            let Place { host, path } = place.clone();
            let entry =
                AllowEntry { id, policy, host, path, until, note: note.clone(), added_by: user.into(), added_at: now };
            audit::record(db, user, "allow.add", &place.to_string(), before.map(logged), logged(&entry))?;
            db.remove_allow_entries(&stale.iter().map(|entry| entry.id).collect::<Vec<_>>())?;
            db.save_allow_entry(&entry)?;
            let answered_requests = unblocking::answer(db, &entry.clone().into())?;
            let entry = view(entry);
            Ok(Allowed { effect: effect(&entry), entry, answered_requests })
        })
    }

    /// Removes the entry for exactly this address and policy.
    pub fn disallow(&self, user: &str, address: &str, policy: &str) -> Result<AllowEntryView> {
        let place = Place::of_typed(address)?;
        self.write(|db| {
            let (policy, id) = identify(db, policy, &place)?;
            let whom = policy.map_or("for everyone".into(), |name| format!("in {name}"));
            let shown = readable_address(&place.to_string());
            let missing = format!("{shown} has no allow entry {whom}; `deepsonde policies allowed` shows them");
            let entry = db.allow_entries_of(&place.host)?.into_iter().find(|entry| entry.id == id);
            remove(db, user, entry.ok_or(Error::NotFound(missing))?)
        })
    }

    pub fn remove_allow_entry(&self, user: &str, id: i64) -> Result<AllowEntryView> {
        self.write(|db| {
            let entry = db.allow_entries()?.into_iter().find(|entry| entry.id == id);
            let missing = || Error::NotFound("there is no such allow entry; someone may have removed it".into());
            remove(db, user, entry.ok_or_else(missing)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_counts_in_full_in_the_local_zone() {
        let now: Zoned = "2030-03-01T12:00+02:00[+02:00]".parse().unwrap();
        let ends = |text| end(text, &now).ok().flatten().map(store::date_time).unwrap_or_default();
        assert_eq!(ends("2030-03-01"), "2030-03-01T22:00:00Z");
        assert_eq!(ends("2030-03-01 15:00"), "2030-03-01T13:00:00Z");
        assert_eq!(ends("2030-03-01T15:00Z"), "2030-03-01T15:00:00Z");
        assert_eq!([ends("2h"), ends("7 days")], ["2030-03-01T12:00:00Z", "2030-03-08T10:00:00Z"]);
        assert!(["2030-02-28", "-1h", "1.3.2030", "soon", "99999y"].iter().all(|text| end(text, &now).is_err()));
    }
}
