//! One pass over a host's addresses: how they stand, and which of them is most like a given one.

use std::collections::BTreeMap;

use outcome::Cause;
use secrets::Shown;
use serde::Serialize;
use store::{Db, Host, Standing, Trace};

use super::account::reason;

const EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct HostAccount {
    pub name: String,
    pub pages: u32,
    /// The number of its addresses by outcome.
    pub outcomes: BTreeMap<Standing, usize>,
    /// Why addresses were not read.
    pub causes: Vec<HostCause>,
}

#[derive(Serialize)]
pub struct HostCause {
    pub outcome: Standing,
    pub cause: Option<Cause>,
    pub addresses: usize,
    pub examples: Vec<Shown>,
    /// Of the first example.
    pub reason: Option<String>,
}

pub(super) struct Surroundings {
    pub account: HostAccount,
    /// Where the crawl came to the host.
    pub first: Option<Trace>,
    pub nearest: Option<Trace>,
    /// A page that has read the address as a script.
    pub reader: Option<Trace>,
}

struct Group {
    count: usize,
    examples: Vec<Trace>,
}

pub(super) fn survey_host(db: &Db, host: &Host, sought: Option<&Shown>) -> store::Result<Surroundings> {
    let mut outcomes = BTreeMap::new();
    let mut groups = BTreeMap::<(Standing, Option<Cause>), Group>::new();
    let mut first: Option<Trace> = None;
    let mut nearest: Option<(Likeness, Trace)> = None;
    let mut reader = None;
    db.traces_on(&host.name, |trace| {
        *outcomes.entry(trace.standing).or_default() += 1;
        if !matches!(trace.standing, Standing::Read | Standing::Queued | Standing::Reserved) {
            let group = groups.entry((trace.standing, trace.cause)).or_insert(Group { count: 0, examples: Vec::new() });
            group.count += 1;
            group.examples.extend((group.examples.len() < EXAMPLES).then(|| trace.clone()));
        }
        let remoteness = |trace: &Trace| (trace.address.depth, trace.address.hops, trace.address.url.len());
        if first.as_ref().is_none_or(|first| remoteness(&trace) < remoteness(first)) {
            first = Some(trace.clone());
        }
        let Some(sought) = sought else { return };
        if reader.is_none() && trace.files.contains(sought) {
            reader = Some(trace.clone());
        }
        let likeness = Likeness::of(&Shown::of(&trace.address.url), sought);
        if nearest.as_ref().is_none_or(|(best, _)| likeness > *best) {
            nearest = Some((likeness, trace));
        }
    })?;
    let mut causes = Vec::new();
    for ((outcome, cause), Group { count, examples }) in groups {
        let reason = examples.first().map_or(Ok(None), |example| reason(db, example))?;
        let examples = examples.into_iter().map(|example| example.address.url.into()).collect();
        causes.push(HostCause { outcome, cause, addresses: count, examples, reason });
    }
    let account = HostAccount { name: host.name.clone(), pages: host.given.pages, outcomes, causes };
    Ok(Surroundings { account, first, nearest: nearest.map(|(_, trace)| trace), reader })
}

/// The longer the common start of two addresses, whatever their schemes, and then the less that follows it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    common: usize,
    rest: std::cmp::Reverse<usize>,
}

impl Likeness {
    fn of(known: &str, sought: &str) -> Self {
        let [known, sought] = [known, sought].map(|url| url.split_once("://").map_or(url, |(_, rest)| rest));
        let common = known.bytes().zip(sought.bytes()).take_while(|(a, b)| a == b).count();
        Self { common, rest: std::cmp::Reverse(known.len() - common) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_of_an_address_is_nearer_than_its_neighbours_and_the_home_page() {
        let to = |known| Likeness::of(known, "https://example.org/maps/flood");
        assert!(to("http://example.org/maps/") > to("https://example.org/maps/soil"));
        assert!(to("https://example.org/maps/soil") > to("https://example.org/"));
    }
}
