//! What a list must say so that its filter decides as the helper does, and where it cannot.
//!
//! An entry that a broader one covers is left out, since it stops Squid and silently unblocks sites in the others.

use std::io::{self, Write};
use std::sync::LazyLock;

use foldhash::HashSet;

use super::Rules;
use super::format::{Format, Rule};
use crate::policy::{Allowance, names_from};
use crate::{Error, Result, host};

const NAMES_IN_A_NOTE: usize = 10;
const ENTRIES_PER_CHUNK: usize = 2000;

/// Unrelated sites lie below these, as the tenants of `s3.amazonaws.com` lie below `amazonaws.com`.
static SHARED_NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("../../data/above-public-suffixes.txt").lines().filter(|line| !line.starts_with('#')).collect()
});

/// A list that is ready to write.
pub struct List {
    format: Format,
    pub(super) entries: Vec<(String, Rule)>,
    pub(super) notes: Vec<String>,
}

/// Whether a site of this name has subdomains.
fn is_domain(name: &str) -> bool {
    name.contains('.') && host::address(name).is_none()
}

fn lies_below(name: &str, domains: &HashSet<&str>) -> bool {
    names_from(name).skip(1).any(|above| domains.contains(above))
}

fn lies_within(name: &str, domains: &HashSet<&str>) -> bool {
    !domains.is_empty() && names_from(name).any(|own| domains.contains(own))
}

fn allowed_hosts(rules: &Rules) -> HashSet<&str> {
    rules.allowed.iter().filter(|entry| entry.path.is_empty()).map(|entry| entry.host.as_str()).collect()
}

/// The entries that no other one covers.
fn without_covered(mut entries: Vec<(String, Rule)>) -> Vec<(String, Rule)> {
    let domains = domains_of(&entries);
    let mut is_covered = entries.iter().map(|(name, _)| lies_below(name, &domains)).collect::<Vec<_>>().into_iter();
    drop(domains);
    entries.retain(|_| is_covered.next() == Some(false));
    entries
}

fn domains_of(entries: &[(String, Rule)]) -> HashSet<&str> {
    entries.iter().filter(|(_, rule)| *rule != Rule::Name).map(|(name, _)| name.as_str()).collect()
}

impl List {
    pub(super) fn of_blocked(format: Format, mut hosts: Vec<String>, rules: &Rules) -> Self {
        let mut list = Self { format, entries: Vec::new(), notes: rules.notes.clone() };
        hosts.retain(|name| format.can_hold(name));
        list.add_hosts(hosts, rules);
        list.add_suffixes(rules);
        list.entries.sort_unstable();
        list.entries.dedup_by(|later, earlier| later.0 == earlier.0);
        list.note_allow_entries(rules);
        let allowed = allowed_hosts(rules);
        list.entries.retain(|(name, _)| !lies_within(name, &allowed));
        if format.has_wildcards() {
            list.entries = without_covered(list.entries);
        }
        list.add_exceptions(&allowed);
        list
    }

    pub(super) fn of_allowed(format: Format, rules: &Rules) -> Result<Self> {
        if matches!(format, Format::Rpz | Format::Dnsmasq | Format::Hosts) {
            return Err(Error::Invalid(
                "this format needs no list of allowed names, as its list of blocked ones respects them; use that"
                    .into(),
            ));
        }
        let hosts = allowed_hosts(rules).into_iter().filter(|name| format.can_hold(name));
        let entry = |name: &str| (name.to_owned(), if is_domain(name) { Rule::Exception } else { Rule::Name });
        let mut list = Self { format, entries: without_covered(hosts.map(entry).collect()), notes: Vec::new() };
        list.entries.sort_unstable();
        list.note_paths_and_ends(rules.allowed.iter().collect());
        Ok(list)
    }

