use super::Place;
use crate::sql::Row;

#[test]
fn a_restored_store_is_planned_for_the_rows_that_it_has() {
    let (first, second) = (Place::new(), Place::new());
    let (source, file) = (first.open(), first.folder.path().join("backup"));
    source.write(|db| (0..1000).try_for_each(|number| db.set_fact(&number.to_string(), ""))).unwrap();
    source.backup(&file, &|_| {}).unwrap();
    second.open().restore(&file, false, &|_| {}).unwrap();

    let db = second.connect();
    let count = |sql| db.first::<i64>(sql, &[], Row::only).unwrap().unwrap();
    assert!(count("SELECT COUNT(*) FROM facts") >= 1000);
    if db.is_postgres() {
        assert!(count("SELECT reltuples::BIGINT FROM pg_class WHERE oid = 'facts'::REGCLASS") >= 1000);
    }
}
