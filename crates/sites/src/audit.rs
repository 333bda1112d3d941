//! The audit log: who changed what and when, with the values before and after.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use store::Db;
use store::sites::{AuditEntry, AuditFilter};

use crate::search::{paging, period};
use crate::{Error, Result, Results, Sites, views};

/// Every action, with what it stands for.
pub const ACTIONS: &[(&str, &str)] = &[
    ("category.create", "A category is created"),
    ("category.change", "A category is changed"),
    ("category.delete", "A category is deleted"),
    ("category.restore", "A category is restored"),
    ("site.create", "A site is added by hand"),
    ("site.change", "A site is changed or reviewed"),
    ("site.delete", "A site is deleted"),
    ("site.restore", "A site is restored"),
    ("site.survey", "A survey is asked for"),
    ("site.import", "A list of sites is imported"),
    ("site.classify", "The profiles change a site's categories"),
    ("example.add", "Examples are added"),
    ("example.remove", "An example is removed"),
    ("profile.discard", "A draft is discarded"),
    ("profile.train", "A draft is trained"),
    ("profile.edit", "A draft's terms or threshold are edited"),
    ("profile.publish", "A draft is published"),
    ("profile.withdraw", "A profile is taken out of use"),
    ("filter.create", "A filter is registered"),
    ("filter.change", "A filter's batch size is changed"),
    ("filter.key", "A filter gets a key"),
    ("filter.revoke", "A filter's key is revoked"),
    ("settings.change", "The survey's settings are changed"),
    ("seed.add", "A seed is added"),
    ("seed.remove", "A seed is removed"),
    ("job.run", "A job is started by hand"),
    ("layer.tags", "A layer's tags are edited"),
    ("user.create", "A user is added"),
    ("user.change", "A role or password is changed"),
    ("user.remove", "A user is removed"),
    ("token.create", "An API token is made"),
    ("token.revoke", "An API token is revoked"),
];

/// Always logged, so that nobody can switch the log off unseen.
const CHOICE: &str = "audit.change";
const UNLOGGED_FACT: &str = "unlogged actions";

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub at: String,
    pub user: String,
    pub action: String,
    pub subject: String,
    /// Of a change, only the fields that differ.
    pub before: Value,
    pub after: Value,
}

/// An empty text means no condition.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Query {
    pub user: String,
    pub action: String,
    pub subject: String,
    /// A day or a time; a day counts in full at both ends.
    pub since: String,
    pub until: String,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Choice {
    pub action: &'static str,
    pub meaning: &'static str,
    pub logged: bool,
}

/// Logs one of the [`ACTIONS`], unless it is switched off or changed nothing. Give `()` for "nothing".
pub fn record(
    db: &Db,
    user: &str,
    action: &str,
    subject: &str,
    before: impl Serialize,
    after: impl Serialize,
) -> store::Result<()> {
    let (mut before, mut after) = (serde_json::to_value(before)?, serde_json::to_value(after)?);
    if before == after || unlogged(db)?.contains(action) {
        return Ok(());
    }
    if let (Value::Object(before), Value::Object(after)) = (&mut before, &mut after) {
        before.retain(|field, value| after.get(field) != Some(value) || after.remove(field).is_none());
    }
    let (user, action, subject) = (user.into(), action.into(), subject.into());
    db.add_audit_entry(&AuditEntry { at: store::now(), user, action, subject, before, after })
}

fn unlogged(db: &Db) -> store::Result<BTreeSet<String>> {
    Ok(serde_json::from_str(db.fact(UNLOGGED_FACT)?.as_deref().unwrap_or("[]"))?)
}

impl Sites {
    /// The newest first.
    pub fn audit_log(&self, query: &Query) -> Result<Results<Entry>> {
        fn given(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        let (since, until) = period(&query.since, &query.until)?.unwrap_or((0, i64::MAX));
        let (user, action, subject) = (given(&query.user), given(&query.action), given(&query.subject));
        let limit = paging(query.offset, query.limit)?;
        let filter = AuditFilter { user, action, subject, since, until };
        let entries = self.store.read(|db| db.audit_entries(&filter, query.offset, limit + 1))?;
        let view = |AuditEntry { at, user, action, subject, before, after }| Entry {
            at: views::time(at),
            user,
            action,
            subject,
            before,
            after,
        };
        Ok(Results::of(entries.into_iter().map(view).collect(), limit))
    }

    pub fn logged_actions(&self) -> Result<Vec<Choice>> {
        let unlogged = self.store.read(unlogged)?;
        Ok(ACTIONS
            .iter()
            .map(|&(action, meaning)| Choice { action, meaning, logged: !unlogged.contains(action) })
            .collect())
    }

    /// Logs these actions from now on, and no others.
    pub fn choose_logged_actions(&self, user: &str, logged: &[String]) -> Result<()> {
        let all = || ACTIONS.iter().map(|(action, _)| *action);
        if let Some(unknown) = logged.iter().find(|given| all().all(|action| action != *given)) {
            let known = all().collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!("there is no action {unknown:?}; choose from {known}")));
        }
        let chosen: BTreeSet<&str> = all().filter(|action| logged.iter().all(|given| given != action)).collect();
        Ok(self.store.write(|db| {
            let (before, after) =
                (serde_json::json!({"unlogged": unlogged(db)?}), serde_json::json!({"unlogged": chosen}));
            record(db, user, CHOICE, "audit log", before, after)?;
            db.set_fact(UNLOGGED_FACT, &serde_json::to_string(&chosen)?)
        })?)
    }
}
