//! Accounts in words, for the terminal and the console alike.

use outcome::Cause;
use store::{Lead, Standing};

use super::account::{Account, Candidate, Step};
use super::host::{HostAccount, HostCause};
use crate::CauseCount;

/// A label with at least one line.
pub struct Fact {
    pub label: &'static str,
    pub lines: Vec<String>,
}

fn facts<const N: usize>(all: [(&'static str, Vec<String>); N]) -> Vec<Fact> {
    all.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(label, lines)| Fact { label, lines }).collect()
}

fn outcome(standing: Standing, reason: Option<&str>) -> String {
    reason.map_or_else(|| standing.as_words().into(), |reason| format!("{}: {reason}", standing.as_words()))
}

impl Account {
    /// What the address was taken for.
    pub fn role(&self) -> String {
        let kind = self.kind.unwrap_or_default();
        match self.task {
            "service" => format!("a service ({kind})"),
            "sibling" => format!("a service ({kind}) that was expected beside another"),
            "harvest" => format!("a catalogue or sitemap ({kind})"),
            "scripts" => "the scripts of a page, taken up once its host showed a map".into(),
            "survey" => "a page of a site survey".into(),
            "check" => format!("a monitored service ({kind})"),
            _ => "a page".into(),
        }
    }

    pub fn facts(&self) -> Vec<Fact> {
        let is_visited = self.visited.is_some();
        let answer = self.status.map(|status| match &self.redirects_to {
            Some(target) => format!("status {status}, a redirect to {target}"),
            None => format!("status {status}"),
        });
        let was_asked = is_visited
            && (self.status.is_some()
                || self.outcome != Standing::Barred && self.cause != Some(Cause::RobotsUnavailable));
        let tries =
            if self.attempts > 1 { format!(", after {} failures in a row", self.attempts) } else { String::new() };
        let origin = match self.is_seed {
            true if self.source == crate::TYPED => vec!["as a seed that was given by hand".into()],
            true if !self.source.is_empty() => vec![format!("as a seed from the source {}", self.source)],
            _ => self.reached_from.iter().map(step).collect(),
        };
        facts([
            ("Outcome", vec![outcome(self.outcome, self.reason.as_deref())]),
            ("Cause", self.cause.iter().map(ToString::to_string).collect()),
            ("Catalogue", self.state.iter().map(|state| format!("listed, and {}", state.as_str())).collect()),
            ("Reached", origin),
            ("Asked", was_asked.then(|| self.request.to_string()).into_iter().collect()),
            ("Answer", answer.into_iter().collect()),
            ("Visited", self.visited.iter().cloned().collect()),
            ("Next visit", self.due.iter().map(|due| format!("{due}{tries}")).collect()),
            ("Scripts read", self.scripts.iter().map(ToString::to_string).collect()),
            ("Passed over", self.scripts_passed_over.iter().map(|it| format!("{it}: no sign of a map")).collect()),
            ("Left out", self.warnings.iter().map(|note| format!("{}: {}", note.subject, note.reason)).collect()),
            ("Candidates", self.candidates.iter().map(candidate).collect()),
        ])
    }
}

fn step(Step { url, by }: &Step) -> String {
    match by {
        Some(Lead::Link) => format!("by a link on {url}"),
        Some(Lead::Frame) => format!("as a frame of {url}"),
        Some(Lead::Redirect) => format!("by a redirect from {url}"),
        Some(Lead::Find) => format!("as a find on {url}"),
        Some(Lead::Record) => format!("as an entry of {url}"),
        Some(Lead::Neighbour) => format!("as a neighbour of {url}"),
        Some(Lead::Paging) => format!("as the page after {url}"),
        Some(Lead::Seed) | None => format!("from {url}"),
    }
}

fn candidate(candidate: &Candidate) -> String {
    let Candidate { endpoint, rule, reason, .. } = candidate;
    let fate = candidate.outcome.map_or_else(|| "not asked".into(), |standing| outcome(standing, reason.as_deref()));
    format!("{} {} ({rule}), {fate}", endpoint.kind, endpoint.url)
}

impl HostAccount {
    pub fn facts(&self) -> Vec<Fact> {
        let counts: Vec<String> =
            self.outcomes.iter().map(|(standing, count)| format!("{count} {}", standing.as_words())).collect();
        let cause = |it: &HostCause| {
            let example = it.examples.first().map(ToString::to_string).unwrap_or_default();
            let label = it.cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
            let reason = it.reason.as_deref().unwrap_or_default();
            format!("{} {}{label}, such as {example}: {reason}", it.addresses, it.outcome.as_words())
        };
        facts([
            ("Pages read", vec![self.pages.to_string()]),
            ("Addresses", (!counts.is_empty()).then(|| counts.join(", ")).into_iter().collect()),
            ("Not read", self.causes.iter().map(cause).collect()),
        ])
    }
}

/// What the whole crawl could not read.
pub fn unread_facts(causes: &[CauseCount]) -> Vec<Fact> {
    let line = |CauseCount { cause, addresses, examples }: &CauseCount| {
        format!("{cause} ({addresses}), such as {}", examples.first().map(ToString::to_string).unwrap_or_default())
    };
    facts([("Not read", causes.iter().map(line).collect())])
}
