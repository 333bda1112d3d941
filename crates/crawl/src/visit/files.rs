//! Bringing the scripts and configs that the scanner wants for a page.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use fetch::{Purpose, Request, Response};
use scan::{Findings, Page, Step};
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use super::Context;

/// Only so many pages at once may hold more than this of their files.
const HEAVY_BYTES: usize = 2 << 20;
const HEAVY_PAGES: usize = 16;
const REMEMBERED: usize = 4096;

pub struct Files {
    /// Pages that want the same file wait for the first, and then find it in the scanner's cache.
    under_way: parking_lot::Mutex<HashMap<Url, Weak<Mutex<()>>>>,
    heavy_pages: Semaphore,
}

impl Default for Files {
    fn default() -> Self {
        Self { under_way: Default::default(), heavy_pages: Semaphore::new(HEAVY_PAGES) }
    }
}

impl Files {
    fn turn_for(&self, url: &Url) -> Arc<Mutex<()>> {
        let mut under_way = self.under_way.lock();
        if under_way.len() >= REMEMBERED {
            under_way.retain(|_, turn| turn.strong_count() > 0);
        }
        let turn = under_way.get(url).and_then(Weak::upgrade).unwrap_or_default();
        under_way.insert(url.clone(), Arc::downgrade(&turn));
        turn
    }
}

pub async fn scan_page(context: &Context, page: &Page) -> Findings {
    let (mut scan, mut place) = (context.scanner.start(page), None);
    loop {
        let url = match scan.step() {
            Step::Done(findings) => return findings,
            Step::Analyse => {
                tokio::task::block_in_place(|| scan.analyse());
                continue;
            }
            Step::Fetch(mut wanted) => wanted.swap_remove(0),
        };
        if place.is_none() && scan.weight() > HEAVY_BYTES {
            place = context.files.heavy_pages.acquire().await.ok();
        }
        let _turn = context.files.turn_for(&url).lock_owned().await;
        if !scan.supply_from_cache(&url) {
            let request = Request::new(url.clone(), Purpose::Crawl);
            let answer = Box::pin(context.fetcher.fetch_patiently(&request)).await.and_then(Response::successful).ok();
            scan.supply(&url, answer.map(as_file));
        }
    }
}

pub fn as_file(answer: Response) -> scan::File {
    scan::File { content_type: answer.content_type().map(Into::into), url: answer.url, bytes: answer.body }
}
