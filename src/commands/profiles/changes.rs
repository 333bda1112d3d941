//! What makes or changes a draft.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sites::{Sites, Threshold};
use tables::term_list::{self, Term, Weight};
use topics::Profile;

use crate::commands::editor::{EditArgs, open, user};
use crate::output::{self, count};
use crate::settings::Settings;

/// Add, reweight or ban terms, or set the threshold, in a draft; a new name starts a profile
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Edit {
    name: String,
    /// Add a word or phrase, or give it another weight; * stands for any letters at the start or end of a word
    #[arg(long, value_name = "TERM[=WEIGHT]", value_parser = weighted_term, group = "change")]
    add: Vec<Term>,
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
    store: EditArgs,
}

/// Make a draft from an exported profile, or add a list of terms to one
#[derive(clap::Args)]
pub struct Import {
    /// What `export` wrote, or a list with a term a line and, if you like, its weight or `ban` in a second column
    file: PathBuf,
    /// [default: the exported profile's name, or the list's file name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    store: EditArgs,
}

fn weighted_term(text: &str) -> Result<Term, String> {
    let Some((term, weight)) = text.rsplit_once('=') else { return Ok(Term::typed(text, Weight::Usual)) };
    let weight = term_list::number(weight).ok_or("write a number after the =, as in flood=2")?;
    Ok(Term::typed(term, Weight::Given(weight)))
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    if text.eq_ignore_ascii_case("auto") {
        return Ok(Threshold::Automatic);
    }
    term_list::number(text).map(Threshold::Fixed).ok_or("write a number, or auto")
}

impl Edit {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let banned = self.ban.into_iter().map(|text| Term::typed(text, Weight::Banned));
        let terms = self.add.into_iter().chain(banned).collect();
        let edit = sites::Edit { forget: self.forget, terms, threshold: self.threshold };
        report_draft(&open(&self.store, settings)?.edit_profile(&user(), &self.name, &edit)?);
        Ok(())
    }
}

impl Import {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let text = tables::read_text(&self.file)?;
        let sites = open(&self.store, settings)?;
        let imported = tables::is_json(&text).and_then(|is_exported| match is_exported {
            true => self.profile(&sites, &text),
            false => self.terms(&sites, &text),
        });
        report_draft(&imported.with_context(|| format!("cannot import {}", self.file.display()))?);
        Ok(())
    }

    fn profile(&self, sites: &Sites, json: &str) -> Result<Profile> {
        let mut profile: Profile =
            serde_json::from_str(json).context("it is no profile as `deepsonde profiles export` writes them")?;
        profile.name = self.name.clone().unwrap_or(profile.name);
        Ok(sites.replace_draft(&user(), &profile)?)
    }

    fn terms(&self, sites: &Sites, list: &str) -> Result<Profile> {
        let file_name = self.file.file_stem().map(|stem| stem.to_string_lossy().into_owned()).filter(|it| it != "-");
        let name = self.name.clone().or(file_name).context("the profile has no name; give one with --name")?;
        let list = term_list::read(list, term_list::Source::File)?;
        list.notes.iter().for_each(|note| output::note(format_args!("note: {note}")));
        Ok(sites.edit_profile(&user(), &name, &sites::Edit::of_terms(list.terms))?)
    }
}

pub fn report_draft(profile: &Profile) {
    let name = &profile.name;
    let terms = count(profile.term_count(), "term");
    let threshold = profile.threshold;
    output::note(format_args!("The draft of {name} has {terms} and the threshold {threshold}."));
    output::note(format_args!("Try it with `deepsonde classify --draft`, then `deepsonde profiles publish {name:?}`."));
}
