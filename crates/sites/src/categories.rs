//! What an editor sees of categories, and does to them.

use serde::Serialize;
use store::sites::Category;

use crate::tree::{Tree, can_be_category, folded, is_for, missing};
use crate::{CategoryChange, Error, Result, Sites};

#[derive(Clone, Debug, Serialize)]
pub struct CategoryView {
    pub name: String,
    /// Former names, and those of categories merged into it, which still work everywhere.
    pub aliases: Vec<String>,
    pub description: String,
    pub parent: Option<String>,
    /// 0 at the top of the tree.
    pub level: usize,
    /// The percentage of a site's pages that gives the site this category.
    pub share: u32,
    /// The least number of such pages; 0 asks for two, unless the site has only one.
    pub least_pages: u32,
    /// Its own, without those of the categories below it.
    pub sites: i64,
    /// With those of the categories below it, each site once.
    pub all_sites: i64,
    pub examples: i64,
    pub published: bool,
    pub draft: bool,
    pub deleted: bool,
}

impl Sites {
    /// The tree from top to bottom, each level by name; deleted categories come last.
    pub fn categories(&self) -> Result<Vec<CategoryView>> {
        self.adopt_profiles()?;
        self.read(|db| {
            let tree = Tree::load(db)?;
            let tallies = db.tallies()?;
            let by_branch = crate::branch_counts::sites_by_branch(db, &tree)?;
            let examples = db.example_counts()?;
            let profiles = db.profile_versions()?;
            let path = |category: &Category| {
                let above = std::iter::successors(Some(category.id), |id| tree.get(*id)?.parent).skip(1);
                let mut path: Vec<String> = above.filter_map(|id| Some(tree.get(id)?.name.to_lowercase())).collect();
                path.reverse();
                path.push(category.name.to_lowercase());
                path
            };
            let view = |category: &Category| {
                let has = |stage| profiles.iter().any(|it| it.stage == stage && is_for(&it.name, category));
                CategoryView {
                    name: category.name.clone(),
                    aliases: category.aliases.clone(),
                    description: category.description.clone(),
                    parent: tree.names(category.parent).pop(),
                    level: path(category).len() - 1,
                    share: category.share,
                    least_pages: category.least_pages,
                    sites: tallies.get(&category.id).copied().unwrap_or(0),
                    all_sites: by_branch.get(&category.id).copied().unwrap_or(0),
                    examples: examples.get(&category.id).copied().unwrap_or(0),
                    published: has(store::Stage::Published),
                    draft: has(store::Stage::Draft),
                    deleted: category.deleted,
                }
            };
            let mut ordered: Vec<&Category> = tree.all().iter().filter(|it| it.merged_into.is_none()).collect();
            ordered.sort_by_cached_key(|category| (category.deleted, path(category)));
            Ok(ordered.into_iter().map(view).collect())
        })
    }

    pub fn category(&self, name: &str) -> Result<CategoryView> {
        let all = self.categories()?;
        let tree = self.store.read(Tree::load)?;
        let own = &tree.find(name).ok_or_else(|| missing(name))?.name;
        all.into_iter().find(|it| it.name == *own).ok_or_else(|| missing(name))
    }

    pub fn create_category(&self, user: &str, name: &str, details: &CategoryChange) -> Result<CategoryView> {
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            if tree.find(name).is_some() {
                let own = &tree.named(name)?.name;
                return Err(Error::Invalid(match folded(own) == folded(name) {
                    true => format!("the category {own:?} exists; change it, or choose another name"),
                    false => format!("{name:?} is a former name of {own:?}, which filters may use; choose another"),
                }));
            }
            let category = tree.changed(tree.fresh(name)?, details)?;
            db.mark_site_profile(&category.name)?;
            tree.save(db, user, "category.add", category)
        })?;
        self.category(name)
    }

    pub fn change_category(&self, user: &str, name: &str, change: &CategoryChange) -> Result<CategoryView> {
        self.adopt_profiles()?;
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            let category = tree.changed(tree.named(name)?.clone(), change)?;
            tree.save(db, user, "category.change", category)
        })?;
        self.category(name)
    }

    /// Hides it from lists and filters. Its profile, its examples and the decisions for it are kept.
    pub fn delete_category(&self, user: &str, name: &str) -> Result<CategoryView> {
        self.adopt_profiles()?;
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            let category = tree.named(name)?.clone();
            if let Some(child) = tree.live().find(|it| it.parent == Some(category.id)) {
                let child = &child.name;
                let parent = &category.name;
                return Err(Error::Invalid(format!("{child:?} stands below {parent:?}; move or delete it first")));
            }
            tree.save(db, user, "category.delete", Category { deleted: true, ..category })
        })?;
        self.category(name)
    }

    pub fn restore_category(&self, user: &str, name: &str) -> Result<CategoryView> {
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            let category = tree.find(name).ok_or_else(|| missing(name))?.clone();
            let parent = category.parent.filter(|parent| tree.get(*parent).is_some());
            tree.save(db, user, "category.restore", Category { deleted: false, parent, ..category })
        })?;
        self.category(name)
    }

    /// Gives each published profile its category.
    pub(crate) fn adopt_profiles(&self) -> Result<()> {
        let orphans = self.read(|db| {
            let tree = Tree::load(db)?;
            let published = db.profile_versions()?.into_iter().filter(|it| it.stage == store::Stage::Published);
            Ok(published
                .map(|it| it.name)
                .filter(|name| can_be_category(name) && tree.find(name).is_none())
                .collect::<Vec<_>>())
        })?;
        if orphans.is_empty() {
            return Ok(());
        }
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            orphans.iter().try_for_each(|name| tree.adopt(db, crate::SYSTEM_USER, name).map(drop))
        })
    }
}
