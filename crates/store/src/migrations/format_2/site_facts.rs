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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::migrations::FORMATS;

    fn migrated(facts: &[(&str, &str)]) -> Db {
        let db = Db::sqlite(":memory:".as_ref()).unwrap();
        db.migrate_to(&FORMATS[..1], |_| Ok(())).unwrap();
        facts.iter().for_each(|(name, value)| db.set_fact(name, value).unwrap());
        db.migrate(|_| Ok(())).unwrap();
        assert!(facts.iter().all(|(name, _)| db.fact(name).unwrap().is_none()));
        db
    }

    #[test]
    fn the_values_of_format_1_come_through() {
        let db = migrated(&[
            (
                "survey settings",
                r#"{"depth":3,"pages":7,"extended_pages":9,"recheck_days":11,"linked_sites_per_day":13}"#,
            ),
            ("linked sites", "[20000,12]"),
            ("unlogged actions", r#"["site.add","site.classify"]"#),
        ]);
        let settings =
            SurveySettings { depth: 3, pages: 7, extended_pages: 9, recheck_days: 11, linked_sites_per_day: 13 };
        assert_eq!(db.survey_settings().unwrap(), settings);
        assert_eq!([20_000, 20_001].map(|day| db.linked_sites_on(day).unwrap()), [12, 0]);
        assert_eq!(Vec::from_iter(db.unlogged_actions().unwrap()), ["site.add", "site.classify"]);
    }

    #[test]
    fn what_was_never_set_keeps_its_default() {
        let db = migrated(&[]);
        assert_eq!(db.survey_settings().unwrap(), SurveySettings::default());
        assert!(db.unlogged_actions().unwrap().is_empty());
    }
}
