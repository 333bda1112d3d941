//! What all handlers share.

use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::Arc;

use accounts::{Accounts, Client};
use axum::http::HeaderValue;
use catalogue::{IpDatabase, Overview};
use fetch::Fetcher;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use search::{Index, Query};
use store::{Db, Store};
use tokio::sync::Semaphore;

use crate::cache::Cache;
use crate::figures::Figures;
use crate::{Problem, Settings};

/// More than this would only wait for the processor, each with a database connection of its own.
const BLOCKING_CALLS: usize = 16;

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
    /// `None` where the settings allow no previews.
    pub(crate) preview_rate: Option<DefaultKeyedRateLimiter<Client>>,
    figures: Cache<Figures>,
    overview: Cache<Overview>,
    crawl_status: Cache<crawl::Status>,
    pub(crate) ip_database: Option<IpDatabase>,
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
            preview_rate: NonZeroU32::new(settings.previews_per_minute).map(Quota::per_minute).map(RateLimiter::keyed),
            ip_database: ip_database.map_err(anyhow::Error::msg)?,
            figures: Cache::default(),
            overview: Cache::default(),
            crawl_status: Cache::default(),
            content_policy: settings.content_policy().map_err(anyhow::Error::msg)?,
            blocking_calls: Arc::new(Semaphore::new(BLOCKING_CALLS)),
            store,
            fetcher,
            settings,
        })))
    }

    /// Blocks.
    pub(crate) fn overview(&self) -> store::Result<Arc<Overview>> {
        self.overview.get(|| self.store.snapshot(|db| catalogue::overview(db, self.ip_database.as_ref())))
    }

    /// Blocks.
    pub(crate) fn crawl_status(&self) -> store::Result<Arc<crawl::Status>> {
        self.crawl_status.get(|| self.store.snapshot(crawl::public_status))
    }

    /// Blocks.
    pub(crate) fn figures(&self) -> Result<Arc<Figures>, Problem> {
        self.figures.get(|| {
            Ok(Figures {
                catalogue: self.overview()?,
                facets: self.index.search(&Query { limit: 0, ..Query::default() })?.facets,
                crawl: self.crawl_status()?,
            })
        })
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
