//! Profiles as people read them.

use std::io;

use anyhow::Result;
use serde_json::json;
use sites::{Preview, ProfileHistory, ProfileSummary, Sites, TermQuery};
use store::ProfileVersion;

use crate::commands::editor::open;
use crate::commands::sites::word;
use crate::output::{self, Form, FormArgs, PartArgs, count};
use crate::settings::{Settings, StoreArgs};

pub fn print_summaries(summaries: Vec<ProfileSummary>, form: Form) -> io::Result<()> {
    let row = |it: ProfileSummary| {
        let version = it.version.zip(it.stage).map(|(number, stage)| format!("{number}, {}", stage.as_str()));
        let [precision, recall] = [it.precision, it.recall].map(|it| it.map_or(String::new(), |it| format!("{it:.2}")));
        let examples = it.examples.map(|it| it.to_string());
        let threshold = format!("{:.3}", it.threshold);
        let version = version.unwrap_or("built in".into());
        [
            it.name,
            version,
            it.terms.to_string(),
            threshold,
            examples.unwrap_or_default(),
            precision,
            recall,
            it.languages.join(" "),
        ]
    };
    let headings = ["profile", "version", "terms", "threshold", "examples", "precision", "recall", "languages"];
    output::list(summaries, form, headings, row)
}

pub fn print_preview(preview: Preview) -> io::Result<()> {
    let checked = count(preview.sites_checked, "site");
    let rest = if preview.complete { "" } else { ", the latest only" };
    let [gained, lost, others] = [preview.gained.len(), preview.lost.len(), preview.others.len()];
    output::note(format_args!(
        "Checked {checked}{rest}: {gained} gain it, {lost} lose it, {others} change in other categories."
    ));
    if preview.waits_for_review {
        output::note("Its precision is not measured high enough, so filters get each change only after review.");
    }
    let groups =
        [("gains it", preview.gained), ("loses it", preview.lost), ("stays as decided", preview.decided_differing)];
    let mut rows = Vec::new();
    for (change, sites) in groups {
        rows.extend(sites.into_iter().map(|it| {
            [sites::readable_host(&it.host), change.into(), format!("{} → {} of {}", it.before, it.after, it.pages)]
        }));
    }
    for it in preview.others {
        rows.push([
            sites::readable_host(&it.host),
            format!("{} {}", if it.gains { "gains" } else { "loses" }, it.category),
            String::new(),
        ]);
    }
    if rows.is_empty() { Ok(()) } else { output::table(["site", "change", "pages in it"], rows) }
}

pub fn list(sites: &Sites, form: Form) -> Result<()> {
    let summaries = sites.profile_summaries()?;
    if summaries.is_empty() {
        output::note("No profiles yet. `deepsonde train` learns some, `deepsonde profiles edit` types one.");
    }
    Ok(print_summaries(summaries, form)?)
}

/// List or search all terms of a profile, by weight; `edit --add TERM=WEIGHT` gives one another weight
#[derive(clap::Args)]
pub struct Terms {
    name: String,
    /// Only terms that hold these letters, or stand for this word
    #[arg(value_name = "WORD")]
    find: Option<String>,
    /// Start from the term that speaks most against the category
    #[arg(long)]
    ascending: bool,
    #[command(flatten)]
    part: PartArgs,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Terms {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let PartArgs { offset, limit } = self.part;
        let query = TermQuery { q: self.find.unwrap_or_default(), ascending: self.ascending, offset, limit };
        let found = query.of(&open(&self.store, settings)?.profile(&self.name, None)?)?;
        let row = |it: topics::ListedTerm| [it.term, format!("{:+.3}", it.weight), word(&it.kind)];
        Ok(output::part(found, offset, self.print.form(), ["term", "weight", "kind"], row)?)
    }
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
        let saved = |it: &ProfileVersion| store::date_time(it.saved_at);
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
