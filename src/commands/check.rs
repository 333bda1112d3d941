use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use catalogue::Change;
use indicatif::{ProgressBar, ProgressStyle};
use store::State;

use crate::output::{self, count};
use crate::process;
use crate::settings::{NetworkArgs, Settings, StoreArgs};

/// Ask the services that are due whether they answer, and whether their layers draw
#[derive(clap::Args)]
pub struct Args {
    /// Check also the services that are not due
    #[arg(long)]
    all: bool,
    /// How many layers of each service to try in this round [default: 10]
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// Print each change of state as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let spinner = ProgressBar::no_length().with_style(ProgressStyle::with_template("{spinner} {pos} checked")?);
        let tick = Box::new({
            let spinner = spinner.clone();
            move || spinner.inc(1)
        });
        let plan = settings.check_plan(self.all, self.layers);
        let mut summary = process::runtime()?.block_on(catalogue::check(&store, &fetcher, plan, tick))?;
        spinner.finish_and_clear();

        summary.changes.sort_by(|a, b| (&a.url, a.kind, &a.layer).cmp(&(&b.url, b.kind, &b.layer)));
        if self.json {
            summary.changes.iter().try_for_each(output::json)?;
        } else if !summary.changes.is_empty() {
            output::table(["kind", "address", "layer", "was", "is", "reason"], summary.changes.iter().map(row))?;
        }
        if let Some(outage) = summary.outage {
            return Err(outage.into());
        }
        if let Some((url, refusal)) = summary.skipped.first() {
            let message = format!("{} not checked, such as {url}: {refusal}", count(summary.skipped.len(), "service"));
            ensure!(!summary.services.is_empty(), message);
            output::note(format_args!("warning: {message}"));
        }
        if summary.services.is_empty() {
            output::note(if self.all {
                "The catalogue is empty."
            } else {
                "No service is due; --all checks them all."
            });
            return Ok(());
        }
        output::note(format_args!(
            "Checked {} and {}.",
            tally(&summary.services, "service"),
            tally(&summary.layers, "layer")
        ));
        let listings = summary.listings.iter().map(|(what, number)| format!("; {} {what}", count(number, "layer")));
        output::note(format_args!("{} changed state{}.", summary.changes.len(), listings.collect::<String>()));
        Ok(())
    }
}

fn row(change: &Change) -> [String; 6] {
    let (layer, reason) = (change.layer.clone().unwrap_or_default(), change.reason.clone().unwrap_or_default());
    [
        change.kind.to_string(),
        change.url.to_string(),
        layer,
        change.from.as_str().into(),
        change.to.as_str().into(),
        reason,
    ]
}

fn tally(states: &BTreeMap<State, usize>, noun: &str) -> String {
    let parts: Vec<String> = states.iter().map(|(state, number)| format!("{} {number}", state.as_str())).collect();
    let total = count(states.values().sum::<usize>(), noun);
    if parts.is_empty() { total } else { format!("{total} ({})", parts.join(", ")) }
}
