//! Each editor's latest changes to sites can be undone, the newest first, unless someone else has decided since.

mod state;

use serde::{Deserialize, Serialize};
use store::Db;
use store::sites::{Site, Step};

use crate::tree::Tree;
use crate::{Error, Host, Result, SiteView, Sites, audit, lookup, readable_host, sources, views};
pub(crate) use state::State;

/// For each user.
const STEPS_KEPT: usize = 100;

/// What an editor can do to a site.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deed {
    Add,
    Decide,
    Describe,
    Release,
    Delete,
    Restore,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepView {
    pub id: i64,
    pub host: String,
    /// What was done, such as `approved as games`.
    pub change: String,
    pub made: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Undone {
    /// The change that was undone, in words.
    pub undone: String,
    #[serde(flatten)]
    pub site: SiteView,
}

#[derive(Serialize, Deserialize)]
struct Record {
    before: State,
    after: State,
}

impl Deed {
    /// Its name in the audit log.
    pub fn action(self) -> &'static str {
        match self {
            Self::Add => "site.add",
            Self::Decide | Self::Describe | Self::Release => "site.change",
            Self::Delete => "site.delete",
            Self::Restore => "site.restore",
        }
    }

    fn in_words(self, site: &Site, tree: &Tree) -> String {
        let categories = tree.names(site.categories.iter().copied());
        match self {
            Self::Decide if categories.is_empty() => "approved without a category".into(),
            Self::Decide => format!("approved as {}", categories.join(", ")),
            Self::Add => "added".into(),
            Self::Describe => "annotation or address changed".into(),
            Self::Release => "decision taken back".into(),
            Self::Delete => "deleted".into(),
            Self::Restore => "restored".into(),
        }
    }
}

/// Notes a change, once it has been made to `site`.
pub(crate) fn remember(db: &Db, user: &str, tree: &Tree, deed: Deed, before: &State, site: &Site) -> Result<()> {
    let after = State::of(db, site)?;
    // Confirming a colleague's decision changes nothing, and still makes it this editor's too.
    if deed != Deed::Decide && after.is_decided_as(before, tree) {
        return Ok(());
    }
    db.add_step(site.id, user, &deed.in_words(site, tree), &Record::of(before.clone(), after))?;
    Ok(db.steps_by(user, STEPS_KEPT, usize::MAX)?.iter().try_for_each(|step| db.settle_step(step))?)
}

impl Record {
    fn of(mut before: State, mut after: State) -> Self {
        before.keep_examples_changed_in(&mut after);
        Self { before, after }
    }
}

/// The user's latest step, on one site or on any.
fn latest(db: &Db, user: &str, name: Option<&str>) -> Result<Step> {
    let Some(name) = name else {
        let none = || Error::NotFound("you have made no change to a site that could be undone".into());
        return db.steps_by(user, 0, 1)?.pop().ok_or_else(none);
    };
    let site = lookup::exact_site(db, name)?;
    let none = || Error::NotFound(format!("you have made no change to {} that could be undone", site.host));
    db.steps_on(site.id)?.into_iter().find(|step| step.user == user).ok_or_else(none)
}

/// What has happened to the site since the step that undoing it would wipe out.
fn obstacle(db: &Db, tree: &Tree, step: &Step, after: &State, now: &State) -> Result<Option<String>> {
    if let Some(later) = db.steps_on(step.site)?.first().filter(|latest| latest.id > step.id) {
        return Ok(Some(format!("{} has changed it since ({})", later.user, later.summary)));
    }
    if let Some(list) = now.list_that_differs_from(after, tree) {
        let name = db.site_list(list)?.map_or("a list".into(), |list| format!("the list {:?}", list.name));
        return Ok(Some(format!("{name} has changed its word on it since")));
    }
    if let Some(name) = now.other_teacher_since(&step.user, step.at) {
        return Ok(Some(format!("{name} has changed what it is an example of since")));
    }
    Ok((!now.is_decided_as(after, tree)).then(|| "it has been changed since".into()))
}

/// The inner error is a refusal whose transaction is to be committed, so that the step no longer bars earlier ones.
fn undo(db: &Db, user: &str, step: &Step) -> Result<Result<()>> {
    let tree = Tree::load(db)?;
    let gone = || Error::NotFound("that change has been undone already".into());
    let Record { before, after } = db.take_step(step.id)?.ok_or_else(gone)?;
    let current = db.site(step.site)?.ok_or_else(gone)?;
    if let Some(obstacle) = obstacle(db, &tree, step, &after, &State::of(db, &current)?)? {
        db.settle_step(step)?;
        return Ok(Err(Error::Conflict(format!(
            "your change to {} ({}) cannot be undone, as {obstacle}; look at the site, and decide again if need be",
            readable_host(&step.host),
            step.summary
        ))));
    }
    let site = before.restore(db, &tree, &after, &current)?;
    audit::record(db, user, "site.undo", &site.host, views::logged(&current, &tree), views::logged(&site, &tree))?;
    Ok(Ok(db.save_site(Some(&current), &site)?))
}

impl Sites {
    /// The changes that this user can undo, the newest first.
    pub fn undo_steps(&self, user: &str) -> Result<Vec<StepView>> {
        let view = |step: Step| StepView {
            id: step.id,
            host: step.host,
            change: step.summary,
            made: store::date_time(step.at),
        };
        Ok(self.store.read(|db| db.steps_by(user, 0, STEPS_KEPT))?.into_iter().map(view).collect())
    }

    /// Undoes this user's latest change to a site, or without a name to any. With `meant`, it must be that step.
    pub fn undo(&self, user: &str, name: Option<&str>, meant: Option<i64>) -> Result<Undone> {
        name.map(Host::refuse_page).transpose()?;
        let (step, outcome) = self.write(|db| {
            let step = latest(db, user, name)?;
            if meant.is_some_and(|id| id != step.id) {
                return Err(Error::Conflict(format!(
                    "your latest change to {} is now another ({}); look at it before you undo it",
                    readable_host(&step.host),
                    step.summary
                )));
            }
            undo(db, user, &step).map(|outcome| (step, outcome))
        })?;
        outcome?;
        self.classify_some()?;
        let site = self.read(|db| sources::explained(db, &Tree::load(db)?, lookup::exact_site(db, &step.host)?))?;
        Ok(Undone { undone: step.summary, site })
    }
}
