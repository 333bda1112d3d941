//! Sites and their keywords as the commands read and print them.

use std::io;

use serde::Serialize;
use sites::SiteView;

use crate::output::{self, Form};

/// Reads a flag's value as the API reads the same word.
pub fn keyword<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| error.to_string().replace("variant", "word"))
}

pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(Into::into)).unwrap_or_default()
}

pub fn summary(site: &SiteView) -> String {
    let categories = if site.categories.is_empty() { "no category".into() } else { site.categories.join(", ") };
    let problem = site.problem.as_ref().map(|problem| format!("; {problem}")).unwrap_or_default();
    let pages = if site.pages > 0 { format!(", {}", output::count(site.pages, "page")) } else { String::new() };
    format!("{}: {categories} ({}{pages}{problem})", site.host, word(&site.status))
}

pub fn print_site(site: &SiteView, form: Form) -> io::Result<()> {
    match form {
        Form::Json => output::json(site),
        Form::Text => output::line(summary(site)),
    }
}
