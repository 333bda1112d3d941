//! The search for map services: its seeds and its recurring jobs.

use crawl::steering::{self, SeedView};
use crawl::{CauseCount, Status};
use maud::{Markup, html};

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use super::parts::{below, figure, pager};
use super::why;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone, badge};

const CAUSES_SHOWN: usize = 8;

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let status = caller.store.read(crawl::status)?;
    let seeds = steering::seeds(&caller.store, asked.offset, Some(asked.limit))?;
    let addresses =
        html! { textarea name="urls" data-list="lines" rows="4" required placeholder="https://maps.example.org/" {} };
    let body = html! {
        (heading("Seeds and jobs", html! { "Where the search for map services starts. " code { "deepsonde run" } " does the work." }, html! {}))
        .tiles {
            .tile { (figure(status.services, ["service", "services"])) }
            .tile { (figure(status.layers, ["layer", "layers"])) }
            .tile { (figure(status.pages, ["page fetched", "pages fetched"])) }
            .tile { (figure(status.queued, ["address queued", "addresses queued"])) }
            .tile { (figure(status.active_hosts, ["host being crawled", "hosts being crawled"])) }
        }
        .split.wide {
            .stack {
                (jobs(&status, caller.edits()))
                section.card {
                    h2 { "Seeds" }
                    @if seeds.items.is_empty() { p.muted { "Nobody has given an address yet." } } @else {
                        (ui::table("Seeds", &["Address", "State", ""], html! { @for seed in &seeds.items { (seed_row(seed, caller.edits())) } }))
                    }
                }
                (pager(asked, &seeds))
            }
            .stack {
                @if caller.edits() {
                    (Call::new("POST", "/api/seeds").done("Seeds queued: {added}.").form("card", html! {
                        h2 { "Add seeds" }
                        (field("Addresses", addresses, "One a line: a site, a map, a service or a catalogue."))
                        (submit("Add"))
                    }))
                }
                (counts("Services by source", status.by_source.iter().map(|it| (&it.name, it.services))))
                (causes("Failed addresses", &status.troubles.errors))
                (causes("Read in part", &status.troubles.warnings))
            }
        }
    };
    caller.frame("/crawl", "Seeds and jobs", body)
}

fn jobs(status: &Status, is_editable: bool) -> Markup {
    let rows = html! {
        @for job in &status.jobs {
            @let run = Call::new("POST", format!("{}/run", below("/api/jobs", &job.name))).done("The job is due now.");
            tr {
                td { b { (job.name) } @if let Some(outcome) = &job.outcome { .fine { (ui::sentence(outcome)) } } }
                td.fine data-label="Finished" { (job.finished.as_deref().map_or(html! { "Never" }, ui::time)) }
                td.fine data-label="Due" { @if job.running { (badge(Tone::Good, "Running")) } @else { (ui::time(&job.due)) } }
                td.number { @if is_editable && !job.running { (run.button("small", "Run now")) } }
            }
        }
    };
    html! {
        section.card {
            h2 { "Jobs" }
            @if status.jobs.is_empty() {
                p.muted { "Jobs appear once " code { "deepsonde run" } " has been started." }
            } @else {
                (ui::table("Jobs", &["Job", "Finished", "Due", ""], rows))
            }
        }
    }
}

fn seed_row(seed: &SeedView, is_editable: bool) -> Markup {
    let (tone, label) = match seed.state {
        "done" => (Tone::Good, "Fetched"),
        "failed" => (Tone::Bad, "Failed"),
        "deferred" => (Tone::Warning, "To be tried again"),
        _ => (Tone::Plain, "Queued"),
    };
    let remove = Call::new("DELETE", below("/api/seeds", &seed.id)).done("The seed is removed; what it led to stays.");
    html! {
        tr {
            td {
                (why::link(&seed.url))
                .fine { "As a " (seed.kind) @if let Some(reason) = &seed.reason { ": " (reason) } }
            }
            td { (badge(tone, label)) }
            td.number { @if is_editable { (remove.button("quiet small", "Remove")) } }
        }
    }
}

fn causes(title: &str, causes: &[CauseCount]) -> Markup {
    html! {
        @if !causes.is_empty() {
            section.card.why {
                h2 { (title) }
                dl {
                    @for CauseCount { cause, addresses, examples } in causes.iter().take(CAUSES_SHOWN) {
                        dt { b { (cause) } " " span.muted { (ui::count(*addresses)) } }
                        @for example in examples { dd.fine { (why::link(example)) } }
                    }
                }
            }
        }
    }
}

fn counts<'a>(title: &str, counts: impl Iterator<Item = (&'a String, i64)>) -> Markup {
    let bars: Vec<_> = counts
        .filter(|(_, number)| *number > 0)
        .take(CAUSES_SHOWN)
        .map(|(name, number)| (html! { (name) }, number as usize))
        .collect();
    html! { @if !bars.is_empty() { section.card { h2 { (title) } (ui::bars(&bars)) } } }
}
