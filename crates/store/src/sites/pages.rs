//! The pages that surveys have read.

use std::collections::BTreeSet;

use super::Words;
use super::postings::{Key, PAGE_SLOTS, Refiling};
use crate::sql::{Row, json, values};
use crate::{Db, Result};

/// The most pages that a survey may read. A site has room for those of two surveys.
pub const MAX_PAGES: u32 = 120;

#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub id: i64,
    pub site: i64,
    pub address: String,
    pub title: String,
    pub checksum: i64,
    pub key_terms: Vec<String>,
    /// The score less the threshold, for each category that the page belongs to or comes near.
    pub margins: Vec<(i64, f64)>,
    /// Of the rules that gave the margins; below zero while there are none.
    pub edition: i64,
    pub created_at: i64,
    pub changed_at: i64,
    pub surveyed_at: i64,
}

impl Page {
    pub fn categories(&self) -> impl Iterator<Item = i64> {
        self.margins.iter().filter(|(_, margin)| *margin >= 0.0).map(|(category, _)| *category)
    }

    /// An id that none of a site's pages has.
    pub fn free_id(site: i64, pages: &[Page]) -> Option<i64> {
        (site * PAGE_SLOTS + 1..(site + 1) * PAGE_SLOTS).find(|id| pages.iter().all(|page| page.id != *id))
    }

    fn keys(&self) -> BTreeSet<Key> {
        self.categories().map(Key::page_category).collect()
    }

    pub(super) fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            site: row.get("site")?,
            address: row.get("address")?,
            title: row.get("title")?,
            checksum: row.get("checksum")?,
            key_terms: row.json("key_terms")?,
            margins: row.json("margins")?,
            edition: row.get("edition")?,
            created_at: row.get("created_at")?,
            changed_at: row.get("changed_at")?,
            surveyed_at: row.get("surveyed_at")?,
        })
    }
}

impl Db {
    pub fn page(&self, id: i64) -> Result<Option<Page>> {
        self.first("SELECT * FROM pages WHERE id = $1", &values![id], Page::read)
    }

    pub fn pages_of(&self, site: i64) -> Result<Vec<Page>> {
        self.list("SELECT * FROM pages WHERE site = $1 ORDER BY id", &values![site], Page::read)
    }

    pub fn compressed_text(&self, page: i64) -> Result<Vec<u8>> {
        Ok(self
            .first("SELECT compressed FROM page_texts WHERE id = $1", &values![page], Row::only)?
            .unwrap_or_default())
    }

    /// `before` is the page as this transaction read it.
    pub fn save_page(&self, before: Option<&Page>, page: &Page) -> Result<()> {
        let mut refiling = Refiling::default();
        refiling.change(page.id, &before.map(Page::keys).unwrap_or_default(), &page.keys());
        refiling.write(self)?;
        let sql = "INSERT INTO pages VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO UPDATE
                   SET address = $3, title = $4, checksum = $5, key_terms = $6, margins = $7, edition = $8,
                   changed_at = $10, surveyed_at = $11";
        let row = values![
            page.id,
            page.site,
            &page.address,
            &page.title,
            page.checksum,
            json(&page.key_terms),
            json(&page.margins),
            page.edition,
            page.created_at,
            page.changed_at,
            page.surveyed_at,
        ];
        self.execute(sql, &row)
    }

    pub fn save_text(&self, page: i64, compressed: &[u8], words: &Words) -> Result<()> {
        let mut refiling = Refiling::default();
        refiling.change(page, &self.remove_text(page)?.0, &words.0);
        refiling.write(self)?;
        self.execute("INSERT INTO page_texts VALUES ($1, $2, $3)", &values![page, compressed, &words.to_bytes()[..]])
    }

    pub fn remove_page(&self, page: &Page) -> Result<()> {
        let mut refiling = Refiling::default();
        let mut keys = self.remove_text(page.id)?.0;
        keys.extend(page.keys());
        refiling.change(page.id, &keys, &BTreeSet::new());
        refiling.write(self)?;
        self.execute("DELETE FROM pages WHERE id = $1", &values![page.id])
    }

    fn remove_text(&self, page: i64) -> Result<Words> {
        let keys =
            self.first("DELETE FROM page_texts WHERE id = $1 RETURNING keys", &values![page], Row::only::<Vec<u8>>)?;
        Ok(Words::from_bytes(&keys.unwrap_or_default()))
    }
}
