//! What each source says of a site.
//!
//! A claim's id is its source, its site and its category in one number. So the claims of a list form one range, in the
//! order of their sites, and need no index of their own.

use serde::{Deserialize, Serialize};

use super::postings::{Key, MAX_SITES, PAGE_SLOTS};
use crate::sql::{Row, values};
use crate::{Db, Result};

/// Above [`MAX_CATEGORIES`](super::MAX_CATEGORIES).
const IDS_PER_SITE: i64 = 4096;
const IDS_PER_SOURCE: i64 = (MAX_SITES + 1) * IDS_PER_SITE;

/// In rising rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    /// A verdict of the profiles that waits for review, and that filters do not get.
    Held,
    Profiles,
    Subscription(i64),
    Import(i64),
    Editor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Claim {
    pub origin: Origin,
    /// Or [`Claim::NONE`].
    pub category: i64,
}

/// One claim of a list, with its site's host.
pub struct Listed {
    pub site: i64,
    pub host: String,
    pub category: i64,
}

impl Origin {
    pub fn list(self) -> Option<i64> {
        match self {
            Self::Subscription(list) | Self::Import(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Held => "held",
            Self::Profiles => "profile",
            Self::Subscription(_) => "subscription",
            Self::Import(_) => "import",
            Self::Editor => "editor",
        }
    }

    fn first_id(self) -> i64 {
        let number = match self {
            Self::Held => 0,
            Self::Profiles => 1,
            Self::Editor => 2,
            Self::Subscription(list) | Self::Import(list) => 2 + list,
        };
        number * IDS_PER_SOURCE
    }

    /// Whether it says anything of the site `s`.
    pub(super) fn condition(self) -> String {
        let first = format!("{} + s.id * {IDS_PER_SITE}", self.first_id());
        format!("EXISTS (SELECT 1 FROM claims WHERE claims.id BETWEEN {first} AND {first} + {})", IDS_PER_SITE - 1)
    }
}

impl Claim {
    /// The category of a claim that the site has none.
    pub const NONE: i64 = 0;

    /// The claims that a site has just these categories.
    pub fn all(origin: Origin, categories: &[i64]) -> impl Iterator<Item = Self> {
        let categories = if categories.is_empty() { &[Self::NONE] } else { categories };
        categories.iter().map(move |&category| Self { origin, category })
    }

    fn id(self, site: i64) -> i64 {
        self.origin.first_id() + site * IDS_PER_SITE + self.category
    }

    fn read(row: &mut Row) -> Result<(i64, Self)> {
        let origin = match row.get::<String>("origin")?.as_str() {
            "held" => Origin::Held,
            "profile" => Origin::Profiles,
            "subscription" => Origin::Subscription(row.get("list")?),
            "import" => Origin::Import(row.get("list")?),
            _ => Origin::Editor,
        };
        Ok((row.get("site")?, Self { origin, category: row.get("category")? }))
    }
}

impl Db {
    /// In no order.
    pub fn claims_of(&self, site: i64) -> Result<Vec<Claim>> {
        Ok(self.claims_of_sites(&[site])?.into_iter().map(|(_, claim)| claim).collect())
    }

    /// Each with its site, in no order. `sites` must be distinct.
    pub fn claims_of_sites(&self, sites: &[i64]) -> Result<Vec<(i64, Claim)>> {
        self.for_ids("SELECT * FROM claims WHERE site IN {ids}", sites)?.iter_mut().map(Claim::read).collect()
    }

    pub fn add_claims(&self, claims: &[(i64, Claim)]) -> Result<()> {
        let rows = claims
            .iter()
            .map(|&(site, it)| values![it.id(site), site, it.origin.as_str(), it.origin.list(), it.category]);
        self.in_bulk("INSERT INTO claims VALUES {rows} ON CONFLICT (id) DO NOTHING", rows).map(drop)
    }

    pub fn remove_claims(&self, claims: &[(i64, Claim)]) -> Result<()> {
        let ids: Vec<i64> = claims.iter().map(|(site, claim)| claim.id(*site)).collect();
        self.for_ids("DELETE FROM claims WHERE id IN {ids}", &ids).map(drop)
    }

    /// The next claims of one source, by site and category, after the one that is given.
    pub fn listed_by(&self, origin: Origin, after: Option<&Listed>, limit: usize) -> Result<Vec<Listed>> {
        let first = after.map_or(origin.first_id(), |last| Claim { origin, category: last.category }.id(last.site) + 1);
        let sql = "SELECT site, (SELECT host FROM sites WHERE sites.id = claims.site) AS host, category
                   FROM claims WHERE id >= $1 AND id < $2 ORDER BY id LIMIT $3";
        self.list(sql, &values![first, origin.first_id() + IDS_PER_SOURCE, limit], |row| {
            Ok(Listed { site: row.get("site")?, host: row.get("host")?, category: row.get("category")? })
        })
    }

    /// Sites that have only categories out of these, by a list's decision. Scrambled ids give an order that has
    /// nothing to do with their names.
    pub fn sample_of_listed(&self, categories: &[i64], limit: usize) -> Result<Vec<i64>> {
        let mut sample = Vec::new();
        for &category in categories {
            let sql = format!(
                "SELECT s.id AS id, s.id * 2654435761 % 4294967296 AS place FROM ({}) AS found CROSS JOIN sites s
                 WHERE s.id = found.page / {PAGE_SLOTS} AND s.decided_by = 'list' AND s.categories = '[{category}]'
                 AND s.status <> 'deleted' ORDER BY place LIMIT $1",
                Key::site_category(category).pages()
            );
            sample.extend(self.list(&sql, &values![limit], |row| Ok((row.get::<i64>("place")?, row.get("id")?)))?);
        }
        sample.sort_unstable();
        Ok(sample.into_iter().take(limit).map(|(_, site)| site).collect())
    }

    /// The sites to which the profiles give this category, without those that are held.
    pub fn sites_with_verdict(&self, category: i64) -> Result<Vec<i64>> {
        let first = Origin::Profiles.first_id();
        let sql = "SELECT site FROM claims WHERE id >= $1 AND id < $2 AND category = $3";
        self.list(sql, &values![first, first + IDS_PER_SOURCE, category], Row::only)
    }

    /// The sites to which any source gives this category, whether that counts or not.
    pub fn sites_claimed_for(&self, category: i64) -> Result<Vec<i64>> {
        let mut sites: Vec<i64> = Vec::new();
        self.walk("claims", &format!("category = {category}"), |rows| {
            rows.into_iter().try_for_each(|mut row| row.get("site").map(|site| sites.push(site)))
        })?;
        sites.sort_unstable();
        sites.dedup();
        Ok(sites)
    }
}
