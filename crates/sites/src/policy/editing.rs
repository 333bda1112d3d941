//! Making, changing and removing policies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Db;
use store::sites::Policy;

use super::{id_of, loose, place};
use crate::error::at_most;
use crate::tree::Tree;
use crate::{Error, Host, Result, Sites, audit};

/// Every filter gets them all, at each change.
const MAX_POLICIES: usize = 100;
const MAX_SUFFIXES: usize = 1000;

#[derive(Clone, Debug, Serialize)]
pub struct PolicyView {
    pub name: String,
    pub categories: Vec<String>,
    /// These block nothing until they are restored.
    pub deleted_categories: Vec<String>,
    pub suffixes: Vec<String>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyChange {
    /// In place of all that are not deleted.
    pub categories: Option<Vec<String>>,
    pub add_categories: Vec<String>,
    pub remove_categories: Vec<String>,
    pub suffixes: Option<Vec<String>>,
    pub add_suffixes: Vec<String>,
    pub remove_suffixes: Vec<String>,
}

fn find(db: &Db, name: &str) -> Result<Option<Policy>> {
    Ok(db.policies()?.into_iter().find(|policy| loose(&policy.name) == loose(name)))
}

pub(crate) fn named(db: &Db, name: &str) -> Result<Policy> {
    let missing = || format!("there is no policy {:?}; `deepsonde policies list` shows them", name.trim());
    find(db, name)?.ok_or_else(|| Error::NotFound(missing()))
}

pub(crate) fn deleted_categories(policy: &Policy, tree: &Tree) -> Vec<String> {
    let ids: Vec<i64> = policy.categories.iter().map(|id| tree.current(*id)).collect();
    tree.all().iter().filter(|it| it.deleted && ids.contains(&it.id)).map(|it| it.name.clone()).collect()
}

fn view(policy: &Policy, tree: &Tree) -> PolicyView {
    PolicyView {
        name: policy.name.clone(),
        categories: tree.names(policy.categories.iter().copied()),
        deleted_categories: deleted_categories(policy, tree),
        suffixes: policy.suffixes.clone(),
    }
}

fn logged(policy: &Policy, tree: &Tree) -> Value {
    json!({"categories": view(policy, tree).categories, "suffixes": policy.suffixes})
}

fn suffix(text: &str) -> Result<String> {
    let host = Host::parse(text).filter(|host| host.address().is_none() && place::path_of(text.trim()).len() < 2);
    let refusal =
        || format!("{:?} is no suffix; write the end of a name, such as xxx", crate::text::start_of(text, 80));
    host.map(|host| host.to_string()).ok_or_else(|| Error::Invalid(refusal()))
}

fn changed_categories(policy: &Policy, change: &PolicyChange, tree: &Tree) -> Result<Vec<i64>> {
    let mut ids: BTreeSet<i64> = policy.categories.iter().map(|id| tree.current(*id)).collect();
    if change.categories.is_some() {
        ids.retain(|id| tree.get(*id).is_none());
    }
    ids.extend(tree.ids(change.categories.as_deref().unwrap_or_default())?);
    ids.extend(tree.ids(&change.add_categories)?);
    for name in &change.remove_categories {
        if !tree.find(name).is_some_and(|category| ids.remove(&category.id)) {
            return Err(not_named(policy, "category", name));
        }
    }
    Ok(ids.into_iter().collect())
}

fn changed_suffixes(policy: &Policy, change: &PolicyChange) -> Result<Vec<String>> {
    let given = change.suffixes.as_ref().unwrap_or(&policy.suffixes).iter().chain(&change.add_suffixes);
    let mut suffixes = given.map(|text| suffix(text)).collect::<Result<BTreeSet<_>>>()?;
    for text in &change.remove_suffixes {
        if !suffixes.remove(&suffix(text)?) {
            return Err(not_named(policy, "suffix", text));
        }
    }
    if suffixes.len() > MAX_SUFFIXES {
        return Err(Error::Invalid(format!(
            "a policy has at most {MAX_SUFFIXES} suffixes; import a long list into a category instead"
        )));
    }
    Ok(suffixes.into_iter().collect())
}

fn not_named(policy: &Policy, kind: &str, name: &str) -> Error {
    Error::Invalid(format!(
        "{:?} does not name the {kind} {name:?}; `deepsonde policies list` shows what it does",
        policy.name
    ))
}

fn save(db: &Db, user: &str, before: &Policy, change: &PolicyChange) -> Result<PolicyView> {
    let tree = Tree::load(db)?;
    let after = Policy {
        categories: changed_categories(before, change, &tree)?,
        suffixes: changed_suffixes(before, change)?,
        version: before.version + 1,
        ..before.clone()
    };
    let old = (before.version > 0).then(|| logged(before, &tree));
    let action = if old.is_some() { "policy.change" } else { "policy.add" };
    audit::record(db, user, action, &after.name, old, logged(&after, &tree))?;
    db.save_policy(&after)?;
    Ok(view(&after, &tree))
}

impl Sites {
    pub fn policies(&self) -> Result<Vec<PolicyView>> {
        self.read(|db| {
            let tree = Tree::load(db)?;
            Ok(db.policies()?.iter().map(|policy| view(policy, &tree)).collect())
        })
    }

