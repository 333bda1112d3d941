//! The scripts that pages went without, until their host turns out to have maps.

use url::Url;

use crate::sql::{Row, values};
use crate::{Db, Result};

/// The pages of a site mostly have the same scripts, so the first of them stands for all.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptSet {
    pub id: i64,
    /// The address of that page in the frontier.
    pub page: i64,
    /// What its relative addresses are resolved against.
    pub base: Url,
    /// In the order in which they run, and as they are fetched, with any token.
    pub scripts: Vec<Url>,
}

impl ScriptSet {
    pub fn new(page: i64, base: Url, scripts: Vec<Url>) -> Self {
        let id = ogc::stable_id(&format!("{} {}", base.authority(), lines(&scripts)));
        Self { id, page, base, scripts }
    }

    fn read(row: &mut Row) -> Result<Self> {
        let scripts = row.get::<String>("scripts")?.lines().filter_map(|line| line.parse().ok()).collect();
        Ok(Self { id: row.get("id")?, page: row.get("page")?, base: row.get("base")?, scripts })
    }
}

fn lines(scripts: &[Url]) -> String {
    scripts.iter().map(Url::as_str).collect::<Vec<_>>().join("\n")
}

impl Db {
    /// Keeps those that are new. Each comes with the name of its page's host.
    pub fn keep_script_sets<'s>(&self, sets: impl Iterator<Item = (&'s str, &'s ScriptSet)>) -> Result<()> {
        let row = |(host, set): (&str, &'s ScriptSet)| {
            values![set.id, ogc::stable_id(host), set.page, set.base.as_str(), lines(&set.scripts)]
        };
        let sql = "INSERT INTO script_sets (id, host, page, base, scripts) VALUES {rows} ON CONFLICT (id) DO NOTHING";
        self.in_bulk(sql, sets.map(row)).map(drop)
    }

    pub fn script_set(&self, id: i64) -> Result<Option<ScriptSet>> {
        self.first("SELECT * FROM script_sets WHERE id = $1", &values![id], ScriptSet::read)
    }

    /// The sets of a host's pages, each only the first time that it is asked for.
    pub fn take_up_script_sets(&self, host: &str) -> Result<Vec<ScriptSet>> {
        let sql = "UPDATE script_sets SET host = NULL WHERE host = $1 RETURNING id, page, base, scripts";
        self.rows(sql, &values![ogc::stable_id(host)])?.iter_mut().map(ScriptSet::read).collect()
    }
}
