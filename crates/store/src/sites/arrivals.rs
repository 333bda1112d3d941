//! When a site joined a category, and what review made of that. Lists bring their sites in bulk, and have no rows here.

use serde::{Deserialize, Serialize};

use crate::sql::{Row, Value, name_of, values};
use crate::{Db, Result};

/// Above [`MAX_CATEGORIES`](super::MAX_CATEGORIES).
const IDS_PER_SITE: i64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ArrivalState {
    /// The profiles give the category, but filters do not get it before review.
    Waiting,
    /// The profiles give it, and filters have it.
    Given,
    /// The profiles no longer give it, but filters keep it until review.
    Leaving,
    /// An editor has confirmed what the profiles gave.
    Approved,
    /// An editor has refused what the profiles gave.
    Rejected,
    /// An editor has given it, and the profiles had not.
    Added,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub site: i64,
    pub category: i64,
    pub state: ArrivalState,
    pub joined_at: i64,
    pub reviewed_at: Option<i64>,
    pub reviewer: Option<String>,
    /// Whose verdict was reviewed; `None` if no profile had judged the site for this category.
    pub profile_version: Option<u32>,
}

pub struct ArrivalFilter {
    /// Any of them; with none, all.
    pub categories: Vec<i64>,
    /// Without one, all but the rejected.
    pub state: Option<ArrivalState>,
    /// The first time of joining, and the first one past the period.
    pub period: (i64, i64),
}

impl Arrival {
    /// Whether the profiles gave the category when they were last heard.
    pub fn is_proposed(&self) -> bool {
        !matches!(self.state, ArrivalState::Leaving | ArrivalState::Added)
    }

    fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            site: row.get("site")?,
            category: row.get("category")?,
            state: row.named("state")?,
            joined_at: row.get("joined_at")?,
            reviewed_at: row.get("reviewed_at")?,
            reviewer: row.get("reviewer")?,
            profile_version: row.get("profile_version")?,
        })
    }
}

/// That the arrival `a` is in one of these categories.
pub(super) fn in_categories(categories: &[i64]) -> String {
    format!("a.category IN ({})", categories.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
}

impl Db {
    /// By category.
    pub fn arrivals_of(&self, site: i64) -> Result<Vec<Arrival>> {
        self.list("SELECT * FROM arrivals WHERE site = $1 ORDER BY id", &values![site], Arrival::read)
    }

    pub fn replace_arrivals(&self, site: i64, arrivals: &[Arrival]) -> Result<()> {
        self.execute("DELETE FROM arrivals WHERE site = $1", &values![site])?;
        let rows = arrivals.iter().map(|it| {
            let id = site * IDS_PER_SITE + it.category;
            let state = name_of(&it.state);
            values![
                id,
                site,
                it.category,
                state,
                it.joined_at,
                it.reviewed_at,
                it.reviewer.as_ref(),
                it.profile_version
            ]
        });
        self.in_bulk("INSERT INTO arrivals VALUES {rows}", rows).map(drop)
    }

    /// Each with its site's host, the newest first.
    pub fn arrivals(&self, filter: &ArrivalFilter, offset: usize, limit: usize) -> Result<Vec<(String, Arrival)>> {
        let state = name_of(&filter.state.unwrap_or(ArrivalState::Rejected));
        let parameters: [Value<'_>; 5] = values![limit, offset, filter.period.0, filter.period.1, state];
        let is = if filter.state.is_some() { "=" } else { "<>" };
        let category = if filter.categories.is_empty() { "TRUE".into() } else { in_categories(&filter.categories) };
        let sql = format!(
            "SELECT s.host, a.* FROM arrivals a CROSS JOIN sites s WHERE s.id = a.site AND s.status <> 'deleted'
             AND a.joined_at >= $3 AND a.joined_at < $4 AND a.state {is} $5 AND {category}
             ORDER BY a.joined_at DESC, a.id DESC LIMIT $1 OFFSET $2"
        );
        self.list(&sql, &parameters, |row| Ok((row.get("host")?, Arrival::read(row)?)))
    }

    /// How many verdicts of one version of a category's profile editors have approved, and how many they have reviewed.
    pub fn reviews_of_profile(&self, category: i64, version: u32) -> Result<(usize, usize)> {
        let sql = "SELECT COUNT(CASE WHEN state = 'approved' THEN 1 END) AS approved, COUNT(*) AS reviewed
                   FROM arrivals WHERE category = $1 AND profile_version = $2 AND state IN ('approved', 'rejected')";
        let counts = |row: &mut Row| Ok((row.get("approved")?, row.get("reviewed")?));
        Ok(self.first(sql, &values![category, version], counts)?.unwrap_or_default())
    }

    /// The reviewed verdicts of the profiles on the sites of the random sample.
    pub fn sampled_reviews(&self) -> Result<Vec<Arrival>> {
        let sql = "SELECT a.* FROM site_findings f JOIN arrivals a ON a.site = f.id
                   WHERE f.sampled = 1 AND a.profile_version IS NOT NULL";
        self.list(sql, &[], Arrival::read)
    }
}
