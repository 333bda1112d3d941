//! The tree of categories. A category's profile is the one with its name.

use serde::Deserialize;
use serde_json::json;
use store::Db;
use store::sites::{Category, MAX_CATEGORIES};
use topics::NO_CATEGORY;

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
}

/// All categories, deleted ones too, by id.
pub(crate) struct Tree(Vec<Category>);

impl Tree {
    pub fn load(db: &Db) -> store::Result<Self> {
        db.categories().map(Self)
    }

    pub fn all(&self) -> &[Category] {
        &self.0
    }

    pub fn live(&self) -> impl Iterator<Item = &Category> {
        self.0.iter().filter(|category| !category.deleted)
    }

    /// Unless it is deleted.
    pub fn get(&self, id: i64) -> Option<&Category> {
        let at = self.0.binary_search_by_key(&id, |category| category.id).ok()?;
        self.0.get(at).filter(|category| !category.deleted)
    }

    /// In any letter case, and deleted or not.
    pub fn find(&self, name: &str) -> Option<&Category> {
        let name = name.trim();
        let lower = name.to_lowercase();
        self.0.iter().find(|it| it.name == name).or_else(|| self.0.iter().find(|it| it.name.to_lowercase() == lower))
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
        names
    }

    /// The category and all below it.
    pub fn branch(&self, id: i64) -> Vec<i64> {
        let mut branch = vec![id];
        let mut next = 0;
        while let Some(&parent) = branch.get(next) {
            branch.extend(self.live().filter(|it| it.parent == Some(parent)).map(|it| it.id));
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
        let id = self.0.last().map_or(0, |last| last.id) + 1;
        if id > MAX_CATEGORIES {
            return Err(Error::Invalid(format!(
                "there can be at most {MAX_CATEGORIES} categories; use one that exists"
            )));
        }
        Ok(Category { id, name, description: String::new(), parent: None, share: DEFAULT_SHARE, deleted: false })
    }

    pub fn changed(&self, mut category: Category, change: &CategoryChange) -> Result<Category> {
        if let Some(description) = &change.description {
            category.description = at_most("description", description, 2000)?;
        }
        category.share = within("the share of pages", change.share.unwrap_or(category.share), 1..=100)?;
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
        let before = self.0.iter().find(|it| it.id == category.id);
        let logged = |it: &Category| {
            let parent = self.names(it.parent).pop();
            json!({"description": it.description, "parent": parent, "share": it.share, "deleted": it.deleted})
        };
        audit::record(db, user, action, &category.name, before.map(logged), logged(&category))?;
        let concerns_verdicts = before.is_none_or(|it| (it.share, it.deleted) != (category.share, category.deleted));
        if concerns_verdicts && db.profile_versions()?.iter().any(|profile| is_for(&profile.name, &category)) {
            edition::raise(db)?;
        }
        db.save_category(&category)?;
        *self = Self::load(db)?;
        Ok(())
    }
}

pub(crate) fn is_for(profile: &str, category: &Category) -> bool {
    profile.to_lowercase() == category.name.to_lowercase()
}

pub(crate) fn checked_name(name: &str) -> Result<String> {
    let name = at_most("category's name", name, MAX_NAME_CHARACTERS)?;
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