    pub fn create_policy(&self, user: &str, name: &str, details: &PolicyChange) -> Result<PolicyView> {
        let name = at_most("policy's name", name, 80)?;
        let key = loose(&name);
        if key.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')) {
            return Err(Error::Invalid(
                "a policy's name becomes a word in a filter's settings; use letters, digits, - and _, as in year-7"
                    .into(),
            ));
        }
        self.adopt_profiles()?;
        self.write(|db| {
            let tree = Tree::load(db)?;
            let mut names = tree.all().iter().flat_map(|it| it.aliases.iter().chain([&it.name]));
            let refusal = match () {
                () if find(db, &name)?.is_some() => {
                    format!("the policy {name:?} exists; change it, or choose another name")
                }
                () if names.any(|taken| loose(taken) == key) => {
                    format!("{name:?} is a category, and a filter could not tell the two apart; choose another name")
                }
                () if db.policies()?.len() >= MAX_POLICIES => {
                    format!("there can be at most {MAX_POLICIES} policies; remove one first")
                }
                () => {
                    return save(
                        db,
                        user,
                        &Policy { id: id_of(&[&key]), name: name.clone(), ..Policy::default() },
                        details,
                    );
                }
            };
            Err(Error::Invalid(refusal))
        })
    }

    pub fn change_policy(&self, user: &str, name: &str, change: &PolicyChange) -> Result<PolicyView> {
        self.adopt_profiles()?;
        self.write(|db| save(db, user, &named(db, name)?, change))
    }

    /// With its allow entries and its requests to unblock.
    pub fn remove_policy(&self, user: &str, name: &str) -> Result<()> {
        self.write(|db| {
            let policy = named(db, name)?;
            let is_its = |owner: &Option<String>| owner.as_ref() == Some(&policy.name);
            let entries: Vec<_> = db.allow_entries()?.into_iter().filter(|it| is_its(&it.policy)).collect();
            let mut before = logged(&policy, &Tree::load(db)?);
            before["allowed"] = entries.iter().map(|it| format!("{}{}", it.host, it.path)).collect();
            audit::record(db, user, "policy.remove", &policy.name, before, ())?;
            db.remove_allow_entries(&entries.iter().map(|it| it.id).collect::<Vec<_>>())?;
            let requests = db.unblock_requests(0)?.into_iter().filter(|it| is_its(&it.policy));
            db.remove_unblock_requests(&requests.map(|it| it.id).collect::<Vec<_>>())?;
            Ok(db.remove_policy(policy.id)?)
        })
    }
}
