//! Budgets that end calendars, session ids, facets, soft 404s and mirrors, and leave the rest of a host alone.
//!
//! A page that brings nothing new is charged to its address pattern, and one that does earns a little back.

use foldhash::HashSet;
use scan::Page;
use store::{Address, Db, Task, host_key};
use url::Url;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::address;

pub const REASON: &str = "pages with addresses like this one brought nothing new";

/// Of each pattern. The costs below are set so that it lasts for the numbers of pages that the manual gives.
const BUDGET: i64 = 2000;
/// For a copy of another page, or a self-made date or query that differs only in its numbers: fifty of these.
const BARREN: i64 = 40;
/// For any other page that its own pattern led to, and that differs from another only in its numbers.
const RENUMBERED: i64 = 10;
/// For new text that leads only to its own kind: a facet or a date, or, with one parameter, more likely an article.
const COMBINED: i64 = 8;
const SERIAL: i64 = 2;
const EARNED_BY_NEWS: i64 = 10;
const EARNED_BY_FIND: i64 = BUDGET / 4;
const MAX_REMEMBERED: usize = 100_000;

/// What the budgets need to know of a visited page.
pub struct Footprint {
    pattern: i64,
    content: i64,
    /// The content without its numbers; only for a page that its own pattern led to.
    outline: Option<i64>,
    /// For a date or a query that its own pattern led to: what new text costs where it leads nowhere else.
    dead_end_cost: Option<i64>,
}

impl Footprint {
    pub fn of_page(page: &Page, here: &Address) -> Self {
        let looped = here.looped;
        let mut hasher = Xxh3::new();
        hasher.update(page.text.as_bytes());
        let outline = looped.then(|| host_key(&page.url, outline_of(&page.text)));
        // A long link may hold a session id, and short ones tell apart pages that have no text.
        page.links.iter().filter(|link| link.href.len() < 32).for_each(|link| hasher.update(link.href.as_bytes()));
        // A frame is part of the page, however long its address.
        let frames = page.links.iter().filter(|link| link.embedded).filter_map(|link| page.base.join(link.href).ok());
        frames.filter_map(address::normalise).for_each(|frame| hasher.update(frame.as_str().as_bytes()));
        let pattern = address::pattern(&page.url);
        let content = host_key(&page.url, hasher.digest());
        let cost = if page.url.query().is_some_and(|query| !query.contains('&')) { SERIAL } else { COMBINED };
        Self { pattern, content, outline, dead_end_cost: (looped && address::is_open_ended(&page.url)).then_some(cost) }
    }

    pub fn of_redirect(from: &Url, to: &Url, here: &Address) -> Self {
        let content = host_key(from, xxh3_64(to.as_str().as_bytes()));
        Self { pattern: address::pattern(from), content, outline: None, dead_end_cost: here.looped.then_some(BARREN) }
    }

    pub fn checksum(&self) -> i64 {
        self.content
    }
}

/// Equal for texts that differ only in their numbers. Sums, unlike a hash, need no copy without the digits.
fn outline_of(text: &str) -> u64 {
    let letters = text.bytes().map(|byte| if byte.is_ascii_digit() || byte == b'-' { 0 } else { u16::from(byte) });
    let add =
        |(sum, squares): (u16, u16), letter: u16| (sum.wrapping_add(letter), squares.wrapping_add(letter * letter));
    let (sum, squares) = letters.fold((0, 0), add);
    xxh3_64([sum.to_le_bytes(), squares.to_le_bytes()].as_flattened())
}

/// Whether the pattern of this address has spent its budget.
pub fn is_exhausted(db: &Db, url: &Url) -> store::Result<bool> {
    Ok(db.spent(address::pattern(url))? >= BUDGET)
}

#[derive(Default)]
pub struct Traps {
    exhausted: HashSet<i64>,
    /// The patterns that have something to earn back.
    charged: HashSet<i64>,
}

impl Traps {
    /// Whether this is a page whose pattern has spent its budget.
    pub fn holds(&self, address: &Address) -> bool {
        let is_exhausted = |url| self.exhausted.contains(&address::pattern(&url));
        !self.exhausted.is_empty() && address.task == Task::Page && address.url.parse().is_ok_and(is_exhausted)
    }

    /// Settles a page that had a candidate not met before.
    pub fn reward(&self, db: &Db, page: &Footprint) -> store::Result<()> {
        if self.charged.contains(&page.pattern) { db.spend(page.pattern, -EARNED_BY_FIND).map(drop) } else { Ok(()) }
    }

    /// Settles a page that had no new candidate; false if it has been seen so often that its links are dropped.
    pub fn settle(
        &mut self,
        db: &Db,
        page: &Footprint,
        leads_elsewhere: impl FnOnce(&Self) -> bool,
    ) -> store::Result<bool> {
        let copies = db.spend(page.content, 1)?;
        let is_renumbered = page.outline.map_or(Ok(0), |outline| db.spend(outline, 1))? > 1;
        let cost = match page.dead_end_cost.filter(|_| !leads_elsewhere(self)) {
            _ if copies > 1 => BARREN,
            Some(_) if is_renumbered => BARREN,
            Some(cost) => cost,
            None if is_renumbered => RENUMBERED,
            None => -EARNED_BY_NEWS,
        };
        if self.charged.len() > MAX_REMEMBERED {
            *self = Self::default();
        }
        if cost > 0 {
            self.charged.insert(page.pattern);
        }
        if self.charged.contains(&page.pattern) && db.spend(page.pattern, cost)? >= BUDGET {
            self.exhausted.insert(page.pattern);
        }
        Ok(copies * BARREN <= BUDGET)
    }
}
