//! The parent's side: at most one child for each core, started when first needed.

use std::io::{self, BufReader, BufWriter};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::protocol::{Reply, receive, send, send_bytes};
use crate::job::{Job, Outcome};
use crate::source::Source;
use crate::warning::Limit;

const MAX_WORKERS: usize = 8;

pub enum Breakdown {
    /// The child died while it worked on this file of the job.
    File(usize),
    /// The job used up the time of its page.
    Time,
    Worker(io::Error),
}

pub struct Pool {
    program: PathBuf,
    arguments: Vec<String>,
    /// The free places, the last used on top, since that child's cache is the warmest.
    free: Mutex<Vec<Option<Worker>>>,
    freed: Condvar,
    pub places: usize,
}

impl Pool {
    pub fn new(program: PathBuf, arguments: Vec<String>) -> Self {
        let places = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
        Self {
            program,
            arguments,
            free: Mutex::new((0..places).map(|_| None).collect()),
            freed: Condvar::new(),
            places,
        }
    }

    /// `sources` are the texts of the job's files.
    pub fn run(&self, job: &Job, sources: &[Arc<Source>]) -> Result<Outcome, Breakdown> {
        let mut place = {
            let mut free = self.free.lock();
            self.freed.wait_while(&mut free, |free| free.is_empty());
            free.pop().flatten()
        };
        let was_running = place.is_some();
        let mut result = self.run_in(&mut place, job, sources);
        // A child may have been ended from outside while it was idle.
        if was_running && matches!(result, Err(Breakdown::Worker(_))) {
            result = self.run_in(&mut place, job, sources);
        }
        self.free.lock().push(place);
        self.freed.notify_one();
        result
    }

    fn run_in(&self, place: &mut Option<Worker>, job: &Job, sources: &[Arc<Source>]) -> Result<Outcome, Breakdown> {
        let mut worker = place.take().map_or_else(|| self.spawn(), Ok).map_err(Breakdown::Worker)?;
        let mut progress = Progress::default();
        match (worker.converse(job, sources, &mut progress), progress) {
            (Ok(outcome), _) => {
                *place = Some(worker);
                Ok(outcome)
            }
            (Err(error), _) if error.kind() == io::ErrorKind::TimedOut => Err(Breakdown::Time),
            (Err(_), Progress { provisional: Some(mut outcome), .. }) => {
                outcome.limits.push(Limit::Engine);
                Ok(outcome)
            }
            (Err(_), Progress { file: Some(index), .. }) => Err(Breakdown::File(index)),
            (Err(error), _) => Err(Breakdown::Worker(error)),
        }
    }

    fn spawn(&self) -> io::Result<Worker> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C goes to the terminal's process group, and must not cut an analysis short.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { child, input: BufWriter::new(input), output: BufReader::new(output) })
    }
}

#[derive(Default)]
struct Progress {
    file: Option<usize>,
    provisional: Option<Outcome>,
}

struct Worker {
    child: Child,
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Worker {
    fn converse(&mut self, job: &Job, sources: &[Arc<Source>], progress: &mut Progress) -> io::Result<Outcome> {
        send(&mut self.input, job)?;
        loop {
            match receive(&mut self.output)? {
                Reply::Send(index) => {
                    let source = sources.get(index).ok_or(io::ErrorKind::InvalidData)?;
                    send_bytes(&mut self.input, source.text.as_bytes())?;
                    progress.file = Some(index);
                }
                Reply::WorkingOn(index) => progress.file = Some(index),
                Reply::Provisional(outcome) => progress.provisional = Some(outcome),
                Reply::OutOfTime => return Err(io::ErrorKind::TimedOut.into()),
                Reply::Finished(outcome) => return Ok(outcome),
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It holds nothing worth saving, and may be dead already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
