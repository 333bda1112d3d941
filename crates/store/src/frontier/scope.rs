//! The scope of the crawl as it is stored, and the addresses that wait outside it.

use super::{Address, Standing};
use crate::sql::{Row, values};
use crate::{Db, Result};

/// The limits that a user has set on which pages are followed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScopeRules {
    pub hosts: Vec<String>,
    /// With their subdomains.
    pub domains: Vec<String>,
    /// Regular expressions.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub max_depth: Option<u32>,
}

impl ScopeRules {
    /// Each rule by the name of its flag.
    pub fn pairs(&self) -> Vec<(&'static str, String)> {
        let lists =
            [("host", &self.hosts), ("domain", &self.domains), ("include", &self.include), ("exclude", &self.exclude)];
        let listed = lists.into_iter().flat_map(|(name, list)| list.iter().map(move |value| (name, value.clone())));
        listed.chain(self.max_depth.map(|depth| ("max-depth", depth.to_string()))).collect()
    }
}

impl Db {
    pub fn scope_rules(&self) -> Result<ScopeRules> {
        let named = |rule: &str| {
            self.list("SELECT value FROM scope WHERE rule = $1 ORDER BY id", &values![rule], Row::only::<String>)
        };
        Ok(ScopeRules {
            hosts: named("host")?,
            domains: named("domain")?,
            include: named("include")?,
            exclude: named("exclude")?,
            max_depth: named("max-depth")?.first().and_then(|depth| depth.parse().ok()),
        })
    }

    pub fn save_scope_rules(&self, rules: &ScopeRules) -> Result<()> {
        self.execute("DELETE FROM scope", &[])?;
        let rows = (1_i64..).zip(rules.pairs()).map(|(id, (rule, value))| values![id, rule, value]);
        self.in_bulk("INSERT INTO scope VALUES {rows}", rows).map(drop)
    }

    /// Lets these queued addresses wait outside the scope.
    pub fn park(&self, ids: &[i64]) -> Result<()> {
        self.rescore(
            self.for_ids("UPDATE addresses SET state = 6 WHERE id IN {ids} AND state = 0 RETURNING host", ids)?,
        )
    }

    /// Parks the queued addresses that a new scope does not admit, and queues the parked ones that it does.
    pub fn apply_scope(&self, admits: impl Fn(&Address) -> bool) -> Result<()> {
        self.walk("addresses", "state IN (0, 6)", |rows| {
            let mut entering = Vec::new();
            let mut leaving = Vec::new();
            for mut row in rows {
                let address = Address::read_anywhere(&mut row)?;
                match (Standing::read(&mut row)?, admits(&address)) {
                    (Standing::OutsideScope, true) => entering.push(address.id),
                    (Standing::Queued, false) => leaving.push(address.id),
                    _ => {}
                }
            }
            self.requeue(&entering)?;
            self.park(&leaving)
        })
    }

    /// Queues again the chosen ones of all that the search for services has visited, apart from traps.
    pub fn requeue_visited(&self, is_chosen: impl Fn(&Address) -> bool) -> Result<()> {
        let visited = format!(
            "state NOT IN (0, 6) AND visited_at IS NOT NULL AND task NOT IN ('survey', 'check')
             AND COALESCE(cause, '') <> '{}'",
            outcome::Cause::Trap
        );
        self.walk("addresses", &visited, |mut rows| {
            let addresses = rows.iter_mut().map(Address::read_anywhere).collect::<Result<Vec<_>>>()?;
            self.requeue(&addresses.into_iter().filter(&is_chosen).map(|address| address.id).collect::<Vec<_>>())
        })
    }
}
