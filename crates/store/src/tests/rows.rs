use super::Place;
use crate::Error;
use crate::sql::values;

#[test]
fn values_are_taken_by_name_in_any_order_and_a_wrong_name_or_type_is_named() {
    let place = Place::new();
    let db = place.connect();
    db.script("CREATE TABLE t (id BIGINT PRIMARY KEY, name TEXT, share DOUBLE PRECISION, data BYTEA)").unwrap();
    db.execute("INSERT INTO t VALUES ($1, $2, $3, $4)", &values![7_i64, "é", 0.5, &b"\0\xff"[..]]).unwrap();
    let mut row = db.rows("SELECT * FROM t", &[]).unwrap().remove(0);
    assert_eq!(row.get::<Vec<u8>>("data").unwrap(), b"\0\xff");
    assert_eq!((row.get::<f64>("share").unwrap(), row.get::<i64>("id").unwrap()), (0.5, 7));
    assert!(row.get::<i64>("title").unwrap_err().to_string().contains("no column title"));
    assert!(matches!(row.get::<i64>("name"), Err(Error::Damaged(what)) if what.starts_with("name")));
}

#[test]
fn a_walk_meets_every_row_once_also_at_the_ends_of_the_range() {
    let place = Place::new();
    let db = place.connect();
    db.script("CREATE TABLE t (id BIGINT PRIMARY KEY)").unwrap();
    let ids: Vec<i64> = [i64::MIN].into_iter().chain(-2500..2500).chain([i64::MAX]).collect();
    db.in_bulk("INSERT INTO t VALUES {rows}", ids.iter().map(|id| values![*id])).unwrap();
    let mut met = Vec::new();
    db.walk("t", "TRUE", |rows| rows.into_iter().try_for_each(|mut row| row.only::<i64>().map(|id| met.push(id))))
        .unwrap();
    assert_eq!(met, ids);
}

#[test]
fn a_write_that_fails_leaves_nothing() {
    let place = Place::new();
    let store = place.open();
    let failed = store.write(|db| db.set_fact("half", "done").and(Err::<(), _>(Error::Refused("no".into()))));
    assert!(failed.is_err());
    assert_eq!(store.write(|db| db.fact("half")).unwrap(), None);
}
