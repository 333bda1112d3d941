//! The tree of categories. A category's profile is the one with its name.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::json;
use store::Db;
use store::sites::{Category, MAX_CATEGORIES, MAX_PAGES};
use topics::NO_CATEGORY;
use unicode_normalization::UnicodeNormalization;

use crate::error::{at_most, within};
use crate::{Error, Result, audit, edition};

/// In percent. Well under half, since many pages of any site are about contacts, terms and logins.
const DEFAULT_SHARE: u32 = 30;
/// A name becomes a folder of an export and a word in the settings of a filter.
const MAX_NAME_CHARACTERS: usize = 80;

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CategoryChange {
    pub description: Option<String>,
    /// An empty name moves it to the top.
    pub parent: Option<String>,
    pub share: Option<u32>,
    pub least_pages: Option<u32>,
}

/// All categories, deleted ones too, by id.
pub(crate) struct Tree {
    all: Vec<Category>,
    /// The id for each name and alias, as [`folded`] gives them.
    by_name: HashMap<String, i64>,
    /// The ids of the live categories below each.
    children: HashMap<i64, Vec<i64>>,
}

/// The form in which names are compared. An accent may be a character of its own, as in folders made on a Mac, and East
/// Asian keyboards type Latin letters at full width.
pub(crate) fn folded(name: &str) -> String {
    name.trim().nfkc().collect::<String>().to_lowercase()
}

/// The categories that one cell of a table lists.
pub(crate) fn names_in(cell: &str) -> Vec<&str> {
    cell.split([',', ';', '|', '\n']).map(str::trim).filter(|name| !name.is_empty()).collect()
}

impl Tree {
    pub fn load(db: &Db) -> store::Result<Self> {
        let mut tree = Self { all: Vec::new(), by_name: HashMap::default(), children: HashMap::default() };
        db.categories()?.into_iter().for_each(|category| tree.push(category));
        Ok(tree)
    }

    fn push(&mut self, category: Category) {
        if category.merged_into.is_none() {
            // During a merge, a name is also the other category's alias.
            self.by_name.insert(folded(&category.name), category.id);
            for name in &category.aliases {
                self.by_name.entry(folded(name)).or_insert(category.id);
            }
        }
        if let Some(parent) = category.parent.filter(|_| !category.deleted) {
            self.children.entry(parent).or_default().push(category.id);
        }
        self.all.push(category);
    }

    pub fn all(&self) -> &[Category] {
        &self.all
    }

    pub fn live(&self) -> impl Iterator<Item = &Category> {
        self.all.iter().filter(|category| !category.deleted)
    }

    fn stored(&self, id: i64) -> Option<&Category> {
        self.all.get(self.all.binary_search_by_key(&id, |category| category.id).ok()?)
    }

    /// The id itself, or that of the category into which it has been merged.
    pub fn current(&self, id: i64) -> i64 {
        std::iter::successors(Some(id), |id| self.stored(*id)?.merged_into).last().unwrap_or(id)
    }

    /// Unless it is deleted. A merged category gives the one that it went into.
    pub fn get(&self, id: i64) -> Option<&Category> {
        self.stored(self.current(id)).filter(|category| !category.deleted)
    }

    /// By its name or a former one, in any letter case, and deleted or not.
    pub fn find(&self, name: &str) -> Option<&Category> {
        let found = self.stored(*self.by_name.get(&folded(name))?)?;
        // Format 1 may hold one name in two Unicode forms, which must be told apart to be merged.
        let is_exact = |category: &&Category| category.name == name.trim() && category.merged_into.is_none();
        Some(found).filter(is_exact).or_else(|| self.all.iter().find(is_exact)).or(Some(found))
    }

    pub fn named(&self, name: &str) -> Result<&Category> {
        match self.find(name) {
            Some(category) if category.deleted => {
                Err(Error::Invalid(format!("the category {:?} is deleted; restore it first", category.name)))
            }
            found => found.ok_or_else(|| missing(name)),
        }
    }

    /// In rising order, each once.
    pub fn ids(&self, names: &[String]) -> Result<Vec<i64>> {
        let ids = names.iter().map(|name| Ok(self.named(name)?.id));
        Ok(ids.collect::<Result<std::collections::BTreeSet<i64>>>()?.into_iter().collect())
    }

    /// Sorted, and without deleted ones.
    pub fn names(&self, ids: impl IntoIterator<Item = i64>) -> Vec<String> {
        let mut names: Vec<String> = ids.into_iter().filter_map(|id| Some(self.get(id)?.name.clone())).collect();
        names.sort();
        names.dedup();
        names
    }

