//! Sites. Every change goes through [`Db::save_sites`], which keeps all that derives from them in step.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::international::{PUNYCODE, unicode_name};
use super::postings::{Key, MAX_SITES, PAGE_SLOTS, Refiling};
use super::{SurveyKind, Words};
use crate::sql::{Row, json, name_of, values};
use crate::{Db, Error, Result, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Not surveyed yet.
    New,
    /// Its categories come from the profiles, and nobody has reviewed them.
    Classified,
    Approved,
    /// No survey has found a page with text.
    Unreachable,
    Deleted,
    /// Known only from lists that no longer hold it. It is neither shown nor surveyed.
    Unlisted,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::New, Self::Classified, Self::Approved, Self::Unreachable, Self::Deleted, Self::Unlisted];

    /// Its key in [`Db::tallies`].
    pub fn tally(self) -> i64 {
        -1 - self as i64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    List,
    Editor,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub id: i64,
    pub host: String,
    /// Where a survey starts.
    pub address: String,
    pub annotation: String,
    pub status: Status,
    /// What its [claims](super::Claim) come to, in rising order.
    pub categories: Vec<i64>,
    /// `None` leaves the categories to the profiles.
    pub decided_by: Option<Decider>,
    pub confidence: Option<f64>,
    pub rating: i64,
    pub pages: u32,
    /// Why the last survey brought nothing.
    pub problem: Option<String>,
    pub teaches: Option<Vec<i64>>,
    /// Of the rules that classified it: -1 while its pages wait for that, and `None` without pages.
    pub edition: Option<i64>,
    pub next_survey: Option<SurveyKind>,
    pub due_at: Option<i64>,
    pub created_at: i64,
    pub changed_at: i64,
    pub surveyed_at: i64,
    pub reported_at: i64,
}

impl Site {
    pub fn new(id: i64, host: &str, now: i64) -> Self {
        Self {
            id,
            host: host.into(),
            address: format!("https://{host}/"),
            annotation: String::new(),
            status: Status::New,
            categories: Vec::new(),
            decided_by: None,
            confidence: None,
            rating: 0,
            pages: 0,
            problem: None,
            teaches: None,
            edition: None,
            next_survey: Some(SurveyKind::First),
            due_at: None,
            created_at: now,
            changed_at: now,
            surveyed_at: 0,
            reported_at: 0,
        }
    }

    /// What filters are told: `None` while the site is to count as unknown.
    pub fn verdict(&self) -> Option<&[i64]> {
        matches!(self.status, Status::Classified | Status::Approved).then_some(&self.categories)
    }

    /// Makes an unlisted site a new one, which waits for its first survey.
    pub fn revive(&mut self) {
        if self.status == Status::Unlisted {
            (self.status, self.next_survey, self.due_at) = (Status::New, Some(SurveyKind::First), None);
        }
    }

    pub(super) fn words_of_name(host: &str) -> BTreeSet<Key> {
        Words::of(host.rsplit_once('.').map_or(host, |(name, _)| name), Some("en")).0
    }

    fn keys(&self) -> BTreeSet<Key> {
        let mut keys = Self::words_of_name(&self.host);
        if self.host.contains(PUNYCODE) {
            keys.extend(Self::words_of_name(&unicode_name(&self.host)));
        }
        if !self.annotation.is_empty() {
            keys.extend(Words::of(&self.annotation, None).0);
        }
        keys.extend(self.categories.iter().copied().map(Key::site_category));
        keys
    }

    fn tallies(&self) -> impl Iterator<Item = i64> {
        self.verdict().unwrap_or_default().iter().copied().chain([self.status.tally()])
    }

    pub(super) fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            host: row.get("host")?,
            address: row.get("address")?,
            annotation: row.get("annotation")?,
            status: row.named("status")?,
            categories: row.json("categories")?,
            decided_by: row.named("decided_by")?,
            confidence: row.get("confidence")?,
            rating: row.get("rating")?,
            pages: row.get("pages")?,
            problem: row.get("problem")?,
            teaches: row.json("teaches")?,
            edition: row.get("edition")?,
            next_survey: row.named("next_survey")?,
            due_at: row.get("due_at")?,
            created_at: row.get("created_at")?,
            changed_at: row.get("changed_at")?,
            surveyed_at: row.get("surveyed_at")?,
            reported_at: row.get("reported_at")?,
        })
    }
}

impl Db {
    pub fn site(&self, id: i64) -> Result<Option<Site>> {
        self.first("SELECT * FROM sites WHERE id = $1", &values![id], Site::read)
    }

    pub fn site_named(&self, host: &str) -> Result<Option<Site>> {
        self.first("SELECT * FROM sites WHERE host = $1", &values![host], Site::read)
    }

