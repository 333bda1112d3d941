//! Sites and their keywords as the commands read and print them.

use std::io;

use serde::Serialize;
use sites::{ReviewQuery, SiteView, Sites};

use crate::output::{self, Form};

/// Reads a flag's value as the API reads the same word.
pub fn keyword<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| error.to_string().replace("variant", "word"))
}

pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

/// What an editor has to know of a site beyond its categories.
pub fn remarks(site: &SiteView) -> Vec<String> {
    let held = site.standing.held.as_ref().map(|held| match held.join(", ") {
        names if names.is_empty() => "losing its categories waits for review".into(),
        names => format!("waits for review as {names}"),
    });
    let outcome = site.standing.outcome.map(|it| it.meaning());
    let unsaid = outcome.filter(|it| !site.problem.as_ref().is_some_and(|problem| problem.contains(it)));
    let label = site.standing.for_adults.then_some("labelled for adults");
    held.into_iter().chain(unsaid.into_iter().chain(label).map(String::from)).collect()
}

pub fn note_held(sites: &Sites) -> sites::Result<()> {
    if let held @ 1.. = sites.review_lengths(&ReviewQuery::default())?.held {
        output::note(format_args!(
            "The verdicts on {} reach filters only after review, as their profiles' precision is not measured at {} % or \
             more; see `deepsonde sites list --review`.",
            output::count(held, "site"),
            sites.settings()?.least_precision
        ));
    }
    Ok(())
}

pub fn summary(site: &SiteView) -> String {
    let categories = if site.categories.is_empty() { "no category".into() } else { site.categories.join(", ") };
    let remarks: String = site.problem.iter().cloned().chain(remarks(site)).map(|it| format!("; {it}")).collect();
    let pages = if site.pages > 0 { format!(", {}", output::count(site.pages, "page")) } else { String::new() };
    format!("{}: {categories} ({}{pages}{remarks})", sites::readable_host(&site.host), word(&site.status))
}

pub fn print_site(site: &SiteView, form: Form) -> io::Result<()> {
    match form {
        Form::Json => output::json(site),
        Form::Text => output::line(summary(site)),
    }
}
