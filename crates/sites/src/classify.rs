//! Brings the verdicts of sites up to date with their pages and with the published profiles.

use std::sync::Arc;

use store::Db;
use store::sites::{Obstacle, Page, Site, Status, SurveyKind};

use crate::judge::{Judge, UNSURE};
use crate::review::Ruling;
use crate::tree::Tree;
use crate::{Result, SYSTEM_USER, Sites, audit, edition, examples, text, views};

/// Few, so that the transaction is short and the scheduler soon has its turn again.
const SITES_AT_ONCE: usize = 20;
/// So many of a site's pages tell its language.
const PAGES_FOR_LANGUAGE: usize = 5;

impl Sites {
    /// The published profiles, loaded again only when they have changed.
    pub(crate) fn judge(&self) -> Result<Arc<Judge>> {
        let mut kept = self.judge.lock();
        let current = self.store.read(edition::current)?;
        if let Some(judge) = kept.as_ref().filter(|judge| judge.edition == current) {
            return Ok(judge.clone());
        }
        self.adopt_profiles()?;
        let judge = self.read(|db| Ok(Judge::load(db, &Tree::load(db)?, &[])?))?;
        Ok(kept.insert(Arc::new(judge)).clone())
    }

    /// Classifies every site that is behind its pages or the published profiles, and says how many there were.
    pub fn reclassify(&self) -> Result<usize> {
        // Without surveyed sites there is no need to load the profiles.
        if self.store.read(|db| db.sites_behind(i64::MAX, 1))?.is_empty() {
            return Ok(0);
        }
        let mut total = 0;
        while let count @ 1.. = self.classify_some()? {
            total += count;
        }
        Ok(total)
    }

    /// Classifies a few of the sites that are behind, and says how many.
    pub(crate) fn classify_some(&self) -> Result<usize> {
        let judge = self.judge()?;
        let behind = self.store.read(|db| db.sites_behind(judge.edition, SITES_AT_ONCE))?;
        // Scoring is the slow part, so it keeps no writer waiting.
        let mut scored = Vec::new();
        let mut unable = Vec::new();
        for site in &behind {
            let pages = self.store.read(|db| db.pages_of(site.id))?;
            unable.push(self.unable_to_read(&judge, &pages)?);
            for page in pages.into_iter().filter(|page| page.edition < judge.edition) {
                scored.push(self.score(&judge, page)?);
            }
        }
        if !behind.is_empty() {
            self.write(|db| {
                for page in &scored {
                    if let Some(stored) = db.page(page.id)?.filter(|stored| stored.checksum == page.checksum) {
                        let margins = page.margins.clone();
                        let edition = page.edition;
                        db.save_page(Some(&stored), &Page { margins, edition, ..stored.clone() })?;
                    }
                }
                let tree = Tree::load(db)?;
                behind.iter().zip(&unable).try_for_each(|(site, unable)| decide(db, &judge, &tree, site.id, unable))
            })?;
        }
        Ok(behind.len())
    }

    /// The categories whose profiles do not know the language of these pages.
    pub(crate) fn unable_to_read(&self, judge: &Judge, pages: &[Page]) -> Result<Vec<i64>> {
        if !judge.minds_languages() {
            return Ok(Vec::new());
        }
        let text = |page: &Page| text::expand(&self.store.read(|db| db.compressed_text(page.id))?);
        Ok(judge.unable_to_read(&pages.iter().take(PAGES_FOR_LANGUAGE).map(text).collect::<Result<Vec<_>>>()?))
    }

    /// With the margins that this judge gives, also where the stored ones are behind.
    pub(crate) fn scored(&self, judge: &Judge, pages: Vec<Page>) -> Result<Vec<Page>> {
        pages
            .into_iter()
            .map(|page| if page.edition < judge.edition { self.score(judge, page) } else { Ok(page) })
            .collect()
    }

    pub(crate) fn score(&self, judge: &Judge, page: Page) -> Result<Page> {
        let text = text::expand(&self.store.read(|db| db.compressed_text(page.id))?)?;
        Ok(Page { margins: judge.margins(&text), edition: judge.edition, ..page })
    }
}

fn decide(db: &Db, judge: &Judge, tree: &Tree, id: i64, unable: &[i64]) -> Result<()> {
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
        let is_foreign = is_foreign(judge, unable) && verdict.categories.iter().all(|id| unable.contains(id));
        site.confidence = Some(if is_foreign { 0.0 } else { verdict.confidence });
        db.change_findings(id, |findings| {
            let of_survey = findings.obstacle.filter(|it| *it != Obstacle::Language);
            findings.obstacle = of_survey.or(is_foreign.then_some(Obstacle::Language));
        })?;
        Ruling::on(db, judge, tree, id, &verdict, unable)?.enact(db, &mut site)?;
        if site.next_survey == Some(SurveyKind::Extended) && is_unsure(&site) && !judge.categories.is_empty() {
            site.due_at = Some(store::now());
        }
    }
    if site.verdict() != before.verdict() {
        site.changed_at = store::now();
        let old = views::logged(&before, tree);
        let new = views::logged(&site, tree);
        audit::record(db, SYSTEM_USER, "site.classify", &site.host, old, new)?;
    }
    Ok(db.save_site(Some(&before), &site)?)
}

/// Whether no learned profile can read the site. A typed list names no language, and so vouches for none.
fn is_foreign(judge: &Judge, unable: &[i64]) -> bool {
    let learned = judge.classifier.profiles().iter().filter(|profile| profile.is_learned());
    !unable.is_empty() && unable.len() == learned.count()
}

pub(crate) fn is_unsure(site: &Site) -> bool {
    site.status == Status::Classified && site.confidence.is_some_and(|confidence| confidence < UNSURE)
}
