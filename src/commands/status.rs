use anyhow::Result;
use crawl::Status;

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
    let (queued, deferred, active) = (status.queued, status.deferred, count(status.active_hosts, "host"));
    output::line(format_args!("Queue      {queued} waiting, {deferred} deferred, {active} being crawled"))?;
    let jobs = status.jobs.into_iter().map(|job| {
        let next = if job.running { "running".into() } else { job.due };
        [job.name, next, job.finished.unwrap_or_default(), job.outcome.unwrap_or_default()]
    });
    section(["job", "next", "last", "outcome"], jobs)?;
    for (heading, yields) in [("source", status.by_source), ("rule", status.by_rule)] {
        let rows = yields.into_iter().map(|it| [it.name, it.candidates.to_string(), it.services.to_string()]);
        section([heading, "candidates", "services"], rows)?;
    }
    section(
        ["not read", "addresses"],
        status.errors.into_iter().map(|error| [error.cause, error.addresses.to_string()]),
    )
}

fn section<const N: usize>(
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> std::io::Result<()> {
    if rows.len() == 0 { Ok(()) } else { output::line("").and_then(|()| output::table(headings, rows)) }
}
