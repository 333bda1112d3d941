//! What surveys and reviews have found out about a site, beyond its pages and its categories.

use serde::{Deserialize, Serialize};

use crate::sql::{Row, name_of, values};
use crate::{Db, Result};

/// Why the profiles cannot judge a site. The later ones tell more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Obstacle {
    Language,
    Empty,
    Barred,
    Challenge,
    Parked,
}

impl Obstacle {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Language => "no profile was trained in its language",
            Self::Empty => "it shows a placeholder, or an empty shell that needs scripts",
            Self::Barred => "it turns crawlers away",
            Self::Challenge => "it shows a bot challenge",
            Self::Parked => "the domain is parked",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// Of the last survey.
    pub obstacle: Option<Obstacle>,
    /// Whether its own rating label says so.
    pub is_for_adults: bool,
    /// Whether it was drawn for the random sample that measures accuracy.
    pub is_sampled: bool,
    /// Whether an editor decided otherwise than the profiles; `None` unless both have spoken.
    pub is_overruled: Option<bool>,
}

impl Db {
    pub fn findings(&self, site: i64) -> Result<Findings> {
        let found = self.first("SELECT * FROM site_findings WHERE id = $1", &values![site], |row| {
            Ok(Findings {
                obstacle: row.named("obstacle")?,
                is_for_adults: row.get("for_adults")?,
                is_sampled: row.get("sampled")?,
                is_overruled: row.get("overruled")?,
            })
        })?;
        Ok(found.unwrap_or_default())
    }

    pub fn change_findings(&self, site: i64, change: impl FnOnce(&mut Findings)) -> Result<()> {
        let before = self.findings(site)?;
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return Ok(());
        }
        let sql = "INSERT INTO site_findings VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (id) DO UPDATE SET obstacle = $2, for_adults = $3, sampled = $4, overruled = $5";
        let row = values![site, name_of(&after.obstacle), after.is_for_adults, after.is_sampled, after.is_overruled];
        self.execute(sql, &row)
    }

    /// Replaces the sample by so many of the classified sites, taken at random, and says how many there were.
    pub fn draw_sample(&self, size: usize) -> Result<usize> {
        self.execute("UPDATE site_findings SET sampled = 0 WHERE sampled = 1", &[])?;
        let sql = "SELECT id FROM sites WHERE status = 'classified' ORDER BY random() LIMIT $1";
        let drawn: Vec<i64> = self.list(sql, &values![size], Row::only)?;
        drawn.iter().try_for_each(|site| self.change_findings(*site, |findings| findings.is_sampled = true))?;
        Ok(drawn.len())
    }

    pub fn sampled_sites(&self) -> Result<Vec<i64>> {
        self.list("SELECT id FROM site_findings WHERE sampled = 1 ORDER BY id", &[], Row::only)
    }

    /// Of the sites on which both the profiles and an editor have spoken: how many were overruled, and how many there
    /// are. Either of all, or of the sample.
    pub fn overruled(&self, is_sampled: bool) -> Result<(usize, usize)> {
        let sql = "SELECT COUNT(CASE WHEN overruled = 1 THEN 1 END) AS overruled, COUNT(overruled) AS reviewed
                   FROM site_findings WHERE sampled >= $1";
        let counts = |row: &mut Row| Ok((row.get("overruled")?, row.get("reviewed")?));
        Ok(self.first(sql, &values![is_sampled], counts)?.unwrap_or_default())
    }
}
