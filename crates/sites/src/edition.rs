//! A number that rises whenever the same page could get another verdict.

use store::Db;

const RULES_FACT: &str = "category rules";

pub fn current(db: &Db) -> store::Result<i64> {
    Ok(db.publications()? + db.numeric_fact(RULES_FACT)?)
}

/// For a change of the categories; a publication raises it by itself.
pub fn raise(db: &Db) -> store::Result<()> {
    db.set_fact(RULES_FACT, &(db.numeric_fact(RULES_FACT)? + 1).to_string())
}
