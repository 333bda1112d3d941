//! A page's summaries run together by an abstract interpreter, which yields candidates and further wanted files.

mod built_ins;
mod calls;
mod classes;
mod evaluate;
mod files;
mod finds;
mod flow;
mod frameworks;
mod heap;
mod loaders;
mod machine;
mod members;
mod modules;
mod report;
mod texts;
mod uses;
mod value;

use std::sync::Arc;

use bumpalo::Bump;
use url::Url;

use crate::child::{Job, Outcome, Reach};
use crate::engine;
use crate::knowledge::stock;
use crate::summary::{Reading, Summary};
use files::Files;
use machine::Machine;
pub use members::{URL_PARTS, url_part};

/// Larger files are taken for bundles that hold libraries.
const SMALL_FILE_BYTES: usize = 120_000;

/// What is about to be worked on, in case the process does not survive it.
pub enum Stage<'a> {
    File(usize),
    /// The script engine, with what is known without it.
    Engine(&'a Outcome),
}

/// `summaries` are those of the job's files.
pub fn link(job: &Job, summaries: &[Arc<Summary>], announce: &mut dyn FnMut(Stage)) -> Outcome {
    let wanted = missing_imports(job, summaries);
    if !wanted.is_empty() {
        return Outcome { wanted, has_fallbacks: true, is_partial: true, ..Outcome::default() };
    }
    let (mut outcome, open_files) = interpret(job, summaries, announce);
    let scripts = engine::runnable(job, summaries);
    let is_dark = |file: &usize| open_files.contains(file) || engine::is_packed(&summaries[*file]);
    if job.signs.may_be_map() && scripts.iter().any(is_dark) {
        if outcome.wanted.is_empty() {
            announce(Stage::Engine(&outcome));
            let known: Vec<Url> = outcome.candidates.iter().map(|known| known.endpoint.url.clone()).collect();
            let seen = engine::candidates(job, summaries, &scripts);
            outcome.candidates.extend(seen.into_iter().filter(|seen| !known.contains(&seen.endpoint.url)));
        } else {
            // The wanted files may settle it.
            outcome.has_fallbacks = true;
        }
    }
    outcome
}

/// What the interpreter finds, and the files with a use whose address it could not work out.
pub fn interpret(job: &Job, summaries: &[Arc<Summary>], announce: &mut dyn FnMut(Stage)) -> (Outcome, Vec<usize>) {
    let Some(first) = summaries.first() else { return Default::default() };
    let arena = Bump::new();
    let mut announce_here = |stage: Stage| announce(stage);
    let mut machine = Machine::new(job, summaries, first, &arena, &mut announce_here);
    machine.run();
    let problems = problems(job, summaries);
    let candidates = machine.candidates();
    let open_uses = machine.uses.iter().filter(|(_, is_settled)| !**is_settled);
    let open_files: Vec<_> = open_uses.map(|(place, _)| place.file as usize).collect();
    let Files { wanted, has_fallbacks, reach, .. } = machine.files;
    let has_gap = machine.has_open_path || !open_files.is_empty() || reach == Reach::Page;
    let is_tied_to_path = machine.reads_path && has_gap;
    (Outcome { candidates, wanted, has_fallbacks, problems, reach, is_tied_to_path, ..Outcome::default() }, open_files)
}

/// Static imports are known without running anything, so all of them are brought first.
fn missing_imports(job: &Job, summaries: &[Arc<Summary>]) -> Vec<Url> {
    let mut missing = Vec::new();
    for (file, summary) in job.files.iter().zip(summaries) {
        let importer = if file.line.is_some() { &job.base } else { &file.url };
        let addresses =
            summary.imports.iter().filter_map(|atom| modules::import_address(summary.text(*atom), importer));
        let is_new = |url: &Url| !job.addresses.contains_key(url) && url.scheme().starts_with("http");
        missing.extend(
            addresses.filter(|url| is_new(url) && stock::by_address(url).is_none() && !stock::is_idle_file(url)),
        );
    }
    missing
}

fn problems(job: &Job, summaries: &[Arc<Summary>]) -> Vec<String> {
    let files = job.files.iter().zip(summaries);
    let problems = files.filter_map(|(file, summary)| {
        let problem = match file.reading {
            Reading::Plain => "broke the limits of time, memory or stack; only its plain addresses were read",
            Reading::Parsed if summary.is_broken => "has a syntax error; only its plain addresses were read",
            Reading::Parsed => return None,
        };
        Some(match file.line {
            Some(line) => format!("the script at line {line} of {} {problem}", file.url),
            None => format!("{} {problem}", file.url),
        })
    });
    problems.collect()
}
