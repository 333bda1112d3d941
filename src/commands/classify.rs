use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use sites::Version;
use topics::{Classifier, Explanation, Part};

use super::editor::open;
use crate::output::{self, count};
use crate::settings::{Settings, StoreArgs};
use crate::texts::{self, Text};

const SHOWN_FOR: usize = 10;
const SHOWN_AGAINST: usize = 5;
const CONTEXT_CHARACTERS: usize = 24;

/// Say which categories texts belong to, and why
#[derive(clap::Args)]
pub struct Args {
    /// JSON lines or CSV with `id` and `text`, a saved page, a text, or a folder of them; - for standard input
    #[arg(value_name = "FILE|FOLDER")]
    texts: PathBuf,
    /// Show the terms that counted for and against each category found, or each --profile
    #[arg(long)]
    explain: bool,
    /// Use only this profile; may be repeated
    #[arg(long, value_name = "NAME")]
    profile: Vec<String>,
    /// Use drafts in place of the published versions
    #[arg(long)]
    draft: bool,
    /// Print a JSON object for each text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(Serialize)]
struct Answer<'a> {
    id: &'a Value,
    category: Option<&'a str>,
    categories: Vec<&'a str>,
    /// What the spans of the explanations refer to.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanations: Option<Vec<Explanation>>,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let texts = texts::texts(&self.texts)?;
        let version = if self.draft { Version::Draft } else { Version::Published };
        let classifier = Classifier::new(open(&self.store, settings)?.profiles_to_apply(&self.profile, version)?);
        let mut answers = texts.iter().map(|text| self.answer(&classifier, text));
        if self.json {
            let mut out = io::BufWriter::new(io::stdout().lock());
            for answer in answers {
                writeln!(out, "{}", serde_json::to_string(&answer)?)?;
            }
            out.flush()?;
        } else if self.explain {
            answers.try_for_each(|answer| print_explained(&answer))?;
        } else {
            let row = |it: Answer<'_>| [shown_id(it.id), it.categories.join(", "), it.category.unwrap_or("").into()];
            output::table(["text", "categories", "nearest"], answers.map(row))?;
        }
        Ok(())
    }

    fn answer<'a>(&self, classifier: &'a Classifier, Text { id, text }: &'a Text) -> Answer<'a> {
        let profiles = classifier.profiles();
        let scores = classifier.scores(text);
        let leaders = classifier.leaders(&scores);
        let passed = leaders.iter().take_while(|&&it| scores[it] >= profiles[it].threshold).count();
        let explain = || {
            let explained = match self.profile.is_empty() {
                true => leaders.clone(),
                false => (0..profiles.len()).collect(),
            };
            explained.into_iter().map(|profile| classifier.explain(profile, text)).collect()
        };
        let mut names = leaders.iter().map(|&profile| profiles[profile].name.as_str());
        Answer {
            id,
            categories: names.clone().take(passed).collect(),
            category: names.next(),
            text: self.explain.then_some(text),
            explanations: self.explain.then(explain),
        }
    }
}

pub fn shown_id(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

fn print_explained(answer: &Answer<'_>) -> io::Result<()> {
    let id = shown_id(answer.id);
    let explanations = answer.explanations.as_deref().unwrap_or_default();
    if explanations.is_empty() {
        return output::line(format_args!("{id} belongs to no category: no profile knows any of its terms.\n"));
    }
    for explanation in explanations {
        let Explanation { profile, threshold, score, belongs, parts } = explanation;
        let verdict = if *belongs { "belongs" } else { "does not belong" };
        output::line(format_args!("{id} {verdict} to {profile}: score {score:.3}, threshold {threshold:.3}"))?;
        let helping = explanation.parts_for();
        let harming = explanation.parts_against();
        let shown: Vec<&Part> = helping.take(SHOWN_FOR).chain(harming.take(SHOWN_AGAINST)).collect();
        let row = |part: &&Part| {
            let term = format!("{}{}", part.term, if part.typed { " (typed)" } else { "" });
            let place = part.spans.first().map(|span| in_context(answer.text.unwrap_or_default(), span));
            [format!("{:+.3}", part.weight), term, part.spans.len().to_string(), place.unwrap_or_default()]
        };
        let rest = (parts.len() > shown.len()).then(|| {
            let weight = score - shown.iter().map(|part| part.weight).sum::<f64>();
            [format!("{weight:+.3}"), count(parts.len() - shown.len(), "weaker term"), String::new(), String::new()]
        });
        if !shown.is_empty() {
            output::table(["weight", "term", "times", "first at"], shown.iter().map(row).chain(rest))?;
        }
        output::line("")?;
    }
    Ok(())
}

fn in_context(text: &str, span: &Range<usize>) -> String {
    let part = |range: Range<usize>| text.get(range).unwrap_or_default();
    let before = part(0..span.start).char_indices().rev().take(CONTEXT_CHARACTERS).last().map_or(0, |(at, _)| at);
    let after: String = part(span.end..text.len()).chars().take(CONTEXT_CHARACTERS).collect();
    format!("{}[{}]{after}", part(before..span.start).trim_start(), part(span.clone())).replace('\n', " ")
}
