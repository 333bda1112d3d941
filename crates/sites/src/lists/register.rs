//! The lists that are stored, by name: what they hold, and taking one out again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ::secrets::Shown;
use serde::Serialize;
use serde_json::json;
use store::sites::{Naming, SiteList};
use store::{Db, date_time};

use super::entries::Entries;
use super::load::{Counts, Earlier, Load};
use super::{Imported, Progress};
use crate::error::at_most;
use crate::examples::category_name;
use crate::tree::{Tree, folded};
use crate::{Error, Result, Sites, audit, text};

const MAX_NAME_CHARACTERS: usize = 80;

#[derive(Clone, Debug, Serialize)]
pub struct ListView {
    pub name: String,
    /// `subscription` or `import`.
    pub kind: &'static str,
    pub address: Option<String>,
    pub every_hours: Option<u32>,
    #[serde(flatten)]
    pub naming: Naming,
    /// A site counts once for each of its categories.
    pub entries: u64,
    pub categories: BTreeMap<String, u64>,
    pub created: String,
    /// When it was last found to be, or made, up to date. `None` while its first load is unfinished.
    pub loaded: Option<String>,
    pub due: Option<String>,
    /// Why it is not up to date.
    pub problem: Option<String>,
    /// What the last load left out.
    pub notes: Vec<String>,
}

impl ListView {
    fn of(list: SiteList, tree: &Tree) -> Self {
        let download = list.download.as_ref();
        let named = |(id, entries): (&i64, &u64)| Some((category_name(tree, *id)?.to_owned(), *entries));
        let leaving =
            list.is_leaving.then(|| "its removal has not ended; if that was broken off, remove it again".into());
        Self {
            kind: list.origin().as_str(),
            address: download.map(|it| Shown::of(it.address.clone()).into()),
            every_hours: download.map(|it| it.every_hours),
            entries: list.entries.values().sum(),
            categories: list.entries.iter().filter_map(named).collect(),
            created: date_time(list.created_at),
            loaded: list.loaded_at.map(date_time),
            due: download.map(|it| date_time(it.due_at)),
            problem: leaving.or_else(|| download?.problem.clone()),
            name: list.name,
            naming: list.naming,
            notes: list.notes,
        }
    }
}

fn find(db: &Db, name: &str) -> Result<Option<SiteList>> {
    let name = folded(name);
    Ok(db.site_lists()?.into_iter().find(|list| folded(&list.name) == name))
}

pub(crate) fn named(db: &Db, name: &str) -> Result<SiteList> {
    let missing = || Error::NotFound(format!("there is no list {:?}; `deepsonde lists list` shows them", name.trim()));
    find(db, name)?.ok_or_else(missing)
}

/// A new list has the id 0 until it is entered.
pub(super) fn found_or_fresh(db: &Db, name: &str) -> Result<SiteList> {
    let name = at_most("list's name", name, MAX_NAME_CHARACTERS)?;
    if !name.contains(char::is_alphanumeric) || name.contains(|c: char| c.is_control() || c == '/') {
        return Err(Error::Invalid(format!("a list cannot be called {name:?}; give it a name such as \"adverts\"")));
    }
    match find(db, &name)? {
        Some(list) if list.is_leaving => {
            Err(Error::Invalid(format!("{name:?} is being removed; let that end with `deepsonde lists remove`")))
        }
        found => Ok(found.unwrap_or_else(|| SiteList::new(0, &name, store::now()))),
    }
}

/// Stores a list before its load. One without a name is called after its file, unless it repeats the latest import.
pub(super) fn enter(db: &Db, list: &SiteList, file: &str) -> Result<SiteList> {
    let stored = db.site_lists()?;
    let mut list = list.clone();
    if list.name.is_empty() {
        let latest = stored.iter().rfind(|it| it.download.is_none());
        if let Some(same) = latest.filter(|it| it.checksum == list.checksum && !it.is_leaving) {
            return Ok(same.clone());
        }
        list.name = free_name(file, &stored);
    } else {
        // It may hold more than this one file.
        list.checksum = None;
    }
    match stored.into_iter().find(|it| folded(&it.name) == folded(&list.name)) {
        Some(now) if now.id == list.id && !now.is_leaving => list.entries = now.entries,
        None if list.id == 0 => (list.id, list.created_at) = (db.next_site_list_id()?, store::now()),
        _ => return Err(Error::Invalid(format!("somebody has changed the list {:?} meanwhile; try again", list.name))),
    }
    db.save_site_list(&list)?;
    Ok(list)
}

pub(crate) fn free_name(file: &str, lists: &[SiteList]) -> String {
    let file = Path::new(file).file_name().unwrap_or_default().to_string_lossy();
    let stem = text::start_of(file.split('.').next().unwrap_or_default(), MAX_NAME_CHARACTERS - 10);
    let words: Vec<&str> = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "import".into() } else { words.join("-") };
    let taken: BTreeSet<String> = lists.iter().map(|list| folded(&list.name)).collect();
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| !taken.contains(&folded(name))).unwrap_or_default()
}

pub(super) fn finish(db: &Db, id: i64, outcome: &Imported, change: impl Fn(&mut SiteList)) -> Result<()> {
    let Some(mut list) = db.site_list(id)? else { return Ok(()) };
    list.loaded_at = Some(store::now());
    list.notes = [&outcome.unreadable[..], &outcome.reasons].concat();
    change(&mut list);
    Ok(db.save_site_list(&list)?)
}

impl Sites {
    /// Subscriptions and imports, the oldest first.
    pub fn lists(&self) -> Result<Vec<ListView>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            Ok(db.site_lists()?.into_iter().map(|list| ListView::of(list, &tree)).collect())
        })
    }

    pub fn list(&self, name: &str) -> Result<ListView> {
        self.read(|db| Ok(ListView::of(named(db, name)?, &Tree::load(db)?)))
    }

    /// Ends a subscription or takes back an import. Its sites keep what other sources say of them.
    pub fn remove_list(&self, user: &str, name: &str, progress: Progress<'_>) -> Result<Imported> {
        let list = self.write(|db| {
            let list = SiteList { is_leaving: true, ..named(db, name)? };
            Ok(db.save_site_list(&list).map(|()| list)?)
        })?;
        let (entries, earlier) = (&Entries::default(), Earlier::Go(BTreeSet::new()));
        let counts: Counts = Load { sites: self, user, list: &list, entries, earlier, progress }.run()?;
        self.write(|db| {
            let held = json!({"address": list.download.as_ref().map(|it| &it.address), "sites": counts.removed});
            audit::record(db, user, "list.remove", &list.name, held, ())?;
            Ok(db.remove_site_list(list.id)?)
        })?;
        Ok(Imported { list: Some(list.name), counts, ..Imported::default() })
    }
}
