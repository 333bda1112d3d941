//! The texts that profiles are trained on: given ones, pages, and whole sites.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;
use store::Db;
use store::sites::{Example, Label, Site};
use topics::NO_CATEGORY;

use crate::tree::{Tree, can_be_category, checked_name};
use crate::{Error, Result, Sites, audit, lookup, text};

/// The category of an example that belongs to none.
const NONE: i64 = 0;
/// A site is one example, so that its pages, which share their menus, cannot vouch for each other in validation.
const SITE_EXAMPLE_BYTES: usize = 40_000;
const EXCERPT_BYTES: usize = 300;

#[derive(Clone, Debug, Serialize)]
pub struct ExampleView {
    pub id: i64,
    /// `none` for a text that counts against every category.
    pub category: String,
    /// Whether it is a counter-example, which counts against this category and is unseen by the others.
    pub against: bool,
    /// The site, page or file that it came from.
    pub origin: String,
    pub excerpt: String,
    pub added_by: String,
    pub added: String,
}

/// What came of storing some texts.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AddedExamples {
    /// Those that their category did not have.
    pub added: usize,
    pub by_category: BTreeMap<String, usize>,
    /// Earlier labels of the same texts, which these have replaced.
    pub replaced: usize,
}

pub(crate) fn example(user: &str, origin: &str, category: i64, text: &str) -> Example {
    let origin = origin.into();
    let added_by = user.into();
    let text = text::kept(text);
    let checksum = text::checksum(text);
    let compressed = text::compress(text);
    Example { id: 0, category, checksum, origin, added_by, added_at: store::now(), compressed }
}

/// Replaces what `origin` has taught before.
fn teach(db: &Db, user: &str, origin: &str, categories: &[i64], text: &str) -> Result<()> {
    db.remove_examples_from(origin)?;
    let categories = if categories.is_empty() { &[NONE] } else { categories };
    db.add_examples(&categories.iter().map(|category| example(user, origin, *category, text)).collect::<Vec<_>>())?;
    Ok(())
}

/// A site as one text; `None` without pages.
pub(crate) fn text_of_site(db: &Db, site: &Site) -> Result<Option<String>> {
    let pages = db.pages_of(site.id)?;
    let mut joined = String::new();
    for page in &pages {
        joined += text::start_of(&text::expand(&db.compressed_text(page.id)?)?, SITE_EXAMPLE_BYTES / pages.len());
        joined += "\n";
    }
    Ok((!pages.is_empty()).then_some(joined))
}

pub(crate) fn teach_site(db: &Db, user: &str, site: &Site, categories: &[i64]) -> Result<()> {
    text_of_site(db, site)?.map_or(Ok(()), |text| teach(db, user, &site.host, categories, &text))
}

pub(crate) fn missing(id: i64) -> Error {
    Error::NotFound(format!("there is no example {id}; it may have been removed, or given another label and number"))
}

pub(crate) fn is_none(name: &str) -> bool {
    name.eq_ignore_ascii_case(NO_CATEGORY)
}

/// Of a category that is not deleted, or of `none`.
pub(crate) fn category_id(tree: &Tree, name: &str) -> Result<i64> {
    if is_none(name.trim()) { Ok(NONE) } else { Ok(tree.named(name)?.id) }
}

pub(crate) fn category_name(tree: &Tree, category: i64) -> Option<&str> {
    if category == NONE { Some(NO_CATEGORY) } else { Some(&tree.get(category)?.name) }
}

pub(crate) fn view(example: Example, tree: &Tree) -> Result<ExampleView> {
    Ok(ExampleView {
        id: example.id,
        category: category_name(tree, example.category.abs()).unwrap_or("(deleted)").into(),
        against: example.category < 0,
        excerpt: text::start_of(&text::expand(&example.compressed)?, EXCERPT_BYTES).into(),
        origin: example.origin,
        added_by: example.added_by,
        added: store::date_time(example.added_at),
    })
}

/// Makes `new` all that is said of its texts, and says how many earlier labels that replaces. A counter-example is
/// replaced only by an example of the same category, and not at all if its text is among the `upheld`.
fn drop_other_labels<'a>(
    db: &Db,
    tree: &Tree,
    new: impl Iterator<Item = &'a Example>,
    upheld: &BTreeSet<i64>,
) -> Result<usize> {
    let labels: BTreeSet<(i64, i64)> = new.map(|it| (it.checksum, it.category)).collect();
    let mut texts: Vec<i64> = labels.iter().map(|(checksum, _)| *checksum).collect();
    texts.dedup();
    let is_given = |label: &Label| labels.contains(&(label.checksum, label.category.abs()));
    let is_replaced = |label: &&Label| match label.category {
        ..0 => is_given(label) && !upheld.contains(&label.checksum),
        // A deleted category keeps its examples, since nobody could have named it.
        category => !is_given(label) && category_name(tree, category).is_some(),
    };
    let replaced: Vec<i64> = db.labels_of(&texts)?.iter().filter(is_replaced).map(|it| it.example).collect();
    db.remove_examples(&replaced)?;
    Ok(replaced.len())
}

