//! One request at a time for a host, and its pause, across the processes that share a store.
//!
//! A host is booked for one request and never while another is waited for, so no two processes block each other.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinError;
use tokio::time::{sleep, timeout};

use crate::error::FetchError;

/// A dead process keeps a host for this long, and for its delay.
const TERM: Duration = Duration::from_secs(6);
const RENEWAL: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
/// Each call takes a connection to the database.
const CALLS_AT_ONCE: usize = 2;

/// Where processes book hosts. Its calls may block.
pub trait Register: Send + Sync {
    /// Takes the host for `term` if it is free; else gives how long it is still taken.
    fn book(&self, host: &str, term: Duration) -> Result<Option<Duration>, String>;

    /// Makes a booked host free after `term`, whether that is sooner or later than before.
    fn keep(&self, host: &str, term: Duration);
}

pub(crate) struct Bookings {
    register: Arc<dyn Register>,
    calls: Semaphore,
}

impl Bookings {
    pub fn new(register: Arc<dyn Register>) -> Self {
        Self { register, calls: Semaphore::new(CALLS_AT_ONCE) }
    }

    /// Books the host while `request` runs, and then for the pause that it gives with its answer.
    pub async fn around<T>(
        &self,
        host: &str,
        delay: Duration,
        request: impl Future<Output = (T, Duration)>,
    ) -> Result<(T, Duration), FetchError> {
        let term = TERM + delay;
        while let Some(taken) = self.book(host, term).await.map_err(FetchError::Unbooked)? {
            sleep(taken.min(POLL)).await;
        }
        let ended = Notify::new();
        let request = async {
            let answer = request.await;
            ended.notify_one();
            answer
        };
        let renewals = async {
            while timeout(RENEWAL, ended.notified()).await.is_err() {
                self.keep(host, term).await;
            }
        };
        let ((answer, pause), ()) = tokio::join!(request, renewals);
        self.keep(host, pause).await;
        Ok((answer, pause))
    }

    async fn book(&self, host: &str, term: Duration) -> Result<Option<Duration>, String> {
        self.call(host, move |register, host| register.book(host, term)).await.map_err(|error| error.to_string())?
    }

    pub async fn keep(&self, host: &str, term: Duration) {
        let _ = self.call(host, move |register, host| register.keep(host, term)).await;
    }

    async fn call<T: Send + 'static>(
        &self,
        host: &str,
        call: impl FnOnce(&dyn Register, &str) -> T + Send + 'static,
    ) -> Result<T, JoinError> {
        let _place = self.calls.acquire().await;
        let register = self.register.clone();
        let host = host.to_owned();
        tokio::task::spawn_blocking(move || call(&*register, &host)).await
    }
}
