//! The running portal: what handlers share, and the work that goes on beside them.

use std::net::SocketAddr;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;
use axum::serve::ListenerExt;
use fetch::Fetcher;
use search::Index;
use store::{Db, Store};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::{Problem, Settings, envelope, routes};

/// More than this would only wait for the processor, each with a database connection of its own.
const BLOCKING_CALLS: usize = 16;
/// How long answers under way may take once the portal is told to stop.
const LAST_ANSWERS: Duration = Duration::from_secs(2);

/// The state of every handler. Clones share it.
#[derive(Clone)]
pub struct Portal(Arc<Shared>);

pub struct Shared {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub fetcher: Arc<Fetcher>,
    pub(crate) settings: Settings,
    pub(crate) content_policy: HeaderValue,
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
        Ok(Self(Arc::new(Shared {
            index: Index::open(&store)?,
            content_policy: envelope::content_policy(&settings).map_err(anyhow::Error::msg)?,
            blocking_calls: Arc::new(Semaphore::new(BLOCKING_CALLS)),
            store,
            fetcher,
            settings,
        })))
    }

    /// Answers requests, and keeps the index up to date, until `stop` is cancelled.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) -> std::io::Result<()> {
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let service = routes::router(&self).into_make_service_with_connect_info::<SocketAddr>();
        let server = axum::serve(listener, service).with_graceful_shutdown(stop.clone().cancelled_owned());
        let deadline = async {
            stop.cancelled().await;
            tokio::time::sleep(LAST_ANSWERS).await;
        };
        tokio::select! {
            result = server => result,
            () = deadline => Ok(()),
        }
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
