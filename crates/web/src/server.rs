//! The running portal: its connections, and the work that goes on beside them.

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{Portal, connections, routes};

/// Both cost one small read while nothing has changed, and an editor waits to see the change.
const INDEX_PAUSE: Duration = Duration::from_secs(1);
const PUBLISHING_PAUSE: Duration = Duration::from_secs(2);
/// A model that cannot be loaded is tried again this often.
const LEARNING_PAUSE: Duration = Duration::from_secs(3);
/// After a minute a client has its whole quota of previews again.
const FORGETTING_PAUSE: Duration = Duration::from_secs(60);
/// Locating goes through all hosts, for a map that may lag.
const LOCATING_PAUSE: Duration = Duration::from_secs(300);

impl Portal {
    /// Answers requests, and keeps the index up to date, until `stop` is cancelled.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) -> std::io::Result<()> {
        let locating = stop.clone();
        let locate = move |portal: &Self| match &portal.ip_database {
            Some(database) => Ok(database.locate_hosts(&portal.store, || locating.is_cancelled())?),
            None => Ok(()),
        };
        let learning = stop.clone();
        let learn = move |portal: &Self| Ok(portal.index.learn(NonZeroUsize::MIN, |_| !learning.is_cancelled())?);
        tokio::select! {
            () = connections::serve(listener, routes::router(&self), &stop) => Ok(()),
            never = self.repeat(INDEX_PAUSE, Self::update_index) => match never {},
            never = self.repeat(LEARNING_PAUSE, learn) => match never {},
            never = self.repeat(PUBLISHING_PAUSE, Self::follow_publications) => match never {},
            never = self.repeat(FORGETTING_PAUSE, Self::forget_idle_clients) => match never {},
            never = self.repeat(LOCATING_PAUSE, locate) => match never {},
        }
    }

    fn update_index(&self) -> anyhow::Result<()> {
        let outcome = self.index.catch_up();
        self.index_is_failing.store(outcome.is_err(), Relaxed);
        Ok(outcome?)
    }

    /// Brings sites and layers up to date with the profiles that have been published.
    fn follow_publications(&self) -> anyhow::Result<()> {
        self.sites.reclassify()?;
        Ok(catalogue::retag(&self.store).map(drop)?)
    }

    fn forget_idle_clients(&self) -> anyhow::Result<()> {
        self.preview_rate.iter().for_each(|rate| rate.retain_recent());
        self.unblock_rate.retain_recent();
        Ok(())
    }

    /// A failure is logged when it begins, not every time.
    async fn repeat(
        &self,
        pause: Duration,
        work: impl Fn(&Self) -> anyhow::Result<()> + Clone + Send + 'static,
    ) -> Infallible {
        let mut known_failure = None;
        loop {
            let portal = self.clone();
            let work = work.clone();
            let outcome = tokio::task::spawn_blocking(move || work(&portal)).await;
            let failure = outcome.unwrap_or_else(|panic| Err(panic.into())).err().map(|error| error.to_string());
            if let Some(reason) = failure.as_ref().filter(|_| failure != known_failure) {
                eprintln!("The portal cannot keep up to date: {reason}");
            }
            known_failure = failure;
            tokio::time::sleep(pause).await;
        }
    }
}
