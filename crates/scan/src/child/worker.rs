//! The child's side: takes jobs until its parent is gone.

use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

use super::limits::{Watchdog, used_time};
use super::protocol::{Reply, receive, receive_bytes, send};
use crate::analysis::Analyst;
use crate::job::{Job, Outcome, Stage};

const STACK_BYTES: usize = 64 << 20;

/// The time for one file, and the time added for each of its megabytes. Unoptimised code needs far more.
const SLOWNESS: u32 = if cfg!(debug_assertions) { 10 } else { 1 };
const FILE_TIME: Duration = Duration::from_millis(1200);
const MEGABYTE_TIME: Duration = Duration::from_millis(200);

/// The main loop of the child process. It ends when the parent closes its input, or dies.
pub fn run_worker() -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match thread.spawn(|| serve(io::stdin().lock(), BufWriter::new(io::stdout().lock()))).map(|work| work.join()) {
        Ok(Ok(Err(error))) if error.kind() == io::ErrorKind::UnexpectedEof => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn serve(mut input: impl Read, mut output: impl Write) -> io::Result<()> {
    let watchdog = Watchdog::start();
    let allow = |bytes: usize| watchdog.allow((FILE_TIME + MEGABYTE_TIME * (bytes >> 20) as u32) * SLOWNESS);
    let mut analyst = Analyst::default();
    loop {
        watchdog.rest();
        let job: Job = receive(&mut input)?;
        let start = used_time();
        let time_left = job.time_left;
        // Between two pieces of work the child can end itself, with no file to blame.
        let tell = |output: &mut _, reply: Reply| {
            let is_late = used_time() > start + time_left * SLOWNESS;
            if send(output, if is_late { &Reply::OutOfTime } else { &reply }).is_err() || is_late {
                std::process::exit(1);
            }
        };
        let mut summaries = Vec::new();
        for (index, file) in job.files.iter().enumerate() {
            if let Some(summary) = analyst.summaries.get(file.hash, file.reading) {
                summaries.push(summary);
                continue;
            }
            tell(&mut output, Reply::Send(index));
            let text = String::from_utf8(receive_bytes(&mut input)?).map_err(io::Error::other)?;
            allow(text.len());
            summaries.push(analyst.summaries.summarise(file.hash, file.reading, text));
        }
        let bytes = summaries.iter().map(|summary| summary.source.len()).sum();
        let mut announce = |stage: Stage| {
            allow(bytes);
            let reply = match stage {
                Stage::File(index) => Reply::WorkingOn(index),
                Stage::Engine(outcome) => Reply::Provisional(*outcome),
            };
            tell(&mut output, reply);
        };
        let outcome = analyst.analyse(&job, &summaries, &mut announce);
        send(&mut output, &Reply::Finished(Outcome { time_taken: (used_time() - start) / SLOWNESS, ..outcome }))?;
    }
}
