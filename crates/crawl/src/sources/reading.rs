//! One reading of one source.

use fetch::{FetchError, Fetcher, Purpose, Request, Response};
use store::Store;
use url::Url;

use super::{SourceError, SourceSettings};
use crate::Seed;

/// Several times the size of the largest list.
const MAX_BYTES: usize = 64 << 20;

pub struct Reading<'a> {
    pub fetcher: &'a Fetcher,
    pub store: &'a Store,
    pub settings: &'a SourceSettings,
    pub seeds: Vec<Seed>,
}

impl Reading<'_> {
    pub async fn get(&self, url: Url) -> Result<Response, FetchError> {
        self.fetcher.fetch_patiently(&request(url)).await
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
