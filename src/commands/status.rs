use anyhow::Result;
use crawl::{CauseCount, Status, Troubles};

use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};

/// Show the jobs, the queue, the yield by source and rule, and the errors by cause
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let status = self.store.open(settings)?.read(crawl::status)?;
        Ok(if self.json { output::json(&status) } else { print(status) }?)
    }
}

fn print(status: Status) -> std::io::Result<()> {
    output::line(format_args!("Catalogue  {}, {}", count(status.services, "service"), count(status.layers, "layer")))?;
    output::line(format_args!("Crawled    {} on {}", count(status.pages, "page"), count(status.hosts, "host")))?;
    let Status { queued, deferred, outside_scope, scope, .. } = &status;
    let active = count(status.active_hosts, "host");
    output::line(format_args!("Queue      {queued} waiting, {deferred} deferred, {active} being crawled"))?;
    if !scope.is_empty() {
        output::line(format_args!("Scope      {scope}, with {} waiting outside", count(outside_scope, "address")))?;
    }
    let jobs = status.jobs.into_iter().map(|job| {
        let next = if job.running { "running".into() } else { job.due };
        [job.name, next, job.finished.unwrap_or_default(), job.outcome.unwrap_or_default()]
    });
    section(["job", "next", "last", "outcome"], jobs)?;
    for (heading, yields) in [("source", status.by_source), ("rule", status.by_rule)] {
        let rows = yields.into_iter().map(|it| [it.name, it.candidates.to_string(), it.services.to_string()]);
        section([heading, "candidates", "services"], rows)?;
    }
    let Troubles { errors, warnings, passed_over } = status.troubles;
    let has_troubles = !errors.is_empty() || !warnings.is_empty();
    for (heading, causes) in [("not read", errors), ("read in part", warnings), ("passed over", passed_over)] {
        section([heading, "addresses", "such as"], causes.iter().flat_map(cause_rows).collect::<Vec<_>>().into_iter())?;
    }
    if has_troubles { output::line("\n`deepsonde why URL` tells more of each.") } else { Ok(()) }
}

/// A row for each example.
fn cause_rows(cause: &CauseCount) -> impl Iterator<Item = [String; 3]> {
    cause.examples.iter().enumerate().map(|(number, example)| match number {
        0 => [cause.cause.to_string(), cause.addresses.to_string(), example.to_string()],
        _ => [String::new(), String::new(), example.to_string()],
    })
}

fn section<const N: usize>(
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> std::io::Result<()> {
    if rows.len() == 0 { Ok(()) } else { output::line("").and_then(|()| output::table(headings, rows)) }
}
