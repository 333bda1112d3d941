use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::folder::{Folder, WorkerLock};
use crate::proviso::Provided;
use crate::{Db, Error, Proviso, Result};

const IDLE_CONNECTIONS: usize = 4;
/// How long work waits for a database server that has gone away.
const OUTAGE: Duration = Duration::from_secs(120);

/// The data folder and its database. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    pool: Arc<Pool>,
    /// Whether a write returns only when it would outlast a power cut.
    waits_for_disk: bool,
    provided: Option<Arc<Provided>>,
}

struct Pool {
    folder: Folder,
    server: Option<String>,
    idle: Mutex<Vec<Db>>,
    /// Kept apart so that its page cache stays warm, and so that this process's writers queue fairly.
    writer: Mutex<Option<Db>>,
}

impl Store {
    /// Opens SQLite in `folder`, or the PostgreSQL at `database`, and brings the schema up to date.
    pub fn open(folder: &Path, database: Option<&str>) -> Result<Self> {
        let folder = Folder::open(folder)?;
        let server = database.map(Into::into);
        let pool = Arc::new(Pool { folder, server, idle: Mutex::default(), writer: Mutex::default() });
        let store = Self { pool, waits_for_disk: true, provided: None };
        let db = store.connect()?;
        db.migrate(|format| store.prepare_upgrade(format))?;
        store.pool.idle.lock().push(db);
        Ok(store)
    }

    /// For writes that nobody is told of, and whose work is simply done again if a power cut takes the last of them.
    pub fn for_repeatable_work(self) -> Self {
        Self { waits_for_disk: false, ..self }
    }

    /// For one change, which is refused unless the proviso holds when it begins.
    pub fn provided(self, proviso: Arc<dyn Proviso>) -> Self {
        Self { provided: Some(Arc::new(Provided::new(proviso))), ..self }
    }

    fn prepare_upgrade(&self, format: i64) -> Result<()> {
        if self.is_shared() {
            tracing::warn!("upgrading the database from format {format}; older versions will no longer open it");
            return Ok(());
        }
        self.pool.folder.make_database_private()?;
        let copy = self.pool.folder.keep_copy(format)?;
        tracing::warn!(
            "upgrading the store from format {format}; it is kept as it was in {}, which you may delete",
            copy.display()
        );
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        self.pool.folder.path()
    }

    /// Whether this file is the SQLite database in the data folder.
    pub fn is_kept_in(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| self.pool.folder.database().canonicalize().is_ok_and(|own| own == file))
    }

    /// Whether several workers may share this store.
    pub fn is_shared(&self) -> bool {
        self.pool.server.is_some()
    }

    /// Makes this process the only crawler of a SQLite store, until the file is dropped.
    pub fn lock_crawl(&self) -> Result<File> {
        self.pool.folder.lock_crawl()
    }

    pub fn join_workers(&self) -> Result<WorkerLock> {
        self.pool.folder.join_workers()
    }

    pub fn read<T>(&self, mut work: impl FnMut(&Db) -> Result<T>) -> Result<T> {
        outlast_outage(|| {
            let idle = self.pool.idle.lock().pop();
            let db = idle.map_or_else(|| self.connect(), Ok)?;
            let result = work(&db)?;
            let mut idle = self.pool.idle.lock();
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
        let mut writer = self.pool.writer.lock();
        crate::check_interrupt()?;
        crate::interrupt::run_to_the_end();
        outlast_outage(|| {
            // A connection that met an error is dropped, which rolls its transaction back.
            let db = writer.take().map_or_else(|| self.connect(), Ok)?;
            db.prepare_writes(self.waits_for_disk)?;
            db.begin_write()?;
            let result = match &self.provided {
                Some(provided) => provided.run(&db, &mut work)?,
                None => work(&db)?,
            };
            db.script("COMMIT")?;
            self.provided.iter().for_each(|provided| provided.committed());
            *writer = Some(db);
            Ok(result)
        })
    }

    pub(crate) fn connect(&self) -> Result<Db> {
        match &self.pool.server {
            Some(url) => Db::postgres(url),
            None => Db::sqlite(&self.pool.folder.database()),
        }
    }
}

fn outlast_outage<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    loop {
        crate::check_interrupt()?;
        match attempt() {
            Err(Error::Unreachable(_)) if start.elapsed() < OUTAGE => std::thread::sleep(Duration::from_millis(250)),
            result => return result,
        }
    }
}
