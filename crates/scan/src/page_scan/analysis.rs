//! One round of analysis: the job for the child process, and what follows from its outcome or its death.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::{Entry, PAGE_TIME, PageScan};
use crate::child::{Failure, Job, JobFile};
use crate::scanner::Known;
use crate::source::Source;
use crate::summary::Reading;

const MAX_ROUNDS: u32 = 16;
const LAST_ROUND_TIME: Duration = Duration::from_secs(3);

/// What a script that takes its child process with it is charged.
const FAILURE_TIME: Duration = Duration::from_secs(2);

impl PageScan {
    /// Has a child process analyse the files so far, and waits for it.
    pub fn analyse(&mut self) {
        self.has_news = false;
        self.rounds += 1;
        while !self.time_left.is_zero() {
            let (job, sources) = self.job();
            match self.scanner.run(&job, &sources) {
                Ok(outcome) => {
                    self.time_left = self.time_left.saturating_sub(outcome.time_taken);
                    if !outcome.is_partial {
                        self.found = outcome.candidates;
                    }
                    if let Some(names) = outcome.quiet_unless {
                        self.remember_as_quiet(names);
                    }
                    self.reach = self.reach.min(outcome.reach);
                    self.has_fallbacks = outcome.has_fallbacks;
                    outcome.problems.into_iter().for_each(|problem| self.report(problem));
                    return self.follow(outcome.wanted);
                }
                Err(Failure::File(index)) => {
                    job.files.get(index).into_iter().for_each(|file| self.scanner.hostile.insert(file.hash, ()));
                    self.time_left = self.time_left.saturating_sub(FAILURE_TIME);
                }
                Err(Failure::Time) => self.time_left = Duration::ZERO,
                Err(Failure::Worker(error)) => return self.report(format!("scripts could not be analysed: {error}")),
            }
        }
        let (job, sources) = self.job();
        self.found.extend(self.scanner.run(&job, &sources).unwrap_or_default().candidates);
        self.report(format!("the scripts of {} took over {PAGE_TIME:?}; only plain addresses were read", self.url));
    }

    fn follow(&mut self, wanted: Vec<Url>) {
        if self.rounds >= MAX_ROUNDS && !wanted.is_empty() {
            return self.report(format!("files that load files were followed only {MAX_ROUNDS} steps deep"));
        }
        wanted.into_iter().for_each(|url| self.want(url));
    }

    fn job(&self) -> (Job, Vec<Arc<Source>>) {
        let mut job = Job::new(self.url.clone(), self.base.clone(), self.signs);
        job.time_left = if self.time_left.is_zero() { LAST_ROUND_TIME } else { self.time_left };
        let mut sources = Vec::new();
        let mut add = |job: &mut Job, url: &Url, line: Option<u32>, source: &Arc<Source>| {
            let is_hostile = self.time_left.is_zero() || self.scanner.hostile.get(&source.hash).is_some();
            let reading = if is_hostile { Reading::Plain } else { Reading::Parsed };
            job.files.push(JobFile { url: url.clone(), line, hash: source.hash, reading });
            sources.push(Arc::clone(source));
            job.files.len() - 1
        };
        for (wanted, file) in &self.files {
            let index = match file {
                (Known::Read { url, .. }, Some(source)) => Some(add(&mut job, url, None, source)),
                _ => None,
            };
            job.addresses.insert(wanted.clone(), index);
        }
        for entry in &self.entries {
            let index = match entry {
                Entry::Inline { source, line } => Some(add(&mut job, &self.url, Some(*line), source)),
                Entry::External(url) => job.addresses.get(url).copied().flatten(),
            };
            job.entries.extend(index);
        }
        // A viewer's configs are known by its name, even where its code is not to be had.
        if job.files.is_empty() {
            add(&mut job, &self.url, Some(1), &Arc::new(Source::new(String::new())));
        }
        (job, sources)
    }
}
