//! The data folder: its files, which are their owner's alone, and its locks.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::rights::{create_private, make_private};
use crate::sql::values;
use crate::{Db, Error, Result};

const DATABASE: &str = "deepsonde.sqlite";
/// SQLite's own files beside the database, which hold its latest writes.
const DATABASE_ENDINGS: [&str; 3] = ["", "-wal", "-shm"];
const CRAWL_LOCK: &str = "crawl.lock";
const WORKERS_LOCK: &str = "workers.lock";

pub(crate) struct Folder(PathBuf);

/// A process's place among those that work on the frontier of a SQLite store, held until it is dropped.
pub struct WorkerLock {
    _file: File,
    /// Whether no other process was at work, so that all leases are those of dead ones.
    pub was_alone: bool,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Self(path.into());
        let prepare = || {
            fs::create_dir_all(path)?;
            // A folder with other things in it is the user's to set; the database is private in any.
            if fs::read_dir(path)?.next().is_none() {
                make_private(path)?;
            }
            File::create(path.join(CRAWL_LOCK))
        };
        prepare().map_err(|error| folder.error(&error))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    /// Keeps the database as it is, in a file that `restore` takes and that the release of its format opens.
    pub fn keep_copy(&self, format: i64) -> Result<PathBuf> {
        let copy = self.0.join(format!("deepsonde.format-{format}.sqlite"));
        let unfinished = copy.with_extension("part");
        create_private(&unfinished).and_then(|file| file.set_len(0)).map_err(|error| self.error(&error))?;
        let copied = Db::sqlite(&self.database())
            .and_then(|db| db.execute("VACUUM INTO $1", &values![unfinished.to_string_lossy().into_owned()]));
        if copied.is_err() {
            let _ = fs::remove_file(&unfinished);
        }
        copied?;
        let finish = || File::open(&unfinished)?.sync_all().and_then(|()| fs::rename(&unfinished, &copy));
        finish().map_err(|error| self.error(&error))?;
        Ok(copy)
    }

    pub fn make_database_private(&self) -> Result<()> {
        let files = DATABASE_ENDINGS.map(|ending| self.0.join(format!("{DATABASE}{ending}")));
        files
            .iter()
            .filter(|file| file.exists())
            .try_for_each(|file| make_private(file))
            .map_err(|error| self.error(&error))
    }

    pub fn lock_crawl(&self) -> Result<File> {
        let file = File::create(self.0.join(CRAWL_LOCK)).map_err(|error| self.error(&error))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(self.error(&error)),
            Err(TryLockError::WouldBlock) => Err(Error::Refused(format!(
                "another deepsonde is crawling into {}; stop it first, or let several share a crawl with --database",
                self.0.display()
            ))),
        }
    }

    pub fn join_workers(&self) -> Result<WorkerLock> {
        let join = || {
            let file = File::create(self.0.join(WORKERS_LOCK))?;
            let was_alone = file.try_lock().is_ok();
            file.unlock()?;
            file.lock_shared()?;
            Ok(WorkerLock { _file: file, was_alone })
        };
        join().map_err(|error| self.error(&error))
    }

    fn error(&self, error: &io::Error) -> Error {
        Error::Folder { path: self.0.clone(), reason: error.to_string() }
    }
}
