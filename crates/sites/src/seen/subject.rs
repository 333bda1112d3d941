//! What can have a version, and which of its facts count as a change.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};
use store::sites::{Origin, SiteList, Status};
use store::{Db, Stage, parse_public_id};

use crate::Host;
use crate::tree::{Tree, folded};

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Site(String),
    Category(String),
    /// A profile's draft, or without one its published version.
    Draft(String),
    Drafts,
    /// Those from one file, site or page.
    Examples(String),
    /// The sites that were drawn for review.
    Sample,
    Policy(String),
    AllowEntries,
    /// A request to unblock, by its number.
    Request(String),
    List(String),
    Lists,
    Filter(String),
    User(String),
    /// A layer's tags, by its identifier.
    Tags(String),
    /// Of a layer or a service, by its identifier.
    Correction(String),
    Watches,
    Settings,
    LoggedActions,
}

type Naming = fn(String) -> Subject;

/// Each kind's word, and the subject that a name gives.
const KINDS: [(&str, Naming); 18] = [
    ("site", Subject::Site),
    ("category", Subject::Category),
    ("draft", Subject::Draft),
    ("drafts", |_| Subject::Drafts),
    ("examples", Subject::Examples),
    ("sample", |_| Subject::Sample),
    ("policy", Subject::Policy),
    ("allow-entries", |_| Subject::AllowEntries),
    ("request", Subject::Request),
    ("list", Subject::List),
    ("lists", |_| Subject::Lists),
    ("filter", Subject::Filter),
    ("user", Subject::User),
    ("tags", Subject::Tags),
    ("correction", Subject::Correction),
    ("watches", |_| Subject::Watches),
    ("settings", |_| Subject::Settings),
    ("logged-actions", |_| Subject::LoggedActions),
];

impl Subject {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Site(name)
            | Self::Category(name)
            | Self::Draft(name)
            | Self::Examples(name)
            | Self::Policy(name)
            | Self::Request(name)
            | Self::List(name)
            | Self::Filter(name)
            | Self::User(name)
            | Self::Tags(name)
            | Self::Correction(name) => Some(name),
            _ => None,
        }
    }

    /// `null` for what does not exist. What the program changes by itself, such as times and counts, is left out.
    pub(super) fn state(&self, db: &Db) -> store::Result<Value> {
        let is_named = |own: &str| self.name().is_some_and(|name| folded(name) == folded(own));
        Ok(match self {
            Self::Site(name) => site(db, name)?,
            Self::Category(name) => json!(Tree::load(db)?.find(name)),
            Self::Draft(name) => json!(db.versions_of_profile(&db.profile_name(name)?)?),
            Self::Drafts => {
                db.profile_versions()?.iter().filter(|it| it.stage == Stage::Draft).map(|it| json!(it)).collect()
            }
            Self::Examples(origin) => json!(db.examples_counted_from(origin.trim())?),
            Self::Sample => json!(db.sampled_sites()?),
            Self::Policy(_) => json!(db.policies()?.iter().find(|it| is_named(&it.name))),
            Self::AllowEntries => json!(db.allow_entries()?),
            Self::Request(id) => json!(id.parse().map_or(Ok(false), |id| db.has_unblock_request(id))?),
            Self::List(_) => json!(db.site_lists()?.iter().find(|it| is_named(&it.name)).map(list)),
            Self::Lists => db.site_lists()?.iter().map(list).collect(),
            Self::Filter(name) => filter(db, name)?,
            Self::User(_) => {
                let user = db.users()?.into_iter().find(|it| is_named(&it.name));
                json!(user.map(|it| (it.role, it.password_hash)))
            }
            Self::Tags(id) => json!(parse_public_id(id).map_or(Ok(None), |id| db.layer(id))?.map(|it| it.tags)),
            Self::Correction(id) => parse_public_id(id).map_or(Ok(Value::Null), |id| correction(db, id))?,
            Self::Watches => db.watches()?.iter().map(|it| json!([it.place.to_string(), it.seconds])).collect(),
            Self::Settings => json!(db.survey_settings()?),
            Self::LoggedActions => json!(db.unlogged_actions()?),
        })
    }

    /// The start of a refusal.
    pub(super) fn has_changed(&self) -> String {
        let what = match self {
            Self::Site(name) => format!("the site {}", crate::readable_host(name)),
            Self::Category(name) => format!("the category {name:?}"),
            Self::Draft(name) => format!("the draft of {name:?}"),
            Self::Drafts => "the set of drafts".into(),
            Self::Examples(origin) => format!("the set of examples from {origin}"),
            Self::Sample => "the sample".into(),
            Self::Policy(name) => format!("the policy {name:?}"),
            Self::AllowEntries => "the list of allow entries".into(),
            Self::Request(_) => return "the request has been answered".into(),
            Self::List(name) => format!("the list {name:?}"),
            Self::Lists => "the set of lists".into(),
            Self::Filter(name) => format!("the filter {name:?}"),
            Self::User(name) => format!("the user {name}"),
            Self::Tags(_) => "the layer's tagging".into(),
            Self::Correction(_) => "the correction".into(),
            Self::Watches => "the list of watches".into(),
            Self::Settings => "a setting of the surveys".into(),
            Self::LoggedActions => "the choice of what is logged".into(),
        };
        format!("{what} has changed")
    }

    /// How its actions start, and what the log calls it.
    pub(super) fn in_audit_log(&self) -> Option<(&str, &str)> {
        Some(match self {
            Self::Site(name) => ("site.", name),
            Self::Category(name) => ("category.", name),
            Self::Draft(name) => ("profile.", name),
            Self::Examples(origin) => ("example.", origin),
            Self::Sample => ("sample.", "accuracy"),
            Self::Policy(name) => ("policy.", name),
            Self::List(name) => ("list.", name),
            Self::Filter(name) => ("", name),
            Self::User(name) => ("user.", name),
            Self::Tags(id) => ("layer.", id),
            Self::Correction(id) => ("catalogue.", id),
            Self::Settings => ("settings.", "survey"),
            Self::LoggedActions => ("audit.", "audit log"),
            _ => return None,
        })
    }
}

