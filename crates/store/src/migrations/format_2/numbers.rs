//! Format 1 gave the number of a removed key, token or example to the next one.

use serde_json::Value;

use crate::sql::values;
use crate::{Db, Result};

/// Each table with the action and the field by which the audit log knows of numbers whose rows are gone.
const NUMBERED: [(&str, &str, &str); 3] =
    [("filter_keys", "key.add", "key"), ("credentials", "token.add", "token"), ("examples", "example.remove", "id")];

pub fn spend_used(db: &Db) -> Result<()> {
    for (table, action, field) in NUMBERED {
        let sql = "SELECT COALESCE(new_value, old_value) AS logged FROM audit WHERE action = $1";
        let logged = db.list(sql, &values![action], |row| Ok(row.json::<Value>("logged")?[field].as_i64()))?;
        db.spend_numbers(table, logged.into_iter().flatten().fold(db.next_id(table)? - 1, i64::max))?;
    }
    db.spend_numbers("site_lists", db.next_id("site_lists")? - 1)
}
