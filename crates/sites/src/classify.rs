//! Brings the verdicts of sites up to date with their pages and with the published profiles.

use store::Db;
use store::sites::{Page, Site, Status, SurveyKind};

use crate::categories::Tree;
use crate::judge::{Judge, UNSURE};
use crate::{Result, SYSTEM_USER, Sites, audit, examples, text, views};

const SITES_AT_ONCE: usize = 20;

impl Sites {
    /// Classifies a few of the sites that are behind, and says how many.
    pub(crate) fn classify_some(&self) -> Result<usize> {
        let judge = self.judge()?;
        let behind = self.store.read(|db| db.sites_behind(judge.edition, SITES_AT_ONCE))?;
        // Scoring is the slow part, so it keeps no writer waiting.
        let mut scored = Vec::new();
        for site in &behind {
            let pages = self.store.read(|db| db.pages_of(site.id))?;
            for page in pages.into_iter().filter(|page| page.edition < judge.edition) {
                scored.push(self.score(&judge, page)?);
            }
        }
        if !behind.is_empty() {
            self.write(|db| {
                for page in &scored {
                    if let Some(stored) = db.page(page.id)?.filter(|stored| stored.checksum == page.checksum) {
                        let (margins, edition) = (page.margins.clone(), page.edition);
                        db.save_page(Some(&stored), &Page { margins, edition, ..stored.clone() })?;
                    }
                }
                let tree = Tree::load(db)?;
                behind.iter().try_for_each(|site| decide(db, &judge, &tree, site.id))
            })?;
        }
        Ok(behind.len())
    }

    pub(crate) fn score(&self, judge: &Judge, page: Page) -> Result<Page> {
        let text = text::expand(&self.store.read(|db| db.compressed_text(page.id))?)?;
        Ok(Page { margins: judge.margins(&text), edition: judge.edition, ..page })
    }
}

fn decide(db: &Db, judge: &Judge, tree: &Tree, id: i64) -> Result<()> {
    let (Some(before), pages) = (db.site(id)?, db.pages_of(id)?) else { return Ok(()) };
    // A survey has changed a page meanwhile; the site's turn comes again.
    if pages.iter().any(|page| page.edition < judge.edition) {
        return Ok(());
    }
    let mut site = Site { edition: Some(judge.edition), ..before.clone() };
    if site.status != Status::Deleted {
        if let Some(categories) = site.teaches.take() {
            examples::teach_site(db, SYSTEM_USER, &site, &categories)?;
        }
        let verdict = judge.verdict(&pages);
        site.confidence = Some(verdict.confidence);
        if site.decided_by.is_none() {
            (site.status, site.categories) = (Status::Classified, verdict.categories);
        }
        if site.next_survey == Some(SurveyKind::Extended) && is_unsure(&site) && !judge.categories.is_empty() {
            site.due_at = Some(store::now());
        }
    }
    if site.verdict() != before.verdict() {
        site.changed_at = store::now();
        let (old, new) = (views::logged(&before, tree), views::logged(&site, tree));
        audit::record(db, SYSTEM_USER, "site.classify", &site.host, old, new)?;
    }
    Ok(db.save_site(Some(&before), &site)?)
}

pub(crate) fn is_unsure(site: &Site) -> bool {
    site.status == Status::Classified && site.confidence.is_some_and(|confidence| confidence < UNSURE)
}
