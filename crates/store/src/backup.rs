//! A backup is a SQLite file with the store's own schema, whichever database it came from.

use std::path::Path;

use crate::sql::Row;
use crate::{Db, Error, Result, Store, layers, seal};

/// Tables that have rows in a store that holds nothing.
const HOUSEKEEPING: [&str; 3] = ["bookings", "facts", "jobs"];
/// A smaller table keeps its statistics: a plan that is made for a few rows is slow once many have come.
const LARGE_TABLE_ROWS: usize = 1000;

impl Store {
    /// Copies one moment of the store into a new file, while other processes go on writing. `progress` is given
    /// the number of rows copied so far.
    pub fn backup(&self, file: &Path, progress: &dyn Fn(usize)) -> Result<()> {
        let target = Db::sqlite(file)?;
        target.migrate(|_| Ok(()))?;
        // The backup is one file, and a write-ahead log would first take all of it a second time.
        target.script("PRAGMA journal_mode = DELETE")?;
        self.snapshot(|source| {
            target.begin_write()?;
            let copied = copy(source, &target, progress);
            target.script(if copied.is_ok() { "COMMIT" } else { "ROLLBACK" }).and(copied)
        })?;
        drop(target);
        seal::seal(file).map_err(|error| Error::Refused(format!("its checksum cannot be written: {error}")))
    }

    /// Replaces all that the store holds, in one transaction. An older backup is migrated in place, so give a copy.
    pub fn restore(&self, file: &Path, replace: bool, progress: &dyn Fn(usize)) -> Result<()> {
        let source = open_verified(file)?;
        self.write(|target| {
            if !replace && holds_anything(target, &source.tables()?)? {
                return Err(Error::Refused("the store is not empty; give --replace to give up what it holds".into()));
            }
            copy(&source, target, progress)?;
            target.end_leases(None, 0)?;
            target.renew_epoch()
        })
    }
}

/// The backup in the newest format, if all of it can be read.
fn open_verified(file: &Path) -> Result<Db> {
    let no_backup = || Error::Refused("the file is no deepsonde backup; make one with `deepsonde backup`".into());
    let damaged = |reason: &str| {
        Error::Refused(format!("the backup is damaged ({reason}), so the store is left as it was; use another backup"))
    };
    if seal::is_broken(file).map_err(|_| no_backup())? {
        return Err(damaged("its checksum differs"));
    }
    let source = Db::sqlite(file).ok().filter(|db| db.format().is_ok_and(|format| format > 0)).ok_or_else(no_backup)?;
    match verify(&source) {
        Err(Error::Damaged(reason) | Error::Query(reason)) => Err(damaged(&reason)),
        verified => verified.map(|()| source),
    }
}

/// For what no checksum covers: backups without one, and damage that the store already had.
fn verify(backup: &Db) -> Result<()> {
    let finding: Option<String> = backup.first("PRAGMA quick_check(1)", &[], Row::only)?;
    if let Some(finding) = finding.filter(|finding| finding != "ok") {
        return Err(Error::Damaged(finding.replace('\n', " ")));
    }
    backup.migrate(|_| Ok(()))?;
    let model = Db::sqlite_in_memory()?;
    model.migrate(|_| Ok(()))?;
    let tables = backup.tables()?;
    if let Some(missing) = model.tables()?.into_iter().find(|table| !tables.contains(table)) {
        return Err(Error::Damaged(format!("it lacks the table {missing}")));
    }
    for id in backup.list("SELECT id FROM services", &[], Row::only)? {
        backup.service(id)?;
    }
    backup.walk("layers", "TRUE", |mut rows| rows.iter_mut().try_for_each(|row| layers::read(row).map(drop)))
}

fn holds_anything(db: &Db, tables: &[String]) -> Result<bool> {
    let has_rows = |table| db.rows(&format!("SELECT id FROM {table} LIMIT 1"), &[]).map(|rows| !rows.is_empty());
    let own = db.tables()?.into_iter().filter(|table| tables.contains(table) && !HOUSEKEEPING.contains(&&**table));
    Ok(own.map(has_rows).collect::<Result<Vec<_>>>()?.contains(&true))
}

fn copy(source: &Db, target: &Db, progress: &dyn Fn(usize)) -> Result<()> {
    // A PostgreSQL schema may hold other tables too.
    let theirs = source.tables()?;
    let mut copied = 0;
    for table in target.tables()?.into_iter().filter(|table| theirs.contains(table)) {
        target.script(&format!("DELETE FROM {table}"))?;
        let copied_before = copied;
        source.walk(&table, "TRUE", |rows| {
            copied += rows.len();
            progress(copied);
            let columns = rows[0].columns().join(", ");
            let sql = format!("INSERT INTO {table} ({columns}) VALUES {{rows}}");
            target.in_bulk(&sql, rows.iter().map(Row::values)).map(drop)
        })?;
        if copied - copied_before >= LARGE_TABLE_ROWS {
            target.renew_statistics(&[&table])?;
        }
    }
    Ok(())
}
