//! Who changed what and when.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::sql::{Row, Value, json, values};
use crate::{Db, Result};

#[derive(Clone, Debug)]
pub struct AuditEntry {
    pub at: i64,
    pub user: String,
    pub action: String,
    pub subject: String,
    pub before: serde_json::Value,
    pub after: serde_json::Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditOrder {
    #[default]
    Time,
    User,
    Action,
    Subject,
}

#[derive(Clone, Debug, Default)]
pub struct AuditFilter<'a> {
    pub user: Option<&'a str>,
    pub action: Option<&'a str>,
    pub subject: Option<&'a str>,
    pub since: i64,
    /// The first time past the period.
    pub until: i64,
    pub order: AuditOrder,
    pub descending: bool,
}

/// The form in which subjects are compared: letter case and the spelling of an international host do not count.
fn subject_key(subject: &str) -> String {
    super::unicode_name(&subject.to_lowercase())
}

impl Db {
    /// Format 1 compared subjects as they were written.
    pub(crate) fn add_subject_keys(&self) -> Result<()> {
        self.script("ALTER TABLE audit ADD COLUMN subject_key TEXT; UPDATE audit SET subject_key = subject")?;
        self.walk("audit", "1 = 1", |rows| {
            for mut row in rows {
                let subject: String = row.get("subject")?;
                let key = subject_key(&subject);
                if key != subject {
                    self.execute(
                        "UPDATE audit SET subject_key = $2 WHERE id = $1",
                        &values![row.get::<i64>("id")?, key],
                    )?;
                }
            }
            Ok(())
        })?;
        self.script("CREATE INDEX audit_by_subject_key ON audit (subject_key, at, id)")
    }

    pub fn add_audit_entry(&self, entry: &AuditEntry) -> Result<()> {
        let AuditEntry { at, user, action, subject, before, after } = entry;
        let row = values![
            self.next_id("audit")?,
            *at,
            user,
            action,
            subject,
            json(before),
            json(after),
            subject_key(subject)
        ];
        self.execute("INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", &row)
    }

    /// The actions that are left out of the log.
    pub fn unlogged_actions(&self) -> Result<BTreeSet<String>> {
        Ok(self.list("SELECT action FROM unlogged_actions", &[], Row::only)?.into_iter().collect())
    }

    pub fn set_unlogged_actions(&self, actions: &BTreeSet<&str>) -> Result<()> {
        self.execute("DELETE FROM unlogged_actions", &[])?;
        let rows = actions.iter().map(|action| values![ogc::stable_id(action), *action]);
        self.in_bulk("INSERT INTO unlogged_actions VALUES {rows}", rows).map(drop)
    }

    /// Entries that are equal in the order asked for follow each other by time, in the same direction.
    pub fn audit_entries(&self, filter: &AuditFilter<'_>, offset: usize, limit: usize) -> Result<Vec<AuditEntry>> {
        let mut sql =
            "SELECT at, actor, action, subject, old_value, new_value FROM audit WHERE at >= $3 AND at < $4".to_owned();
        let mut parameters: Vec<Value<'_>> = values![limit, offset, filter.since, filter.until].into();
        let subject = filter.subject.map(subject_key);
        for (column, wanted) in [("actor", filter.user), ("action", filter.action), ("subject_key", subject.as_deref())]
        {
            if let Some(wanted) = wanted {
                parameters.push(wanted.into());
                sql += &format!(" AND {column} = ${}", parameters.len());
            }
        }
        let first = match filter.order {
            AuditOrder::Time => None,
            AuditOrder::User => Some("actor"),
            AuditOrder::Action => Some("action"),
            AuditOrder::Subject => Some("subject"),
        };
        let direction = if filter.descending { "DESC" } else { "ASC" };
        let order: Vec<String> = first.into_iter().chain(["at", "id"]).map(|it| format!("{it} {direction}")).collect();
        let order = order.join(", ");
        self.list(&format!("{sql} ORDER BY {order} LIMIT $1 OFFSET $2"), &parameters, |row| {
            Ok(AuditEntry {
                at: row.get("at")?,
                user: row.get("actor")?,
                action: row.get("action")?,
                subject: row.get("subject")?,
                before: row.json("old_value")?,
                after: row.json("new_value")?,
            })
        })
    }
}
