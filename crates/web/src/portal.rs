//! The running portal: what handlers share, and the work that goes on beside them.

use std::convert::Infallible;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;
use catalogue::{IpDatabase, Overview};
use fetch::Fetcher;
use search::Index;
use store::{Db, Store};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::cache::Cache;
use crate::pages::overview::Figures;
use crate::rate::RateLimit;
use crate::{Accounts, Problem, Settings, connections, envelope, routes};

/// More than this would only wait for the processor, each with a database connection of its own.
const BLOCKING_CALLS: usize = 16;
const INDEX_PAUSE: Duration = Duration::from_secs(1);
const PUBLISHING_PAUSE: Duration = Duration::from_secs(2);
const LOCATING_PAUSE: Duration = Duration::from_secs(300);

/// The state of every handler. Clones share it.
#[derive(Clone)]
pub struct Portal(Arc<Shared>);

pub struct Shared {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub(crate) sites: sites::Sites,
    pub(crate) accounts: Accounts,
    pub(crate) fetcher: Arc<Fetcher>,
    pub(crate) settings: Settings,
    pub(crate) content_policy: HeaderValue,
    pub(crate) preview_rate: RateLimit,
    pub(crate) figures: Cache<Figures>,
    overview: Cache<Overview>,
    ip_database: Option<IpDatabase>,
    blocking_calls: Arc<Semaphore>,
}

impl Deref for Portal {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Portal {
    pub fn new(store: Store, fetcher: Arc<Fetcher>, settings: Settings) -> anyhow::Result<Self> {
        settings.validate().map_err(anyhow::Error::msg)?;
        let ip_database = settings.ip_database.as_deref().map(IpDatabase::open).transpose();
        Ok(Self(Arc::new(Shared {
            index: Index::open(&store)?,
            sites: sites::Sites::new(store.clone()),
            accounts: Accounts::new(store.clone()),
            preview_rate: RateLimit::per_minute(settings.previews_per_minute),
            ip_database: ip_database.map_err(anyhow::Error::msg)?,
            figures: Cache::default(),
            overview: Cache::default(),
            content_policy: envelope::content_policy(&settings).map_err(anyhow::Error::msg)?,
            blocking_calls: Arc::new(Semaphore::new(BLOCKING_CALLS)),
            store,
            fetcher,
            settings,
        })))
    }

    /// Answers requests, and keeps the index up to date, until `stop` is cancelled.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) -> std::io::Result<()> {
        let locating = stop.clone();
        let locate = move |portal: &Self| match &portal.ip_database {
            Some(database) => Ok(database.locate_hosts(&portal.store, || locating.is_cancelled())?),
            None => Ok(()),
        };
        tokio::select! {
            () = connections::serve(listener, routes::router(&self), &stop) => Ok(()),
            never = self.repeat(INDEX_PAUSE, |portal| Ok(portal.index.catch_up()?)) => match never {},
            never = self.repeat(PUBLISHING_PAUSE, Self::follow_publications) => match never {},
            never = self.repeat(LOCATING_PAUSE, locate) => match never {},
        }
    }

    /// Brings sites and layers up to date with the profiles that have been published.
    fn follow_publications(&self) -> anyhow::Result<()> {
        self.sites.reclassify()?;
        Ok(catalogue::retag(&self.store).map(drop)?)
    }

    /// A failure is logged when it begins, not every time.
    async fn repeat(
        &self,
        pause: Duration,
        work: impl Fn(&Self) -> anyhow::Result<()> + Clone + Send + 'static,
    ) -> Infallible {
        let mut known_failure = None;
        loop {
            let (portal, work) = (self.clone(), work.clone());
            let outcome = tokio::task::spawn_blocking(move || work(&portal)).await;
            let failure = outcome.unwrap_or_else(|panic| Err(panic.into())).err().map(|error| error.to_string());
            if let Some(reason) = failure.as_ref().filter(|_| failure != known_failure) {
                eprintln!("The portal cannot keep up to date: {reason}");
            }
            known_failure = failure;
            tokio::time::sleep(pause).await;
        }
    }

    /// Blocks.
    pub(crate) fn overview(&self) -> store::Result<Arc<Overview>> {
        self.overview.get(|| self.store.snapshot(|db| catalogue::overview(db, self.ip_database.as_ref())))
    }

    /// Runs work that blocks, such as a search or a transaction, off the threads that answer requests.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let place = self.blocking_calls.clone().acquire_owned().await.map_err(Problem::internal)?;
        let portal = self.clone();
        let call = tokio::task::spawn_blocking(move || {
            let _place = place;
            work(&portal)
        });
        call.await.map_err(Problem::internal)?
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnMut(&Db) -> store::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        self.blocking(|portal| Ok(portal.store.read(work)?)).await
    }

    /// One transaction.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnMut(&Db) -> store::Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        self.blocking(|portal| Ok(portal.store.write(work)?)).await
    }
}