impl Sites {
    /// As [`Sites::add_examples`], but refuses a name that no category can have, and a category that is deleted.
    pub fn add_given_examples(&self, user: &str, origin: &str, examples: &[topics::Example]) -> Result<AddedExamples> {
        let examples = self.under_present_names(examples.to_vec())?;
        for name in examples.iter().map(|example| example.category.trim()).filter(|name| !is_none(name)) {
            checked_name(name)?;
        }
        self.add_examples(user, origin, &examples)
    }

    /// Stores texts, and creates the categories that they name. A text that is stored already gets just the
    /// categories that it has here. Those for a profile that is no category, such as a topic of the crawl, are left
    /// out. `origin` is for people.
    pub fn add_examples(&self, user: &str, origin: &str, examples: &[topics::Example]) -> Result<AddedExamples> {
        let mut by_name = BTreeMap::<&str, Vec<Example>>::new();
        for given in examples.iter().filter(|given| !given.against && given.text.contains(char::is_alphanumeric)) {
            by_name.entry(given.category.trim()).or_default().push(example(user, origin, NONE, &given.text));
        }
        by_name.retain(|name, _| can_be_category(name) || is_none(name));
        let upheld = examples.iter().filter(|it| it.against).map(|it| text::checksum(text::kept(&it.text))).collect();
        self.write(|db| {
            let mut tree = Tree::load(db)?;
            let mut by_category = BTreeMap::new();
            for (name, examples) in &mut by_name {
                let id = if is_none(name) { NONE } else { tree.adopt(db, user, name)?.id };
                examples.iter_mut().for_each(|example| example.category = id);
                by_category.insert((*name).to_owned(), db.add_examples(examples)?);
            }
            by_category.retain(|_, count| *count > 0);
            let replaced = drop_other_labels(db, &tree, by_name.values().flatten(), &upheld)?;
            audit::record(db, user, "example.add", origin, (), Some(&by_category).filter(|it| !it.is_empty()))?;
            let logged = (replaced > 0).then(|| json!({"replaced_labels": replaced}));
            audit::record(db, user, "example.remove", origin, logged, ())?;
            Ok(AddedExamples { added: by_category.values().sum(), by_category, replaced })
        })
    }

    /// Moves an example to another category, or to `none`. It gets a new number, so that no page which still shows the
    /// old label can act on it.
    pub fn relabel_example(&self, user: &str, id: i64, category: &str) -> Result<ExampleView> {
        self.write(|db| {
            let tree = Tree::load(db)?;
            let category = category_id(&tree, category)?;
            let old = db.remove_example(id)?.ok_or_else(|| missing(id))?;
            let new = Example { category, added_by: user.into(), added_at: store::now(), ..old.clone() };
            // The text keeps its other categories, unless they contradict the new one.
            let labels = db.labels_of(&[old.checksum])?;
            let gives_way =
                |it: &&Label| [category, NONE].contains(&it.category.abs()) || category == NONE && it.category > 0;
            db.remove_examples(&labels.iter().filter(gives_way).map(|it| it.example).collect::<Vec<_>>())?;
            db.add_examples(std::slice::from_ref(&new))?;
            let stored = db.labels_of(&[new.checksum])?.into_iter().find(|it| it.category == category);
            let new = view(Example { id: stored.ok_or_else(|| missing(id))?.example, ..new }, &tree)?;
            audit::record(db, user, "example.change", &new.origin, view(old, &tree)?, &new)?;
            Ok(new)
        })
    }

    /// Removes all that one file, site or page has taught, and says how many examples that were.
    pub fn remove_examples_from(&self, user: &str, origin: &str) -> Result<usize> {
        self.write(|db| match db.remove_examples_from(origin)? {
            0 => Err(Error::NotFound(format!(
                "no example has come from {origin:?}; `deepsonde examples origins` shows where they have"
            ))),
            removed => {
                audit::record(db, user, "example.remove", origin, json!({"examples": removed}), ())?;
                Ok(removed)
            }
        })
    }

    /// Makes one page an example of these categories, or with none a counterexample of all.
    pub fn teach_page(&self, user: &str, page: i64, categories: &[String]) -> Result<()> {
        self.write(|db| {
            let tree = Tree::load(db)?;
            let page = lookup::page(db, page)?;
            let ids = tree.ids(categories)?;
            teach(db, user, &page.address, &ids, &text::expand(&db.compressed_text(page.id)?)?)?;
            Ok(audit::record(db, user, "example.add", &page.address, (), json!({"categories": tree.names(ids)}))?)
        })
    }

    pub fn remove_example(&self, user: &str, id: i64) -> Result<()> {
        self.write(|db| {
            let removed = view(db.remove_example(id)?.ok_or_else(|| missing(id))?, &Tree::load(db)?)?;
            Ok(audit::record(db, user, "example.remove", &removed.origin, &removed, ())?)
        })
    }
}
