//! A job made into a program, and analysed unless its outcome is remembered.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::stages;
use crate::job::{Aim, Job, Outcome, Stage};
use crate::memory::Memory;
use crate::page_address::PageAddress;
use crate::program::{Program, ProgramFile};
use crate::summary::{Summaries, Summary, shared_names};

#[derive(Default)]
pub struct Analyst {
    pub summaries: Summaries,
    memory: Memory,
}

impl Analyst {
    /// `summaries` are those of the job's files.
    pub fn analyse(&mut self, job: &Job, summaries: &[Arc<Summary>], announce: &mut dyn FnMut(Stage)) -> Outcome {
        if job.aim == Aim::Names {
            return Outcome { names: shared_names(summaries), ..Outcome::default() };
        }
        let kept = kept_files(job, summaries);
        let page = PageAddress::new(&job.page, &job.base);
        let program = program_of(job, summaries, &kept, &page);
        let unparsed: Vec<usize> = (0..summaries.len()).filter(|file| summaries[*file].is_broken).collect();
        let for_job = |mut outcome: Outcome| {
            outcome.found.iter_mut().for_each(|found| found.spot.file = kept[found.spot.file]);
            Outcome { unparsed: unparsed.clone(), ..outcome }
        };
        let key = key_of(job, &kept, &program);
        let outcome = self.memory.recall(key, &page).unwrap_or_else(|| {
            let outcome = stages::analyse(&program, &mut |stage| match stage {
                Stage::File(file) => announce(Stage::File(kept[file])),
                Stage::Engine(outcome) => announce(Stage::Engine(Box::new(for_job(*outcome)))),
            });
            let outcome = Outcome { reads: Some(page.reads()), ..outcome };
            self.memory.keep(key, &page, &outcome);
            outcome
        });
        for_job(outcome)
    }
}

/// The job's files without the page's own scripts that keep to themselves, in which a site's pages differ most.
fn kept_files(job: &Job, summaries: &[Arc<Summary>]) -> Vec<usize> {
    let counts = |file: &usize| job.files[*file].url.is_some() || !summaries[*file].is_detached;
    let kept: Vec<usize> = (0..job.files.len()).filter(counts).collect();
    if kept.is_empty() { vec![0] } else { kept }
}

/// Files with an address keep their numbers, since they come first.
fn program_of<'a>(
    job: &'a Job,
    summaries: &'a [Arc<Summary>],
    kept: &[usize],
    page: &'a PageAddress<'a>,
) -> Program<'a> {
    let file = |file: &usize| ProgramFile { url: job.files[*file].url.as_ref(), code: &summaries[*file] };
    let entries = job.entries.iter().filter(|entry| !summaries[**entry].is_detached);
    Program {
        page,
        signs: job.signs,
        files: kept.iter().map(file).collect(),
        entries: entries.filter_map(|entry| kept.binary_search(entry).ok()).collect(),
        addresses: &job.addresses,
    }
}

/// Stands for every field of the program but the page's address.
fn key_of(job: &Job, kept: &[usize], program: &Program) -> u128 {
    let Program { page: _, signs, files, entries, addresses } = program;
    let content = |(file, number): (&ProgramFile, &usize)| {
        let sent = &job.files[*number];
        (sent.url.as_ref(), (!file.code.is_detached).then_some((sent.hash, sent.reading)))
    };
    let files: Vec<_> = files.iter().zip(kept).map(content).collect();
    xxh3_128(&postcard::to_stdvec(&(signs, files, entries, addresses)).unwrap_or_default())
}
