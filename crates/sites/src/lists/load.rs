//! Brings the claims of one list in line with its entries. Only sites that differ are written, so only they go to
//! the filters. All that is new comes before anything goes, so a load that is broken off blocks too much, not too little.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;
use store::Db;
use store::sites::{Claim, Decider, Listed, Origin, Site, SiteList, Status};

use super::Progress;
use super::entries::Entries;
use crate::claims::Revision;
use crate::tree::Tree;
use crate::{Error, Result, Sites, audit, views};

const ENTRIES_AT_ONCE: usize = 20_000;
/// So many changed sites can mislead the database's planner.
const LARGE_LOAD: usize = 5000;

/// What a list did to the sites.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Sites that stay as they are because an editor has decided on them or deleted them.
    pub kept: usize,
    /// Sites that the list no longer holds.
    pub removed: usize,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.unchanged += other.unchanged;
        self.kept += other.kept;
        self.removed += other.removed;
    }
}

/// What becomes of the claims that the list had.
pub enum Earlier {
    Stay,
    /// But for those of these categories.
    Go(BTreeSet<i64>),
}

pub struct Load<'a> {
    pub sites: &'a Sites,
    pub user: &'a str,
    pub list: &'a SiteList,
    pub entries: &'a Entries,
    pub earlier: Earlier,
    pub progress: Progress<'a>,
}

