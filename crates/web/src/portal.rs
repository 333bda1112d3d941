//! What all handlers share.

use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use accounts::{Accounts, Client};
use axum::http::HeaderValue;
use catalogue::{IpDatabase, Overview};
use fetch::Fetcher;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use search::{Index, ModelSource, Query};
use store::{Db, Store};
use tokio::sync::{Mutex, Semaphore};

use crate::cache::Cache;
use crate::figures::Figures;
use crate::shares::{Shares, Work};
use crate::{Problem, Settings, export};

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
    pub(crate) unblock_rate: DefaultKeyedRateLimiter<Client>,
    figures: Cache<Figures>,
    overview: Cache<Overview>,
    crawl_status: Cache<crawl::Status>,
    pub(crate) ip_database: Option<IpDatabase>,
    pub(crate) shares: Shares,
    pub(crate) open_exports: Arc<Semaphore>,
    waiting_for_index: Arc<Mutex<()>>,
    /// Whether the last attempt to bring the index up to date has failed.
    pub(crate) index_is_failing: AtomicBool,
}

impl Deref for Portal {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Portal {
    pub fn new(store: Store, fetcher: Arc<Fetcher>, settings: Settings, model: ModelSource) -> anyhow::Result<Self> {
        settings.validate().map_err(anyhow::Error::msg)?;
        let ip_database = settings.ip_database.as_deref().map(IpDatabase::open).transpose();
        Ok(Self(Arc::new(Shared {
            index: Index::open(&store, model)?,
            sites: sites::Sites::new(store.clone()),
            accounts: Accounts::new(store.clone()),
            preview_rate: NonZeroU32::new(settings.previews_per_minute).map(Quota::per_minute).map(RateLimiter::keyed),
            ip_database: ip_database.map_err(anyhow::Error::msg)?,
            unblock_rate: RateLimiter::keyed(crate::blocked::REQUEST_QUOTA),
            figures: Cache::default(),
            overview: Cache::default(),
            crawl_status: Cache::default(),
            content_policy: settings.content_policy().map_err(anyhow::Error::msg)?,
            shares: Shares::default(),
            open_exports: Arc::new(Semaphore::new(export::MAX_OPEN)),
            waiting_for_index: Arc::default(),
            index_is_failing: AtomicBool::default(),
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
                land_cover: records::LandCoverOverview::new(&self.index, self.ip_database.as_ref())?,
                crawl: self.crawl_status()?,
            })
        })
    }

    /// Runs work that blocks, such as a transaction, off the threads that answer requests, in the share of its route.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.in_share(Work::of_route(), work).await
    }

    /// For the slow requests of a route that also gets quick ones.
    pub async fn expensive<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.in_share(Work::of_route().made_expensive(), work).await
    }

    /// For work that needs the index. It takes no place while that is being built.
    pub async fn searching<T: Send + 'static>(
        &self,
        is_expensive: bool,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        if !self.index.is_ready() {
            let turn = self.waiting_for_index.clone().lock_owned().await;
            let index = self.index.clone();
            let wait = move || {
                let _turn = turn;
                if index.is_ready() { Ok(()) } else { index.catch_up() }
            };
            tokio::task::spawn_blocking(wait).await.map_err(Problem::internal)??;
        }
        if is_expensive { self.expensive(work).await } else { self.blocking(work).await }
    }

    async fn in_share<T: Send + 'static>(
        &self,
        kind: Work,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let portal = self.clone();
        self.shares.of(kind).place().await?.run(move || work(&portal)).await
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
