//! The last resort for an address that the interpreter cannot work out: the page's scripts really run, in
//! QuickJS, which has neither network nor files. What they hand to the stand-in browser is judged by the same rules.

mod sandbox;

use std::sync::Arc;

use crate::child::{Job, JobFile};
use crate::summary::{Reading, Summary};
use crate::{Candidate, evidence, link};
use sandbox::Record;

/// Larger scripts are bundles of libraries, which need a real browser to get anywhere.
const MAX_SCRIPT_BYTES: usize = 200_000;
const MAX_PAGE_BYTES: usize = 600_000;

/// What packers and obfuscators leave to be seen.
const PACKING_SIGNS: [&str; 5] = ["eval(function(", "eval(atob(", "eval(unescape(", "_0x", "eval(String.fromCharCode("];

/// The scripts of a job that the engine can run, in their order.
pub fn runnable(job: &Job, summaries: &[Arc<Summary>]) -> Vec<usize> {
    let mut bytes = 0;
    let fits = |file: &usize| {
        let code = &summaries[*file];
        let is_script = !(code.is_config || code.is_module || code.is_broken) && code.source.len() <= MAX_SCRIPT_BYTES;
        bytes += if is_script { code.source.len() } else { 0 };
        is_script && bytes <= MAX_PAGE_BYTES
    };
    job.entries.iter().copied().filter(fits).collect()
}

pub fn is_packed(code: &Summary) -> bool {
    PACKING_SIGNS.iter().any(|sign| memchr::memmem::find(code.source.as_bytes(), sign.as_bytes()).is_some())
}

/// The services that these scripts are seen to use when they run.
pub fn candidates(job: &Job, summaries: &[Arc<Summary>], scripts: &[usize]) -> Vec<Candidate> {
    let records = sandbox::run(&job.page, scripts.iter().map(|file| (*file, summaries[*file].source.as_str())));
    let replay: Vec<&str> = records.iter().map(|record| record.code.as_str()).collect();
    let mut replay_job = Job::new(job.page.clone(), job.base.clone(), job.signs);
    replay_job.files.push(JobFile { url: job.page.clone(), line: Some(0), hash: 0, reading: Reading::Parsed });
    replay_job.entries.push(0);
    let replay = [Arc::new(Summary::new(replay.join("\n"), Reading::Parsed))];
    let with_real_place = |candidate: Candidate| {
        let &Record { file, line, column, .. } = records.get(candidate.line as usize)?;
        let (source, file) = (&summaries.get(file)?.source, job.files.get(file)?);
        let line_start: usize = source.split_inclusive('\n').take(line).map(str::len).sum();
        Some(Candidate {
            rule: format!("run {}", candidate.rule.replace("window.", "")),
            found_in: evidence::without_secrets(file.url.as_str()),
            line: file.line.unwrap_or(1) + line as u32,
            code: evidence::excerpt(source, line_start + column),
            ..candidate
        })
    };
    link::interpret(&replay_job, &replay, &mut |_| {}).0.candidates.into_iter().filter_map(with_real_place).collect()
}
