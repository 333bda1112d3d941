//! Lets a browser wait for a slow map server without holding a connection.
//!
//! A browser opens only six connections to the portal. Tiles from a server that hangs would take them all, and no page
//! could load. So a request that says `Prefer: respond-async` (RFC 7240) is soon answered with 202 while its work goes
//! on, and the same request fetches the result later.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::{Problem, envelope};

/// Most tiles come within this time, and need no second request.
const FIRST_WAIT: Duration = Duration::from_millis(400);
/// Work that is not asked for again is ended, and its result let go.
const KEPT_FOR: Duration = Duration::from_secs(5);
/// Further requests hold their connections.
const MAX_WAITING: usize = 1024;

/// The address, and the range of bytes.
type Key = (Uri, Option<HeaderValue>);

#[derive(Clone, Default)]
pub(crate) struct Waiting(Arc<Mutex<HashMap<Key, Errand>>>);

struct Errand {
    work: JoinHandle<Response>,
    last_asked: Instant,
}

impl Drop for Errand {
    fn drop(&mut self) {
        self.work.abort();
    }
}

/// Stands behind the guard, so a result goes only to someone who may ask for it.
pub(crate) async fn answer_soon(State(waiting): State<Waiting>, request: Request, next: Next) -> Response {
    if request.headers().get("prefer").is_none_or(|wish| wish != "respond-async") {
        return next.run(request).await;
    }
    let key = (request.uri().clone(), request.headers().get(header::RANGE).cloned());
    let begun = waiting.0.lock().remove(&key);
    let wait = match begun {
        Some(_) => Duration::ZERO,
        None if waiting.0.lock().len() >= MAX_WAITING => return next.run(request).await,
        None => FIRST_WAIT,
    };
    let mut errand = begun.unwrap_or_else(|| Errand::begin(request, next));
    if let Ok(done) = timeout(wait, &mut errand.work).await {
        return done.map_err(Problem::internal).into_response();
    }
    waiting.keep(key, errand);
    (StatusCode::ACCEPTED, [(header::CACHE_CONTROL, "no-store")]).into_response()
}

impl Errand {
    fn begin(request: Request, next: Next) -> Self {
        let work = async {
            let answer = timeout(envelope::TIMEOUT, next.run(request)).await;
            answer.map_err(|_| Problem::too_slow(envelope::TIMEOUT)).into_response()
        };
        Self { work: tokio::spawn(work), last_asked: Instant::now() }
    }
}

impl Waiting {
    fn keep(self, key: Key, mut errand: Errand) {
        errand.last_asked = Instant::now();
        self.0.lock().insert(key.clone(), errand);
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            let mut all = self.0.lock();
            if all.get(&key).is_some_and(|errand| errand.last_asked.elapsed() >= KEPT_FOR) {
                all.remove(&key);
            }
        });
    }
}
