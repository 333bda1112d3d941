//! Other hosts that a page takes scripts from. Many are dead, and none of those may hold the page up.

use std::time::Duration;

use outcome::{Cause, Failure};
use url::Url;

use crate::context::Context;

/// A look-up, a handshake and a request take less across the world, even with a packet lost.
const FIRST_ANSWER_TIME: Duration = Duration::from_secs(4);

/// Waits for the host's robots.txt, which is the first thing that it is asked for.
///
/// If that takes long, the request goes on without the page, so that a host that is only slow is known by the time
/// that the page is read again. All pages share the one request and its deadline.
pub async fn first_answer(context: &Context, file: &Url) -> Result<(), Failure> {
    if context.fetcher.knows_robots(file) {
        return Ok(());
    }
    let fetcher = context.fetcher.clone();
    let site = file.clone();
    let mut greeting = context.files.greeting_of(file, async move { drop(fetcher.sitemaps(&site).await) });
    match tokio::time::timeout_at(greeting.began + FIRST_ANSWER_TIME, greeting.ended.changed()).await {
        Ok(_) => Ok(()),
        Err(_) => Err(Failure::new(Cause::Timeout, format!("its host has not answered within {FIRST_ANSWER_TIME:?}"))),
    }
}
