use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{Db, Error, Result};

const FILE_NAME: &str = "deepsonde.sqlite";
const IDLE_CONNECTIONS: usize = 4;
/// How long work waits for a database server that has gone away.
const OUTAGE: Duration = Duration::from_secs(120);

/// The data folder and its database. Clones share their connections.
#[derive(Clone)]
pub struct Store(Arc<Pool>);

struct Pool {
    folder: PathBuf,
    server: Option<String>,
    idle: Mutex<Vec<Db>>,
    /// Kept apart so that its page cache stays warm, and so that this process's writers queue fairly.
    writer: Mutex<Option<Db>>,
}

impl Store {
    /// Opens SQLite in `folder`, or the PostgreSQL at `database`, and brings the schema up to date.
    pub fn open(folder: &Path, database: Option<&str>) -> Result<Self> {
        let server = database.map(Into::into);
        let store =
            Self(Arc::new(Pool { folder: folder.into(), server, idle: Mutex::default(), writer: Mutex::default() }));
        let probe = std::fs::create_dir_all(folder).and_then(|()| File::create(folder.join("crawl.lock")));
        probe.map_err(|error| store.folder_error(&error))?;
        let db = store.connect()?;
        db.migrate()?;
        store.0.idle.lock().push(db);
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        &self.0.folder
    }

    /// Whether this file is the SQLite database in the data folder.
    pub fn is_kept_in(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| self.folder().join(FILE_NAME).canonicalize().is_ok_and(|own| own == file))
    }

    /// Whether several workers may share this store.
    pub fn is_shared(&self) -> bool {
        self.0.server.is_some()
    }

    /// Makes this process the only crawler of a SQLite store, until the file is dropped.
    pub fn lock_crawl(&self) -> Result<File> {
        let file = File::create(self.folder().join("crawl.lock")).map_err(|error| self.folder_error(&error))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(self.folder_error(&error)),
            Err(TryLockError::WouldBlock) => Err(Error::Refused(format!(
                "another deepsonde is crawling into {}; stop it first, or let several share a crawl with --database",
                self.folder().display()
            ))),
        }
    }

    pub fn read<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        outlast_outage(|| {
            let idle = self.0.idle.lock().pop();
            let db = idle.map_or_else(|| self.connect(), Ok)?;
            let result = work(&db)?;
            let mut idle = self.0.idle.lock();
            if idle.len() < IDLE_CONNECTIONS {
                idle.push(db);
            }
            Ok(result)
        })
    }

    /// Reads that all see the same moment.
    pub fn snapshot<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        self.read(|db| {
            db.begin_snapshot()?;
            let result = work(db)?;
            db.script("COMMIT").map(|()| result)
        })
    }

    /// One transaction. It is run again from the start if the connection breaks.
    pub fn write<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        let mut writer = self.0.writer.lock();
        outlast_outage(|| {
            // A connection that met an error is dropped, which rolls its transaction back.
            let db = writer.take().map_or_else(|| self.connect(), Ok)?;
            db.begin_write()?;
            let result = work(&db)?;
            db.script("COMMIT")?;
            *writer = Some(db);
            Ok(result)
        })
    }

    fn connect(&self) -> Result<Db> {
        match &self.0.server {
            Some(url) => Db::postgres(url),
            None => Db::sqlite(&self.folder().join(FILE_NAME)),
        }
    }

    fn folder_error(&self, error: &std::io::Error) -> Error {
        Error::Folder { path: self.folder().into(), reason: error.to_string() }
    }
}

fn outlast_outage<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(Error::Unreachable(_)) if start.elapsed() < OUTAGE => std::thread::sleep(Duration::from_millis(250)),
            result => return result,
        }
    }
}