/// What people and lists have said of it. The profiles' verdict comes and goes with every survey.
fn site(db: &Db, name: &str) -> store::Result<Value> {
    let site = Host::of_typed(name).map_or(Ok(None), |host| db.site_named(host.as_str()))?;
    let Some(site) = site else { return Ok(Value::Null) };
    let claims = db.claims_of(site.id)?.into_iter().filter(|claim| claim.origin > Origin::Profiles);
    let claims: Vec<_> = claims.map(|it| (it.origin.as_str(), it.origin.list(), it.category)).collect();
    Ok(json!([site.address, site.annotation, site.status == Status::Deleted, claims]))
}

/// A subscription's renewals are no change of it; what is loaded into an import is.
fn list(list: &SiteList) -> Value {
    match &list.download {
        Some(download) => json!([list.id, list.name, list.naming, download.address, download.every_hours]),
        None => json!([list.id, list.name, list.loaded_at]),
    }
}

fn filter(db: &Db, name: &str) -> store::Result<Value> {
    let Some(filter) = db.filters()?.into_iter().find(|it| it.name == name) else { return Ok(Value::Null) };
    let keys: Vec<_> = db.filter_keys(filter.id)?.iter().map(|key| (key.id, key.created_at, key.revoked_at)).collect();
    Ok(json!([filter.batch_size, keys]))
}

fn correction(db: &Db, id: i64) -> store::Result<Value> {
    let corrected = match db.layer(id)? {
        Some(layer) => layer.corrected,
        None => db.service(id)?.and_then(|service| service.corrected),
    };
    Ok(json!(corrected.map(|it| it.correction)))
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = KINDS.iter().find(|(_, named)| named(self.name().unwrap_or_default().into()) == *self);
        f.write_str(kind.map_or("", |(word, _)| word))?;
        self.name().map_or(Ok(()), |name| write!(f, ":{name}"))
    }
}

impl FromStr for Subject {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (word, name) = text.split_once(':').unwrap_or((text, ""));
        let subject = KINDS.iter().find(|(own, _)| *own == word.trim()).map(|(_, named)| named(name.trim().into()));
        subject.filter(|it| it.name().is_none() == name.trim().is_empty()).ok_or_else(|| {
            let all = KINDS.map(|(_, named)| named("NAME".into()).to_string()).join(", ");
            format!("{text:.80} has no version; name one of {all}")
        })
    }
}
