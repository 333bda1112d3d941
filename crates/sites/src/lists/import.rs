//! Taking in a file or a folder. Its sites form a list of their own, which can be removed again.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::Db;
use store::sites::{Claim, Decider, Naming, Site, SiteList, Status, SurveyKind};

use super::entries::Entries;
use super::load::{Counts, Earlier, Load};
use super::read::Reading;
use super::staging::{Source, Staged};
use super::{Progress, naming, register};
use crate::{Error, Result, Sites, audit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Import {
    /// The sites get their categories at once, and are not surveyed.
    #[default]
    Approved,
    /// The sites are surveyed, and their texts become examples.
    Examples,
}

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub mode: Import,
    /// The list to add to, which is created if it is new. Without one, a new list is named after the file.
    pub list: Option<String>,
    /// Whether the entries take the place of all that the named list holds.
    pub replace: bool,
    pub naming: Naming,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Imported {
    /// `None` for examples.
    pub list: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
    /// Lines that cannot be used.
    pub skipped: usize,
    /// What was left out and why: the first lines of each kind, and the files that were not read.
    pub reasons: Vec<String>,
    /// Files of sites that could not be read, with the reason.
    pub unreadable: Vec<String>,
}

/// A list that has been read, before anything of it is stored.
pub(super) struct Prepared {
    reading: Reading,
    paths: Vec<Option<Vec<String>>>,
    /// What the user has named, but the list does not hold.
    unmet: Vec<String>,
}

impl Prepared {
    pub fn entries(&self) -> usize {
        self.reading.names.iter().zip(&self.paths).filter(|(_, path)| path.is_some()).map(|(it, _)| it.entries).sum()
    }

    /// For a load that takes sites out: those of an unreadable file would go too.
    pub fn require_whole(&self) -> Result<()> {
        let refusal = |fault| Error::Invalid(format!("cannot read {fault}; the list stays as it is"));
        self.reading.unreadable.first().map(refusal).map_or(Ok(()), Err)
    }

    /// A mistyped name would leave a category empty.
    pub fn require_names(&self) -> Result<()> {
        let Some(unmet) = self.unmet.first() else { return Ok(()) };
        let names: Vec<String> = self.reading.names.iter().take(100).map(|name| name.path.join("/")).collect();
        Err(Error::Invalid(format!("the list has no category {unmet:?}; its names are: {}", names.join(", "))))
    }
}

impl Sites {
    /// An import that was broken off can be run again.
    pub fn import(
        &self,
        user: &str,
        source: Source<'_>,
        options: &ImportOptions,
        progress: Progress<'_>,
    ) -> Result<Imported> {
        let file = source.name();
        let named = self.list_to_import_into(options)?;
        let prepared = self.prepare(source, &options.naming, progress)?;
        prepared.require_names()?;
        if options.replace {
            prepared.require_whole()?;
        }
        let mut list = named.unwrap_or_default();
        let (entries, mut outcome) = self.name_entries(user, prepared, &mut list, progress)?;
        if entries.len() == 0 {
            return Err(nothing_in(&file, &outcome.reasons));
        }
        if options.mode == Import::Examples {
            self.write_in_parts(entries.sites(), |part, done| {
                progress(&format!("storing {done} sites"));
                outcome.counts += self.write(|db| queue_examples(db, &entries, part))?;
                Ok(())
            })?;
        } else {
            list.checksum = Some(entries.checksum());
            let list = self.write(|db| register::enter(db, &list, &file))?;
            let earlier = if options.replace { Earlier::Go(BTreeSet::new()) } else { Earlier::Stay };
            outcome.counts = Load { sites: self, user, list: &list, entries: &entries, earlier, progress }.run()?;
            self.write(|db| register::finish(db, list.id, &outcome, |_| ()))?;
            outcome.list = Some(list.name);
        }
        let Counts { added, changed, removed, .. } = outcome.counts;
        let summary =
            json!({"as": options.mode, "list": outcome.list, "added": added, "changed": changed, "removed": removed});
        self.write(|db| Ok(audit::record(db, user, "site.import", &file, (), &summary)?))?;
        Ok(outcome)
    }

    fn list_to_import_into(&self, options: &ImportOptions) -> Result<Option<SiteList>> {
        let refuse = |reason: &str| Err(Error::Invalid(reason.into()));
        let name = match (options.list.as_deref().filter(|name| !name.trim().is_empty()), options.mode) {
            (None, _) if options.replace => return refuse("name the list that is to be replaced"),
            (None, _) => return Ok(None),
            (Some(_), Import::Examples) => return refuse("examples form no list; leave out the list's name"),
            (Some(name), Import::Approved) => name,
        };
        match self.read(|db| register::found_or_fresh(db, name))? {
            list if list.download.is_none() => Ok(Some(list)),
            _ => refuse(&format!("{name:?} is a subscription, whose next renewal would undo this; name another list")),
        }
    }

    pub(super) fn prepare(&self, source: Source<'_>, naming: &Naming, progress: Progress<'_>) -> Result<Prepared> {
        let file = source.name();
        progress(&format!("unpacking {file}"));
        let categories = self.store.read(store::Db::categories)?;
        let known = categories.iter().flat_map(|it| it.aliases.iter().chain([&it.name]));
        let whole_names =
            known.chain(naming.map.keys()).chain(&naming.only).map(|name| crate::tree::folded(name)).collect();
        let staged = Staged::of(source, self.store.folder())?;
        let reading = Reading::of(staged, naming.category.is_some(), whole_names, progress)?;
        if reading.entries.len() == 0 {
            return Err(nothing_in(&file, &[reading.unreadable.clone(), reading.notes()].concat()));
        }
        let (paths, unmet) = naming::chosen(&reading.names, naming);
        Ok(Prepared { reading, paths, unmet })
    }

    /// Gives the entries their categories, which are created if they are new, and sorts them.
    pub(super) fn name_entries(
        &self,
        user: &str,
        Prepared { reading, paths, unmet }: Prepared,
        list: &mut SiteList,
        progress: Progress<'_>,
    ) -> Result<(Entries, Imported)> {
        let named = self.write(|db| naming::adopt(db, user, &reading.names, &paths, &list.categories))?;
        list.categories = named.folders;
        let unmet = unmet.iter().map(|name| format!("the list has no category {name:?} any more")).collect();
        let reasons = [named.notes, unmet, reading.notes()].concat();
        let skipped = reading.skipped() + named.skipped;
        let Reading { mut entries, unreadable, .. } = reading;
        progress(&format!("sorting {} entries", entries.len()));
        entries.sort(&named.categories);
        Ok((entries, Imported { skipped, reasons, unreadable, ..Imported::default() }))
    }
}

pub(super) fn nothing_in(file: &str, reasons: &[String]) -> Error {
    Error::Invalid(match reasons {
        [] => format!("{file} lists no sites"),
        _ => format!("nothing in {file} could be imported: {}", reasons.join("; ")),
    })
}

fn queue_examples(db: &Db, entries: &Entries, part: &[Range<usize>]) -> Result<Counts> {
    let hosts = || part.iter().map(|site| entries.get(site.start).host());
    let mut known: HashMap<String, Site> =
        db.sites_named(hosts())?.into_iter().map(|site| (site.host.clone(), site)).collect();
    let mut counts = Counts::default();
    let mut changes = Vec::new();
    let mut ids = db.next_site_id()?..;
    let now = store::now();
    for (host, places) in hosts().zip(part) {
        let own = || places.clone().map(|place| entries.get(place));
        let before = known.remove(host);
        let mut site = before.clone().unwrap_or_else(|| Site::new(ids.next().unwrap_or_default(), host, now));
        if site.status == Status::Deleted || site.decided_by == Some(Decider::Editor) {
            counts.kept += 1;
            continue;
        }
        if let Some(address) = own().find_map(|entry| entry.address()).filter(|_| site.pages == 0) {
            site.address = address.into();
        }
        make_example(&mut site, own().map(|entry| entry.category()));
        match &before {
            None => counts.added += 1,
            Some(before) if *before != site => counts.changed += 1,
            Some(_) => {
                counts.unchanged += 1;
                continue;
            }
        }
        changes.push((before, Site { changed_at: now, ..site }));
    }
    db.save_sites(&changes)?;
    Ok(counts)
}

/// The site's text becomes an example of these categories too, after a survey if it has none yet.
pub(super) fn make_example(site: &mut Site, categories: impl Iterator<Item = i64>) {
    let all: BTreeSet<i64> = categories.chain(site.teaches.take().unwrap_or_default()).collect();
    site.teaches = Some(all.into_iter().filter(|id| *id != Claim::NONE).collect());
    site.revive();
    if site.pages > 0 {
        site.edition = Some(-1);
    } else {
        (site.next_survey, site.due_at) = (Some(SurveyKind::First), None);
    }
}