    fn add_hosts(&mut self, hosts: Vec<String>, rules: &Rules) {
        let suffixes = rules.suffixes.iter().map(String::as_str).collect();
        let mut shared = Vec::new();
        self.entries.reserve(hosts.len());
        for name in hosts {
            let is_shared = SHARED_NAMES.contains(name.as_str()) && !lies_within(&name, &suffixes);
            let is_single = self.format == Format::Hosts || is_shared && self.format.has_single_names();
            if is_single && is_domain(&name) && !name.starts_with("www.") {
                self.entries
                    .push((format!("www.{name}"), if self.format.has_wildcards() { Rule::Domain } else { Rule::Name }));
            }
            shared.extend((is_shared && self.format != Format::Hosts).then(|| name.clone()));
            let rule = if is_single || !is_domain(&name) { Rule::Name } else { Rule::Domain };
            self.entries.push((name, rule));
        }
        let consequence = match self.format.has_single_names() {
            true => "so only the name and its www are listed; to block them all, make it a suffix of a policy",
            false => "and a filter that takes subdomains along blocks them all; allow the name if you do not mean that",
        };
        let allowed = allowed_hosts(rules);
        shared.retain(|name| !lies_within(name, &allowed));
        self.note(shared, |names| format!("Many unrelated sites lie below {names}, {consequence}."));
    }

    fn add_suffixes(&mut self, rules: &Rules) {
        if self.format.has_wildcards() {
            return self.entries.extend(rules.suffixes.iter().map(|suffix| (suffix.clone(), Rule::Domain)));
        }
        self.note(rules.suffixes.clone(), |names| {
            format!("This format cannot block a suffix, so it leaves out {names}; adblock, dnsmasq and rpz can.")
        });
    }

    /// Of the allow entries that concern this list.
    fn note_allow_entries(&mut self, rules: &Rules) {
        let is_listed = |name: &str| self.entries.binary_search_by(|(own, _)| own.as_str().cmp(name)).is_ok();
        let timed: HashSet<&str> =
            rules.allowed.iter().filter(|it| it.until.is_some()).map(|it| it.host.as_str()).collect();
        let names = self.entries.iter().filter(|_| !timed.is_empty()).flat_map(|(name, _)| names_from(name));
        let above_listed: HashSet<&str> = names.filter_map(|name| timed.get(name).copied()).collect();
        let matters = |it: &&Allowance| names_from(&it.host).any(is_listed) || above_listed.contains(it.host.as_str());
        let concerned = rules.allowed.iter().filter(matters).collect();
        self.note_paths_and_ends(concerned);
    }

