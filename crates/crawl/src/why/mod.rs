//! What became of an address or a host, and why.

mod account;
mod host;
mod wording;

pub use account::{Account, Candidate, Step};
pub use host::{HostAccount, HostCause};
use host::{Surroundings, survey_host};
use ogc::{Endpoint, Kind};
use secrets::Shown;
use serde::Serialize;
use store::{Db, Harvest, Task, Trace};
use url::Url;
pub use wording::{Fact, unread_facts};

use crate::{CauseCount, Seed, Troubles, address, parse_typed, traps};

/// A script that fails does so for every page of its site.
const PAGES_OF_A_FILE: usize = 3;

/// What a person asks about.
#[derive(Clone, Debug)]
pub enum Subject {
    Address(Url),
    Host(String),
}

impl std::str::FromStr for Subject {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let subject = match text.contains(['/', '?']) {
            true => parse_typed(text).map(Self::Address),
            false => {
                Url::parse(&format!("http://{text}")).ok().and_then(|url| Some(Self::Host(url.host_str()?.into())))
            }
        };
        subject.ok_or_else(|| "it is no address or host; write it as https://example.org/maps or example.org".into())
    }
}

#[derive(Serialize)]
pub struct Explanation {
    pub asked: Shown,
    /// Whether the crawl has met the very address or host.
    pub seen: bool,
    /// One sentence on what is not told by `addresses`.
    pub summary: Option<String>,
    /// One for each thing that the address was taken for; for a script, the pages that wanted it.
    pub addresses: Vec<Account>,
    /// For an address that was never seen.
    pub nearest: Option<Account>,
    /// For a host, and around an address that was never seen.
    pub host: Option<HostAccount>,
    /// For an address that was never seen: what the whole crawl could not read, any of which may name it.
    pub unread: Vec<CauseCount>,
}

pub fn explain(db: &Db, subject: &Subject) -> store::Result<Explanation> {
    match subject {
        Subject::Address(url) => explain_address(db, url),
        Subject::Host(name) => explain_host(db, name),
    }
}

impl Explanation {
    fn of(asked: Shown) -> Self {
        Self { asked, seen: true, summary: None, addresses: Vec::new(), nearest: None, host: None, unread: Vec::new() }
    }

    fn with(self, db: &Db, traces: impl IntoIterator<Item = Trace>) -> store::Result<Self> {
        let addresses = traces.into_iter().map(|trace| Account::of(db, trace)).collect::<store::Result<_>>()?;
        Ok(Self { addresses, ..self })
    }
}

fn explain_host(db: &Db, name: &str) -> store::Result<Explanation> {
    let explanation = Explanation::of(Shown::of(name));
    let known = known_host_near(db, name)?;
    let Some(Surroundings { account, first, .. }) = known.map(|host| survey_host(db, &host, None)).transpose()? else {
        let summary = Some("The crawl has met no address on this host or in its domain.".into());
        return Ok(Explanation { seen: false, summary, ..explanation });
    };
    let seen = account.name == name;
    let summary =
        (!seen).then(|| format!("The crawl has met no address on this host. The nearest is {}.", account.name));
    Explanation { seen, summary, host: Some(account), ..explanation }.with(db, first)
}

