//! One reading of one source.

use std::time::Duration;

use fetch::{FetchError, Fetcher, Purpose, Request, Response};
use outcome::{Cause, Prospect, retry};
use store::Store;
use url::Url;

use super::{SourceError, SourceSettings};
use crate::Seed;

/// Several times the size of the largest list.
const MAX_BYTES: usize = 64 << 20;
/// In seconds.
pub const USUAL_PAUSES: [u64; 3] = [1, 2, 4];

pub struct Reading<'a> {
    pub fetcher: &'a Fetcher,
    pub store: &'a Store,
    pub settings: &'a SourceSettings,
    pub seeds: Vec<Seed>,
}

impl Reading<'_> {
    pub async fn get(&self, url: Url) -> Result<Response, FetchError> {
        self.ask(&request(url), &USUAL_PAUSES).await
    }

    /// Asks again after each of these pauses, or after the one that the server names, while it is overloaded. A reading
    /// has no place in the frontier to go on from, so it holds out for longer than a visit.
    pub async fn ask(&self, request: &Request, pauses: &[u64]) -> Result<Response, FetchError> {
        let mut answer = self.fetcher.fetch(request).await;
        for (earlier, seconds) in pauses.iter().enumerate() {
            let (cause, asked) = match &answer {
                Ok(response) => (response.failure().map(|failure| failure.cause), response.retry_after()),
                Err(error) => (Some(error.cause()), None),
            };
            let Some(cause) = cause.filter(|cause| cause.prospect() == Prospect::Passing) else { break };
            // A server that cannot be reached is not overloaded, and more likely our own network is down.
            let is_reached = matches!(cause, Cause::Status(_) | Cause::Timeout | Cause::BrokenAnswer);
            let pause = asked.unwrap_or(Duration::from_secs(*seconds));
            if !is_reached && earlier > 0 || pause > retry::LONGEST_WAIT {
                break;
            }
            let host = request.url.host_str().unwrap_or_default();
            tracing::info!("{host} is asked again in {} s: {cause}", pause.as_secs());
            tokio::time::sleep(pause).await;
            answer = self.fetcher.fetch(request).await;
        }
        answer
    }
}

pub fn request(url: Url) -> Request {
    Request { max_bytes: MAX_BYTES, patience: 4, ..Request::new(url, Purpose::Configured) }
}

pub fn address(text: &str) -> Result<Url, SourceError> {
    text.parse().map_err(|error| {
        SourceError::Unusable(format!("its address \"{text}\" is not valid ({error}); correct the setting"))
    })
}
