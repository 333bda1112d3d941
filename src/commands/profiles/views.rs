//! Profiles as people read them.

use std::io;

use anyhow::Result;
use serde_json::json;
use sites::{ProfileHistory, ProfileSummary, Sites};
use store::ProfileVersion;

use crate::commands::editor::open;
use crate::output::{self, Form, count};
use crate::settings::{Settings, StoreArgs};

pub fn print_summaries(summaries: Vec<ProfileSummary>, form: Form) -> io::Result<()> {
    let row = |it: ProfileSummary| {
        let version = it.version.zip(it.stage).map(|(number, stage)| format!("{number}, {}", stage.as_str()));
        let [precision, recall] = [it.precision, it.recall].map(|it| it.map_or(String::new(), |it| format!("{it:.2}")));
        let examples = it.examples.map(|it| it.to_string());
        let threshold = format!("{:.3}", it.threshold);
        let version = version.unwrap_or("built in".into());
        [it.name, version, it.terms.to_string(), threshold, examples.unwrap_or_default(), precision, recall]
    };
    let headings = ["profile", "version", "terms", "threshold", "examples", "precision", "recall"];
    output::list(summaries, form, headings, row)
}

pub fn list(sites: &Sites, form: Form) -> Result<()> {
    let summaries = sites.profile_summaries()?;
    if summaries.is_empty() {
        output::note("No profiles yet. `deepsonde train` learns some, `deepsonde profiles edit` types one.");
    }
    Ok(print_summaries(summaries, form)?)
}

/// Show a profile's strongest terms, its edits and its versions
#[derive(clap::Args)]
pub struct Show {
    name: String,
    /// [default: the draft, else the published version]
    #[arg(long, value_name = "N")]
    version: Option<u32>,
    /// How many terms to show for the category, and again against it
    #[arg(long, default_value_t = 20, value_name = "N")]
    limit: usize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Show {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let ProfileHistory { profile, summary, versions } =
            open(&self.store, settings)?.profile_history(&self.name, self.version)?;
        let helping = profile.strongest(self.limit);
        let harming = profile.strongest_against(self.limit);
        let saved = |it: &ProfileVersion| catalogue::date_time(it.saved_at);
        if self.json {
            let terms = |terms: &[(String, f64)]| -> Vec<_> {
                terms.iter().map(|(term, weight)| json!({"term": term, "weight": weight})).collect()
            };
            let version = |it| json!({"saved": saved(it), "version": it.version, "stage": it.stage});
            let mut object = json!(summary);
            object["for"] = terms(&helping).into();
            object["against"] = terms(&harming).into();
            object["typed"] = json!(profile.typed_terms());
            object["banned"] = json!(profile.banned_terms());
            object["threshold_is_fixed"] = profile.threshold_is_fixed.into();
            object["versions"] = versions.iter().map(version).collect();
            return Ok(output::json(&object)?);
        }
        print_summaries(vec![summary], Form::Text)?;
        output::line("")?;
        let cells = |term: Option<&(String, f64)>| {
            let typed =
                |term| if profile.is_learned() && profile.typed_terms().contains_key(term) { " (typed)" } else { "" };
            term.map(|(term, weight)| [format!("{term}{}", typed(term)), format!("{weight:+.2}")]).unwrap_or_default()
        };
        let row = |rank| {
            let [term, weight] = cells(helping.get(rank));
            let [against, cost] = cells(harming.get(rank));
            [term, weight, against, cost]
        };
        output::table(["for", "weight", "against", "weight"], (0..helping.len().max(harming.len())).map(row))?;
        if !profile.banned_terms().is_empty() {
            let banned: Vec<&str> = profile.banned_terms().iter().map(String::as_str).collect();
            output::line(format_args!("\n{}: {}", count(banned.len(), "banned term"), banned.join(", ")))?;
        }
        if !versions.is_empty() {
            output::line("")?;
            let row = |it: &ProfileVersion| [it.version.to_string(), it.stage.as_str().into(), saved(it)];
            output::table(["version", "stage", "saved"], versions.iter().map(row))?;
        }
        Ok(())
    }
}
