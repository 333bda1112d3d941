//! The store's own tests. They run on SQLite, or on PostgreSQL where `DEEPSONDE_TEST_DATABASE` names one.

mod backup;
mod frontier;
mod migrations;
mod numbers;
mod rows;
mod site_facts;
mod uptime;

use tempfile::TempDir;

use crate::{Db, Store};

/// An empty database.
struct Place {
    folder: TempDir,
    server: Option<String>,
}

impl Place {
    fn new() -> Self {
        let server = std::env::var("DEEPSONDE_TEST_DATABASE").ok().map(|server| {
            let schema = format!("test_{:x}", fastrand::u64(..));
            Db::postgres(&server).unwrap().script(&format!("CREATE SCHEMA {schema}")).unwrap();
            format!("{server}?options=-csearch_path%3D{schema}")
        });
        Self { folder: tempfile::tempdir().unwrap(), server }
    }

    /// A connection that migrates nothing.
    fn connect(&self) -> Db {
        match &self.server {
            Some(url) => Db::postgres(url).unwrap(),
            None => Db::sqlite(&self.folder.path().join("deepsonde.sqlite")).unwrap(),
        }
    }

    fn open(&self) -> Store {
        Store::open(self.folder.path(), self.server.as_deref()).unwrap()
    }
}
