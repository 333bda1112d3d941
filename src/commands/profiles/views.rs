//! Profiles as people read them.

use std::io;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use store::{ProfileVersion, Stage, Store};
use topics::Profile;

use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

#[derive(Serialize)]
pub struct Summary {
    name: String,
    /// None for a built-in profile, as is the stage.
    version: Option<u32>,
    stage: Option<Stage>,
    terms: usize,
    threshold: f64,
    /// None for a typed list, as are precision and recall.
    examples: Option<usize>,
    precision: Option<f64>,
    recall: Option<f64>,
}

impl Summary {
    pub fn new(profile: &Profile, version: Option<&ProfileVersion>) -> Self {
        let point = profile.report.as_ref().and_then(|report| report.at(profile.threshold));
        Summary {
            name: profile.name.clone(),
            version: version.map(|it| it.version),
            stage: version.map(|it| it.stage),
            terms: profile.term_count(),
            threshold: profile.threshold,
            examples: profile.report.as_ref().map(|report| report.examples),
            precision: point.map(|point| point.precision),
            recall: point.map(|point| point.recall),
        }
    }
}

pub fn print_summaries(summaries: Vec<Summary>, as_json: bool) -> io::Result<()> {
    if as_json {
        return summaries.iter().try_for_each(output::json);
    }
    let row = |it: Summary| {
        let version = it.version.zip(it.stage).map(|(number, stage)| format!("{number}, {}", stage.as_str()));
        let [precision, recall] = [it.precision, it.recall].map(|it| it.map_or(String::new(), |it| format!("{it:.2}")));
        let (examples, threshold) = (it.examples.map(|it| it.to_string()), format!("{:.3}", it.threshold));
        let version = version.unwrap_or("built in".into());
        [it.name, version, it.terms.to_string(), threshold, examples.unwrap_or_default(), precision, recall]
    };
    let headings = ["profile", "version", "terms", "threshold", "examples", "precision", "recall"];
    output::table(headings, summaries.into_iter().map(row))
}

/// A withdrawn profile is listed by its last version, so that it can be found again.
pub fn list(store: &Store, as_json: bool) -> Result<()> {
    let mut summaries = Vec::new();
    for versions in store.read(store::Db::profile_versions)?.chunk_by(|a, b| a.name == b.name) {
        let is_withdrawn = versions.iter().all(|it| it.stage == Stage::Earlier);
        let in_use = versions.iter().filter(|it| it.stage != Stage::Earlier);
        for version in in_use.chain(versions.first().filter(|_| is_withdrawn)) {
            let profile = store.read(|db| db.profile_version(&version.name, version.version))?;
            summaries.extend(profile.map(|profile| Summary::new(&profile, Some(version))));
        }
    }
    if summaries.is_empty() {
        output::note("No profiles yet. `deepsonde train` learns some, `deepsonde profiles edit` types one.");
        return Ok(());
    }
    Ok(print_summaries(summaries, as_json)?)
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
        let store = self.store.open(settings)?;
        let versions = store.read(|db| db.versions_of_profile(&db.profile_name(&self.name)?))?;
        let shown = match self.version {
            Some(number) => versions.iter().find(|it| it.version == number),
            None => versions.iter().find(|it| it.stage != Stage::Earlier).or(versions.first()),
        };
        let profile = super::chosen(&store, &self.name, self.version.or(shown.map(|it| it.version)))?;
        let summary = Summary::new(&profile, shown);
        let (helping, harming) = (profile.strongest(self.limit), profile.strongest_against(self.limit));
        let saved = |it: &ProfileVersion| catalogue::date_time(it.saved_at);
        if self.json {
            let terms = |terms: &[(String, f64)]| -> Vec<_> {
                terms.iter().map(|(term, weight)| json!({"term": term, "weight": weight})).collect()
            };
            let version = |it| json!({"saved": saved(it), "version": it.version, "stage": it.stage});
            let mut object = json!(summary);
            (object["for"], object["against"]) = (terms(&helping).into(), terms(&harming).into());
            (object["typed"], object["banned"]) = (json!(profile.typed_terms()), json!(profile.banned_terms()));
            object["threshold_is_fixed"] = profile.threshold_is_fixed.into();
            object["versions"] = versions.iter().map(version).collect();
            return Ok(output::json(&object)?);
        }
        print_summaries(vec![summary], false)?;
        output::line("")?;
        let cells = |term: Option<&(String, f64)>| {
            let typed =
                |term| if profile.is_learned() && profile.typed_terms().contains_key(term) { " (typed)" } else { "" };
            term.map(|(term, weight)| [format!("{term}{}", typed(term)), format!("{weight:+.2}")]).unwrap_or_default()
        };
        let row = |rank| {
            let ([term, weight], [against, cost]) = (cells(helping.get(rank)), cells(harming.get(rank)));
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