    fn note_paths_and_ends(&mut self, entries: Vec<&Allowance>) {
        let (hosts, mut paths): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.path.is_empty());
        paths.retain(|path| !hosts.iter().any(|whole| whole.covers(&path.host, "")));
        self.note(paths.iter().map(|entry| format!("{}{}", entry.host, entry.path)).collect(), |names| {
            format!("A list cannot allow a path, so it cannot allow {names}; only the Squid helper can.")
        });
        if let Some((end, host)) = hosts.iter().filter_map(|entry| Some((entry.until?, &entry.host))).min() {
            let end = store::date_time(end);
            self.notes.push(format!("The allow entry for {host} ends at {end}; the list must be renewed then."));
        }
    }

    fn add_exceptions(&mut self, allowed: &HashSet<&str>) {
        let is_domain_entry = |name: &&str| {
            let at = self.entries.binary_search_by(|(own, _)| own.as_str().cmp(name));
            at.is_ok_and(|at| self.entries[at].1 == Rule::Domain)
        };
        let mut exceptions = Vec::new();
        let mut between = Vec::new();
        for name in allowed.iter().filter(|name| is_domain(name) && !lies_below(name, allowed)) {
            let Some(blocked) = names_from(name).skip(1).find(is_domain_entry) else { continue };
            exceptions.push((*name).to_owned());
            between.extend(names_from(name).skip(1).take_while(|above| *above != blocked).map(String::from));
        }
        if !self.format.has_exceptions() {
            return self.note(exceptions, |names| {
                format!(
                    "This format cannot except {names} from the blocked name above; give the filter the list of \
                     allowed names too (--allowed, or allowed=true in an address)."
                )
            });
        }
        if self.format == Format::Adblock {
            self.note(exceptions.clone(), |names| {
                format!(
                    "Pi-hole skips the exception for {names} in a block list; give it the list of allowed names as \
                     an allow list (--allowed, or allowed=true in an address)."
                )
            });
        }
        self.entries.extend(exceptions.into_iter().map(|name| (name, Rule::Exception)));
        if self.format == Format::Rpz {
            // In a zone, a wildcard does not reach the names between itself and an entry further down.
            self.entries.extend(between.into_iter().map(|name| (name, Rule::Domain)));
        }
        self.entries.sort();
        self.entries.dedup();
    }

    fn note(&mut self, mut names: Vec<String>, sentence: impl Fn(&str) -> String) {
        names.sort();
        names.dedup();
        let more = names.len().saturating_sub(NAMES_IN_A_NOTE);
        names.truncate(NAMES_IN_A_NOTE);
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        self.notes.extend((!names.is_empty()).then(|| sentence(&(names.join(", ") + &rest))));
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    /// What the list cannot say, in sentences.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.format.write_head(out)?;
        self.entries.iter().try_for_each(|(name, rule)| self.format.write_entry(name, *rule, out))
    }

    /// The text in pieces, with the notes as comments at its start, since nobody sees them otherwise.
    pub fn into_chunks(self) -> impl Iterator<Item = io::Result<Vec<u8>>> + Send {
        let Self { format, entries, notes } = self;
        let comments = notes.iter().filter_map(|note| Some(format!("{} {note}\n", format.comment()?)));
        let mut head = comments.collect::<String>().into_bytes();
        let mut entries = entries.into_iter();
        let body = std::iter::from_fn(move || {
            let mut chunk = Vec::new();
            let mut next = entries.by_ref().take(ENTRIES_PER_CHUNK);
            let written = next.try_for_each(|(name, rule)| format.write_entry(&name, rule, &mut chunk));
            (!chunk.is_empty()).then(|| written.map(|()| chunk))
        });
        std::iter::once(format.write_head(&mut head).map(|()| head)).chain(body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a filter reads a list: the nearest entry decides.
    fn blocks(list: &List, name: &str) -> bool {
        let rule = |own: &str| list.entries.iter().find(|it| it.0 == own && (it.1 != Rule::Name || own == name));
        names_from(name).find_map(rule).is_some_and(|(_, rule)| *rule != Rule::Exception)
    }

    #[test]
    fn a_list_blocks_what_is_listed_and_not_allowed_or_says_why_not() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut names = |count: usize| -> Vec<String> {
            let mut name =
                || (0..random.usize(1..4)).map(|_| ["a.", "b."][random.usize(..2)]).collect::<String>() + "test";
            (0..count).map(|_| name()).collect()
        };
        for _ in 0..2000 {
            let (hosts, suffixes, open) = (names(3), names(1), names(2));
            let entry =
                |host: &String| Allowance { policy: None, host: host.clone(), path: String::new(), until: None };
            let rules =
                Rules { suffixes: suffixes.clone(), allowed: open.iter().map(entry).collect(), ..Rules::default() };
            for format in [Format::Squid, Format::Rpz, Format::Dnsmasq, Format::Adblock, Format::Ut1] {
                let list = List::of_blocked(format, hosts.clone(), &rules);
                for name in names(4) {
                    let is_in =
                        |domains: &[String]| domains.iter().any(|domain| crate::policy::is_within(&name, domain));
                    let is_due = (is_in(&hosts) || is_in(&suffixes)) && !is_in(&open);
                    let is_excused = !is_due && !format.has_exceptions() && !list.notes.is_empty();
                    assert!(blocks(&list, &name) == is_due || is_excused, "{format:?} {name} {hosts:?} {open:?}");
                }
            }
        }
    }
}