    /// In no order. `hosts` must be distinct.
    pub fn sites_named<'a>(&self, hosts: impl IntoIterator<Item = &'a str>) -> Result<Vec<Site>> {
        let rows = hosts.into_iter().map(|host| values![host]);
        self.in_bulk("SELECT * FROM sites WHERE host IN ({rows})", rows)?.iter_mut().map(Site::read).collect()
    }

    /// In no order. `ids` must be distinct.
    pub fn sites_with_ids(&self, ids: &[i64]) -> Result<Vec<Site>> {
        self.for_ids("SELECT * FROM sites WHERE id IN {ids}", ids)?.iter_mut().map(Site::read).collect()
    }

    /// The id for the next new site; further ones count on from it.
    pub fn next_site_id(&self) -> Result<i64> {
        self.next_id("sites")
    }

    pub fn save_site(&self, before: Option<&Site>, after: &Site) -> Result<()> {
        self.save_sites(&[(before.cloned(), after.clone())])
    }

    /// Takes distinct sites, each as this transaction read it and as it is to be. New ones come in the order of
    /// their ids, which count on from [`Db::next_site_id`].
    pub fn save_sites(&self, changes: &[(Option<Site>, Site)]) -> Result<()> {
        let mut refiling = Refiling::default();
        let mut tallies = BTreeMap::<i64, i64>::new();
        let mut replaced = Vec::new();
        let mut announced = Vec::new();
        for (before, after) in changes {
            if after.id > MAX_SITES {
                return Err(Error::Refused(format!("a store holds at most {MAX_SITES} sites; start another")));
            }
            let before = before.as_ref();
            replaced.extend(before.map(|site| site.id));
            refiling.change(after.id * PAGE_SLOTS, &before.map(Site::keys).unwrap_or_default(), &after.keys());
            before.into_iter().flat_map(Site::tallies).for_each(|id| *tallies.entry(id).or_default() -= 1);
            after.tallies().for_each(|id| *tallies.entry(id).or_default() += 1);
            announced.extend((before.and_then(Site::verdict) != after.verdict()).then_some(after.id));
        }
        self.for_ids("DELETE FROM sites WHERE id IN {ids}", &replaced)?;
        let rows = changes.iter().map(|(_, site)| {
            values![
                site.id,
                &site.host,
                &site.address,
                &site.annotation,
                name_of(&site.status),
                json(&site.categories),
                name_of(&site.decided_by),
                site.confidence,
                site.rating,
                site.pages,
                site.problem.as_ref(),
                json(&site.teaches),
                site.edition,
                name_of(&site.next_survey),
                site.due_at,
                site.created_at,
                site.changed_at,
                site.surveyed_at,
                site.reported_at,
            ]
        });
        self.in_bulk("INSERT INTO sites VALUES {rows}", rows)?;
        let new = changes.iter().filter(|(before, _)| before.is_none()).map(|(_, site)| site);
        self.append_hosts(&new.collect::<Vec<_>>())?;
        refiling.write(self)?;
        let sql =
            "INSERT INTO tallies VALUES {rows} ON CONFLICT (id) DO UPDATE SET sites = tallies.sites + excluded.sites";
        self.in_bulk(sql, tallies.into_iter().filter(|(_, by)| *by != 0).map(|(id, by)| values![id, by]))?;
        let lost = changes.iter().filter_map(|(before, _)| Some((before.as_ref()?.verdict()?, -1)));
        self.change_overlaps(lost.chain(changes.iter().filter_map(|(_, after)| Some((after.verdict()?, 1)))))?;
        self.announce(Topic::Site, &announced)
    }

    /// The host and the [verdict](Site::verdict) of each of these sites, in no order.
    pub fn verdicts(&self, ids: &[i64]) -> Result<Vec<(String, Option<Vec<i64>>)>> {
        let sql = "SELECT host, CASE WHEN status IN ('classified', 'approved') THEN categories END AS verdict
                   FROM sites WHERE id IN {ids}";
        self.for_ids(sql, ids)?.iter_mut().map(|row| Ok((row.get("host")?, row.json("verdict")?))).collect()
    }

    /// The ids of those of these distinct hosts that are sites, in no order.
    pub fn site_ids(&self, hosts: &[&str]) -> Result<Vec<i64>> {
        let rows = hosts.iter().map(|host| values![*host]);
        self.in_bulk("SELECT id FROM sites WHERE host IN ({rows})", rows)?.iter_mut().map(Row::only).collect()
    }

    /// The hosts that filters know under this category.
    pub fn hosts_in(&self, category: i64) -> Result<Vec<String>> {
        self.list(&members_of(category, "s.host", ""), &[], Row::only)
    }

    /// The addresses of their pages.
    pub fn page_addresses_in(&self, category: i64) -> Result<Vec<String>> {
        self.list(&members_of(category, "p.address", "JOIN pages p ON p.site = s.id"), &[], Row::only)
    }

    /// Sites with pages that older rules classified, or none yet; the latter first.
    pub fn sites_behind(&self, edition: i64, limit: usize) -> Result<Vec<Site>> {
        let sql = "SELECT * FROM sites WHERE edition < $1 ORDER BY edition LIMIT $2";
        self.list(sql, &values![edition, limit], Site::read)
    }

    /// The sites with pages that were surveyed last.
    pub fn surveyed_sites(&self, limit: usize) -> Result<Vec<Site>> {
        let sql = "SELECT * FROM sites WHERE edition >= -1 AND status <> 'deleted'
                   ORDER BY surveyed_at DESC LIMIT $1";
        self.list(sql, &values![limit], Site::read)
    }
}

fn members_of(category: i64, column: &str, join: &str) -> String {
    format!(
        "SELECT {column} FROM ({}) AS found CROSS JOIN sites s {join}
         WHERE s.id = found.page / {PAGE_SLOTS} AND s.status <> 'deleted'",
        Key::site_category(category).pages()
    )
}