    /// The category and all below it.
    pub fn branch(&self, id: i64) -> Vec<i64> {
        let mut branch = vec![self.current(id)];
        let mut next = 0;
        while let Some(&parent) = branch.get(next) {
            branch.extend(self.children.get(&parent).into_iter().flatten());
            next += 1;
        }
        branch
    }

    /// The category with this name, which is created if there has never been one.
    pub fn adopt(&mut self, db: &Db, user: &str, name: &str) -> Result<&Category> {
        if self.find(name).is_none() {
            let category = self.fresh(name)?;
            self.save(db, user, "category.add", category)?;
        }
        self.find(name).ok_or_else(|| missing(name))
    }

    pub fn fresh(&self, name: &str) -> Result<Category> {
        let name = checked_name(name)?;
        let id = self.all.last().map_or(0, |last| last.id) + 1;
        if id > MAX_CATEGORIES {
            return Err(Error::Invalid(format!(
                "there can be at most {MAX_CATEGORIES} categories; use one that exists"
            )));
        }
        Ok(Category {
            id,
            name,
            aliases: Vec::new(),
            merged_into: None,
            description: String::new(),
            parent: None,
            share: DEFAULT_SHARE,
            least_pages: 0,
            deleted: false,
        })
    }

    pub fn changed(&self, mut category: Category, change: &CategoryChange) -> Result<Category> {
        if let Some(description) = &change.description {
            category.description = at_most("description", description, 2000)?;
        }
        category.share = within("the share of pages", change.share.unwrap_or(category.share), 1..=100)?;
        let least_pages = change.least_pages.unwrap_or(category.least_pages);
        category.least_pages = within("the least number of pages", least_pages, 0..=MAX_PAGES)?;
        match change.parent.as_deref().map(str::trim) {
            None => {}
            Some("") => category.parent = None,
            Some(name) => category.parent = Some(self.named(name)?.id),
        }
        if category.parent.is_some_and(|parent| self.branch(category.id).contains(&parent)) {
            return Err(Error::Invalid(format!(
                "{:?} cannot stand below itself; choose another parent",
                category.name
            )));
        }
        Ok(category)
    }

    pub fn save(&mut self, db: &Db, user: &str, action: &str, category: Category) -> Result<()> {
        let before = self.stored(category.id);
        let logged = |it: &Category| {
            let parent = self.names(it.parent).pop();
            json!({"name": it.name, "aliases": it.aliases, "merged_into": self.names(it.merged_into).pop(), "description": it.description, "parent": parent, "share": it.share, "least_pages": it.least_pages, "deleted": it.deleted})
        };
        audit::record(db, user, action, &category.name, before.map(logged), logged(&category))?;
        let rules = |it: &Category| (it.share, it.least_pages, it.deleted);
        let concerns_verdicts = before.is_none_or(|it| rules(it) != rules(&category));
        if concerns_verdicts && db.profile_versions()?.iter().any(|profile| is_for(&profile.name, &category)) {
            edition::raise(db)?;
        }
        db.save_category(&category)?;
        match before {
            Some(_) => *self = Self::load(db)?,
            None => self.push(category),
        }
        Ok(())
    }
}

pub(crate) fn is_for(profile: &str, category: &Category) -> bool {
    folded(profile) == folded(&category.name)
}

pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = at_most("category's name", &name.nfc().collect::<String>(), MAX_NAME_CHARACTERS)?;
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::Invalid(format!("the category {name:?} is garbled; save its file as UTF-8")));
    }
    let is_readable = name.contains(char::is_alphanumeric) && !name.contains(char::is_control);
    if !is_readable || name.eq_ignore_ascii_case(NO_CATEGORY) {
        return Err(Error::Invalid(format!("a category cannot be called {name:?}; give it a name such as \"games\"")));
    }
    // The category's profile would take the place of the topic's.
    if topics::BUILT_IN_PROFILES.contains(&name.as_str()) {
        return Err(Error::Invalid(format!(
            "{name:?} is a topic of the crawl; give the category another name, such as \"{name} sites\""
        )));
    }
    Ok(name)
}

/// Whether a profile of this name is for sites.
pub(crate) fn can_be_category(name: &str) -> bool {
    checked_name(name).is_ok()
}

pub(crate) fn missing(name: &str) -> Error {
    Error::NotFound(format!("there is no category {:?}; `deepsonde categories list` shows them", name.trim()))
}