impl Load<'_> {
    pub fn run(&self) -> Result<Counts> {
        let (is_stored, gone) = match self.earlier {
            Earlier::Stay => (vec![false; self.entries.len()], Vec::new()),
            Earlier::Go(_) => self.compare()?,
        };
        let differs = |site: &Range<usize>| is_stored[site.clone()].contains(&false);
        let total = self.entries.sites().filter(differs).count();
        let mut counts = Counts { unchanged: self.entries.sites().count() - total, ..Counts::default() };
        let report = |done: usize| (self.progress)(&format!("storing {done} of {} sites", total + gone.len()));
        self.sites.write_in_parts(self.entries.sites().filter(differs), |part, done| {
            report(done);
            counts += self.sites.write(|db| self.put(db, part))?;
            Ok(())
        })?;
        self.sites.write_in_parts(gone.iter().copied(), |part, done| {
            report(total + done);
            counts.removed += self.sites.write(|db| self.take_out(db, part))?;
            Ok(())
        })?;
        if total + gone.len() >= LARGE_LOAD {
            self.sites.store.write(Db::renew_site_statistics)?;
        }
        Ok(counts)
    }

    fn keeps(&self, category: i64) -> bool {
        !matches!(&self.earlier, Earlier::Go(spared) if !spared.contains(&category))
    }

    /// For each entry, whether it is stored as it should be; and the sites that have no entry any more.
    fn compare(&self) -> Result<(Vec<bool>, Vec<i64>)> {
        let mut is_stored = vec![false; self.entries.len()];
        let mut outdated = Vec::new();
        let mut gone = Vec::new();
        let mut last: Option<Listed> = None;
        for done in (0..).step_by(ENTRIES_AT_ONCE) {
            (self.progress)(&format!("comparing with the stored list: {done} entries"));
            let mut part =
                self.sites.store.read(|db| db.listed_by(self.list.origin(), last.as_ref(), ENTRIES_AT_ONCE))?;
            for stored in &part {
                let site = self.entries.of_host(&stored.host);
                match site.clone().find(|place| self.entries.get(*place).category() == stored.category) {
                    Some(place) => is_stored[place] = true,
                    None if self.keeps(stored.category) => {}
                    None if site.is_empty() => gone.push(stored.site),
                    None => outdated.push(site.start),
                }
            }
            last = part.pop();
            if last.is_none() {
                break;
            }
        }
        outdated.into_iter().for_each(|place| is_stored[place] = false);
        gone.dedup();
        Ok((is_stored, gone))
    }

    fn put(&self, db: &Db, part: &[Range<usize>]) -> Result<Counts> {
        let tree = self.begin(db)?;
        let hosts = || part.iter().map(|site| self.entries.get(site.start).host());
        let known = db.sites_named(hosts())?;
        let mut revision = Revision::of(db, &known)?;
        let mut known: HashMap<String, Site> = known.into_iter().map(|site| (site.host.clone(), site)).collect();
        let mut ids = db.next_site_id()?..;
        let mut counts = Counts::default();
        let mut changes = Vec::new();
        let now = store::now();
        for (host, places) in hosts().zip(part) {
            let entries = || places.clone().map(|place| self.entries.get(place));
            let before = known.remove(host);
            let new = || Site { next_survey: None, ..Site::new(ids.next().unwrap_or_default(), host, now) };
            let mut site = before.clone().unwrap_or_else(new);
            let is_kept = site.status == Status::Deleted || site.decided_by == Some(Decider::Editor);
            if let Some(address) = entries().find_map(|entry| entry.address()).filter(|_| site.pages == 0 && !is_kept) {
                site.address = address.into();
            }
            // A merge may have happened since the names were resolved.
            self.revise(&mut revision, &mut site, entries().map(|entry| tree.current(entry.category())).collect());
            match &before {
                _ if is_kept => counts.kept += 1,
                Some(before) if *before == site => counts.unchanged += 1,
                Some(before) if before.status != Status::Unlisted => counts.changed += 1,
                _ => counts.added += 1,
            }
            changes.push((before, site));
        }
        self.save(db, &tree, revision, changes).map(|()| counts)
    }

    fn take_out(&self, db: &Db, part: &[i64]) -> Result<usize> {
        let tree = self.begin(db)?;
        let known = db.sites_with_ids(part)?;
        let mut revision = Revision::of(db, &known)?;
        let revised = |before: Site| {
            let mut site = before.clone();
            self.revise(&mut revision, &mut site, Vec::new());
            (Some(before), site)
        };
        let changes = known.into_iter().map(revised).collect();
        self.save(db, &tree, revision, changes).map(|()| part.len())
    }

    /// Claims of a list that somebody has removed meanwhile would stay for ever.
    fn begin(&self, db: &Db) -> Result<Tree> {
        match db.site_list(self.list.id)? {
            Some(now) if (now.created_at, now.is_leaving) == (self.list.created_at, self.list.is_leaving) => {
                Ok(Tree::load(db)?)
            }
            _ => Err(Error::Invalid(format!("the list {:?} has been removed meanwhile", self.list.name))),
        }
    }

    fn revise(&self, revision: &mut Revision, site: &mut Site, mut categories: Vec<i64>) {
        let origin = self.list.origin();
        // What is said last counts: a `none` clears the earlier categories, and a category the earlier `none`.
        if categories != [Claim::NONE] {
            let earlier = revision.claims_of(site.id).iter().filter(|claim| claim.origin == origin);
            categories.extend(earlier.map(|claim| claim.category).filter(|id| *id != Claim::NONE && self.keeps(*id)));
        }
        let claims: BTreeSet<Claim> = categories.into_iter().map(|category| Claim { origin, category }).collect();
        revision.replace(site, origin, claims.into_iter().collect());
    }

    fn save(&self, db: &Db, tree: &Tree, revision: Revision, mut changes: Vec<(Option<Site>, Site)>) -> Result<()> {
        changes.retain(|(before, site)| before.as_ref() != Some(site));
        let now = store::now();
        // Renewals change sites by the million, of which only those matter that somebody has met.
        let logs_all = matches!((&self.earlier, self.list.origin()), (Earlier::Stay, Origin::Import(_)));
        for (before, site) in &mut changes {
            site.changed_at = now;
            let is_logged = |it: &&Site| it.verdict().is_some() && (logs_all || it.pages > 0 || it.rating > 0);
            if let Some(before) = before.as_ref().filter(is_logged) {
                let [old, new] = [before, site].map(|site| views::logged(site, tree));
                audit::record(db, self.user, "site.change", &site.host, old, new)?;
            }
        }
        revision.write(db)?;
        Ok(db.save_sites(&changes)?)
    }
}

/// The number of entries of each category.
pub fn sizes(entries: &Entries) -> BTreeMap<i64, u64> {
    let mut sizes = BTreeMap::new();
    (0..entries.len()).for_each(|place| *sizes.entry(entries.get(place).category()).or_default() += 1);
    sizes
}
