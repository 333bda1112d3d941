//! What makes or changes a draft.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use store::Store;
use tables::term_list::{self, Weight};
use topics::Profile;

use crate::commands::sites::user;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Add, reweight or ban terms, or set the threshold, in a draft; a new name starts a profile
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Edit {
    name: String,
    /// Add a word or phrase, or give it another weight; * stands for any letters at the start or end of a word
    #[arg(long, value_name = "TERM[=WEIGHT]", value_parser = weighted_term, group = "change")]
    add: Vec<(String, Weight)>,
    /// Make a word or phrase count for nothing
    #[arg(long, value_name = "TERM", group = "change")]
    ban: Vec<String>,
    /// Take back an --add or a --ban
    #[arg(long, value_name = "TERM", group = "change")]
    forget: Vec<String>,
    /// Fix the threshold, or with `auto` leave it to training
    #[arg(long, value_name = "NUMBER|auto", value_parser = threshold, allow_negative_numbers = true, group = "change")]
    threshold: Option<Threshold>,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Clone, Copy)]
struct Threshold(Option<f64>);

/// Make a draft from an exported profile, or add a list of terms to one
#[derive(clap::Args)]
pub struct Import {
    /// What `export` wrote, or a list with a term a line and, if you like, its weight or `ban` in a second column
    file: PathBuf,
    /// [default: the exported profile's name, or the list's file name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    store: StoreArgs,
}

fn weighted_term(text: &str) -> Result<(String, Weight), String> {
    let Some((term, weight)) = text.rsplit_once('=') else { return Ok((text.into(), Weight::Usual)) };
    let weight = term_list::number(weight).ok_or("write a number after the =, as in flood=2")?;
    Ok((term.into(), Weight::Given(weight)))
}

fn threshold(text: &str) -> Result<Threshold, String> {
    match term_list::number(text) {
        None if !text.eq_ignore_ascii_case("auto") => Err("write a number, or auto".into()),
        number => Ok(Threshold(number)),
    }
}

impl Edit {
    pub fn run(self, settings: &Settings) -> Result<()> {
        change_draft(&self.store.open(settings)?, &self.name, |profile| {
            for term in &self.forget {
                ensure!(profile.forget(term), "{term:?} was neither added nor banned; --ban silences a learned term");
            }
            let usual = profile.usual_weight();
            self.add.iter().try_for_each(|(term, weight)| weigh(profile, term, *weight, usual))?;
            self.ban.iter().try_for_each(|term| profile.ban(term))?;
            Ok(self.threshold.map_or(Ok(()), |Threshold(fixed)| profile.set_threshold(fixed))?)
        })
    }
}

impl Import {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (text, store) = (tables::read_text(&self.file)?, self.store.open(settings)?);
        let is_exported = text.trim_start().starts_with('{');
        let imported = if is_exported { self.profile(&store, &text) } else { self.terms(&store, &text) };
        imported.with_context(|| format!("cannot import {}", self.file.display()))
    }

    fn profile(&self, store: &Store, json: &str) -> Result<()> {
        let mut profile: Profile =
            serde_json::from_str(json).context("it is no profile as `deepsonde profiles export` writes them")?;
        profile.name = store.read(|db| db.profile_name(self.name.as_ref().unwrap_or(&profile.name)))?;
        profile.check()?;
        replace_draft(store, &profile)
    }

    fn terms(&self, store: &Store, list: &str) -> Result<()> {
        let file_name = self.file.file_stem().map(|stem| stem.to_string_lossy().into_owned()).filter(|it| it != "-");
        let name = self.name.clone().or(file_name).context("the profile has no name; give one with --name")?;
        let terms = term_list::read(list)?;
        change_draft(store, &name, |profile| {
            let usual = profile.usual_weight();
            terms.iter().try_for_each(|(line, term, weight)| {
                weigh(profile, term, *weight, usual).with_context(|| format!("line {line}"))
            })
        })
    }
}

fn weigh(profile: &mut Profile, term: &str, weight: Weight, usual: f64) -> Result<(), topics::ProfileError> {
    match weight {
        Weight::Usual => profile.set_weight(term, usual),
        Weight::Given(weight) => profile.set_weight(term, weight),
        Weight::Banned => profile.ban(term),
    }
}

fn change_draft(store: &Store, name: &str, change: impl Fn(&mut Profile) -> Result<()>) -> Result<()> {
    let profile = store.write(|db| {
        let name = db.profile_name(name)?;
        let known = db.working_profile(&name)?.or_else(|| Profile::built_in(&name));
        let mut profile = known.unwrap_or_else(|| Profile::new(&name));
        let changed = change(&mut profile).and_then(|()| Ok(profile.check()?));
        changed.map_err(|error| store::Error::Refused(format!("{error:#}")))?;
        sites::save_draft(db, &user(), "profile.edit", &profile).map(|()| profile)
    })?;
    report_draft(&profile);
    Ok(())
}

pub fn replace_draft(store: &Store, profile: &Profile) -> Result<()> {
    store.write(|db| {
        db.shelve_draft(&profile.name).and_then(|()| sites::save_draft(db, &user(), "profile.edit", profile))
    })?;
    report_draft(profile);
    Ok(())
}

fn report_draft(profile: &Profile) {
    let (name, terms, threshold) = (&profile.name, count(profile.term_count(), "term"), profile.threshold);
    output::note(format_args!("The draft of {name} has {terms} and the threshold {threshold}."));
    output::note(format_args!("Try it with `deepsonde classify --draft`, then `deepsonde profiles publish {name:?}`."));
}
