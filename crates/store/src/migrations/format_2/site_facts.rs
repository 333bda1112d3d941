//! What format 1 kept of surveys and the audit log as JSON among its facts.

use crate::sites::SurveySettings;
use crate::sql::values;
use crate::{Db, Result};

const TABLES: &str = "
    -- One row, once the defaults have been changed.
    CREATE TABLE survey_settings (
        id BIGINT PRIMARY KEY,
        depth BIGINT NOT NULL,
        pages BIGINT NOT NULL,
        extended_pages BIGINT NOT NULL,
        recheck_days BIGINT NOT NULL,
        linked_sites_per_day BIGINT NOT NULL
    );
    -- The sites that links have added on the last day that any did. The id is that day, counted from 1970.
    CREATE TABLE linked_sites (id BIGINT PRIMARY KEY, sites BIGINT NOT NULL);
    -- What is left out of the audit log.
    CREATE TABLE unlogged_actions (id BIGINT PRIMARY KEY, action TEXT NOT NULL)";

pub fn move_to_tables(db: &Db) -> Result<()> {
    db.script(TABLES)?;
    if let Some(settings) = db.take_fact::<SurveySettings>("survey settings")? {
        let row = values![
            settings.depth,
            settings.pages,
            settings.extended_pages,
            settings.recheck_days,
            settings.linked_sites_per_day
        ];
        db.execute("INSERT INTO survey_settings VALUES (1, $1, $2, $3, $4, $5)", &row)?;
    }
    if let Some((day, sites)) = db.take_fact::<(i64, u32)>("linked sites")? {
        db.execute("INSERT INTO linked_sites VALUES ($1, $2)", &values![day, sites])?;
    }
    let actions: Vec<String> = db.take_fact("unlogged actions")?.unwrap_or_default();
    let rows = actions.iter().map(|action| values![ogc::stable_id(action), action]);
    db.in_bulk("INSERT INTO unlogged_actions VALUES {rows}", rows).map(drop)
}
