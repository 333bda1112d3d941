use std::io;
use std::path::PathBuf;

use anyhow::Result;
use sites::{Counterexample, ExampleAnalysis, ExampleOrigin, ExampleQuery, ExampleView, Misclassified};

use super::editor::{EditArgs, open, user};
use crate::output::{self, FormArgs, PartArgs, count};
use crate::settings::{Settings, StoreArgs};
use crate::texts;

/// Search, analyse, correct and remove the stored training examples, and add counter-examples
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List or search the examples, the newest first
    List {
        /// Words or parts of words, all of which must be in the text or its origin
        #[arg(value_name = "WORD")]
        words: Vec<String>,
        /// Only those from this file, site or page, as `origins` shows it
        #[arg(long)]
        origin: Option<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// List the files, sites and pages that examples have come from
    Origins {
        #[command(flatten)]
        print: FormArgs,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// List the examples that the drafts, or else the published profiles, get wrong, the gravest first
    Misclassified(Listing),
    /// Show which terms of one example count for and against a category
    Show {
        /// A number that `list` or `misclassified` gives
        id: i64,
        /// [default: the example's own]
        #[arg(long, value_name = "NAME")]
        category: Option<String>,
        /// Print one JSON object, with the whole text
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Store counter-examples, which count against one category and are unseen by the others
    Against {
        category: String,
        /// Texts in any form that `classify` takes
        #[arg(value_name = "FILE|FOLDER", required_unless_present = "site")]
        texts: Option<PathBuf>,
        /// A surveyed site; may be repeated
        #[arg(long)]
        site: Vec<String>,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Correct an example's label
    Set {
        id: i64,
        /// The category that it belongs to, or `none`
        #[arg(long, value_name = "NAME")]
        category: String,
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Remove an example, or all that came from one file
    Remove {
        #[arg(required_unless_present = "origin")]
        id: Option<i64>,
        /// Remove all from this file, site or page, as `origins` shows it
        #[arg(long, conflicts_with = "id")]
        origin: Option<String>,
        #[command(flatten)]
        store: EditArgs,
    },
}

#[derive(clap::Args)]
struct Listing {
    /// Only for this category
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
    #[command(flatten)]
    part: PartArgs,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.action {
            Action::List { words, origin, listing: Listing { category, part, print, store } } => {
                let query = ExampleQuery {
                    q: words.join(" "),
                    category: category.unwrap_or_default(),
                    origin: origin.unwrap_or_default(),
                    offset: part.offset,
                    limit: part.limit,
                };
                let found = open(&store, settings)?.examples(&query)?;
                let row = |it: ExampleView| [it.id.to_string(), label(&it), it.origin, it.excerpt];
                output::part(found, part.offset, print.form(), ["example", "category", "origin", "text"], row)?;
            }
            Action::Origins { print, store } => {
                let origins = open(&store, settings)?.example_origins()?;
                let row = |it: ExampleOrigin| [it.examples.to_string(), it.origin];
                output::list_or(origins, print.form(), ["examples", "origin"], row, "There are no examples yet.")?;
            }
            Action::Misclassified(Listing { category, part, print, store }) => {
                let (sites, category) = (open(&store, settings)?, category.unwrap_or_default());
                let found = crate::progress::during("Scoring the examples", |_| {
                    sites.misclassified(&category, part.offset, part.limit)
                })?;
                output::part(
                    found,
                    part.offset,
                    print.form(),
                    ["example", "category", "mistake", "by", "text"],
                    mistake,
                )?;
            }
            Action::Show { id, category, json, store } => {
                let analysed = open(&store, settings)?.analyse_example(id, &category.unwrap_or_default())?;
                if json { output::json(&analysed) } else { print_analysis(analysed) }?;
            }
            Action::Against { category, texts, site, store } => {
                let origin = texts.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
                let texts = texts.as_deref().map(texts::texts).transpose()?.unwrap_or_default();
                let texts = texts.into_iter().map(|it| Counterexample::Text(it.text));
                let given: Vec<_> = texts.chain(site.into_iter().map(Counterexample::Site)).collect();
                let added = open(&store, settings)?.add_counterexamples(&user(), &origin, &category, &given)?;
                output::note(format_args!(
                    "Stored {}; `deepsonde train` learns from them.",
                    count(added, "new counter-example")
                ));
            }
            Action::Set { id, category, store } => {
                let ExampleView { id, category, .. } =
                    open(&store, settings)?.relabel_example(&user(), id, &category)?;
                output::note(format_args!("It is now example {id}, of {category}; `deepsonde train` learns from it."));
            }
            Action::Remove { id: None, origin, store } => {
                let removed = open(&store, settings)?.remove_examples_from(&user(), &origin.unwrap_or_default())?;
                let removed = count(removed, "example");
                output::note(format_args!("Removed {removed}; profiles forget them at the next `deepsonde train`."));
            }
            Action::Remove { id: Some(id), store, .. } => {
                open(&store, settings)?.remove_example(&user(), id)?;
                output::note("Removed the example; profiles forget it at the next `deepsonde train`.");
            }
        }
        Ok(())
    }
}

fn label(example: &ExampleView) -> String {
    format!("{}{}", if example.against { "not " } else { "" }, example.category)
}

fn mistake(it: Misclassified) -> [String; 5] {
    let when = if it.held_out { ", when unseen" } else { "" };
    let mistake = format!("{} by {}{when}", if it.accepted { "accepted" } else { "missed" }, it.profile);
    [
        it.example.id.to_string(),
        label(&it.example),
        mistake,
        format!("{:+.3}", it.score - it.threshold),
        it.example.excerpt,
    ]
}

fn print_analysis(ExampleAnalysis { example, analysis }: ExampleAnalysis) -> io::Result<()> {
    output::line(format_args!(
        "Example {} of {}, from {}:\n{}\n",
        example.id,
        label(&example),
        example.origin,
        example.excerpt
    ))?;
    let Some(category) = analysis.category else { return output::line("There is no profile to analyse it with.") };
    let verdict = if analysis.belongs { "belongs" } else { "does not belong" };
    output::line(format_args!(
        "It {verdict} to {category}: score {:.3}, threshold {:.3}",
        analysis.score, analysis.threshold
    ))?;
    output::list(analysis.terms, output::Form::Text, ["weight", "term"], |it| [format!("{:+.3}", it.weight), it.term])
}