fn explain_address(db: &Db, url: &Url) -> store::Result<Explanation> {
    let shown = Shown::of(url);
    let explanation = Explanation::of(shown.clone());
    let traces = traces_at(db, url)?;
    if !traces.is_empty() {
        return explanation.with(db, traces);
    }
    let wanting = db.noted_at(&shown, PAGES_OF_A_FILE)?;
    if !wanting.is_empty() {
        let pages = wanting.into_iter().filter_map(|id| db.trace(id).transpose()).collect::<store::Result<Vec<_>>>()?;
        let summary = Some("It is a script or config that was not read. These pages wanted it.".into());
        return Explanation { summary, ..explanation }.with(db, pages);
    }
    let Some(host) = known_host_near(db, url.host_str().unwrap_or_default())? else {
        let summary =
            Some("The crawl has not met it, nor any address in its domain. Give it to `deepsonde crawl`.".into());
        return Ok(Explanation { seen: false, summary, unread: unread(db)?, ..explanation });
    };
    let Surroundings { account, nearest, reader, .. } = survey_host(db, &host, Some(&shown))?;
    match (nearest, reader) {
        // It was given without the token that it has in the frontier.
        (Some(same), _) if Shown::of(&same.address.url) == shown => explanation.with(db, [same]),
        (_, Some(page)) => {
            let summary = Some("It is a script or config that was read, for this page among others.".into());
            Explanation { summary, ..explanation }.with(db, [page])
        }
        (nearest, None) => Ok(Explanation {
            seen: false,
            summary: Some(why_unseen(db, url)?),
            nearest: nearest.map(|trace| Account::of(db, trace)).transpose()?,
            host: Some(account),
            unread: unread(db)?,
            ..explanation
        }),
    }
}

/// The address as a page, a catalogue and a service of any kind; failing those, as the check of a service that was
/// added by hand.
fn traces_at(db: &Db, url: &Url) -> store::Result<Vec<Trace>> {
    let endpoints: Vec<Endpoint> = Kind::ALL.into_iter().filter_map(|kind| Endpoint::new(kind, url)).collect();
    // Any address lies in some service of each kind, so it must name the service or be that service's own.
    let named = address::service_named_by(url);
    let is_meant =
        |endpoint: &&Endpoint| endpoint.url == *url || named.as_ref().is_some_and(|it| it.url == endpoint.url);
    let mut ids: Vec<i64> = Seed::of(url).iter().map(Seed::id).collect();
    ids.extend(Harvest::ALL.map(|harvest| harvest.task().id(url)));
    let mut checks = Vec::new();
    for endpoint in endpoints.iter().filter(is_meant) {
        let kind = endpoint.kind;
        ids.extend([Task::Service(kind), Task::Sibling { kind, steps: 0 }].map(|task| task.id(&endpoint.url)));
        checks.extend(db.service_at(endpoint)?.map(|service| Task::Check { service }.id(url)));
    }
    let found = |mut ids: Vec<i64>| {
        let mut met = std::collections::HashSet::new();
        ids.retain(|id| met.insert(*id));
        ids.into_iter().filter_map(|id| db.trace(id).transpose()).collect::<store::Result<Vec<Trace>>>()
    };
    let traces = found(ids)?;
    if traces.is_empty() { found(checks) } else { Ok(traces) }
}

fn unread(db: &Db) -> store::Result<Vec<CauseCount>> {
    let Troubles { errors, warnings, .. } = Troubles::since(db, 0)?;
    Ok(errors.into_iter().chain(warnings).collect())
}

fn known_host_near(db: &Db, name: &str) -> store::Result<Option<store::Host>> {
    match (db.host(name)?, psl::domain_str(name)) {
        (None, Some(domain)) if name.parse::<std::net::IpAddr>().is_err() => db.busiest_host_in(domain),
        (own, _) => Ok(own),
    }
}

/// Links that these rules drop are not stored.
fn why_unseen(db: &Db, url: &Url) -> store::Result<String> {
    Ok(if url.as_str().len() > address::MAX_LENGTH {
        format!("Links of more than {} bytes are not followed.", address::MAX_LENGTH)
    } else if url.path() == "/robots.txt" {
        "A robots.txt is read before the other addresses of its site, and has no outcome of its own.".into()
    } else if !address::may_be_page(url) {
        "No page has wanted it as a script, and links to such files, or with a path that repeats itself, are not followed."
            .into()
    } else if traps::is_exhausted(db, url)? {
        format!("It lies in a trap: {}, so no more are followed.", traps::REASON)
    } else if db.site_named(url.host_str().unwrap_or_default())?.is_some() {
        "The search for services has not met it. `deepsonde sites show` lists the pages that its site's survey has read.".into()
    } else {
        "The crawl has not met it: nothing that was read links to it or names it.".into()
    })
}
