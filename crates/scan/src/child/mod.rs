//! The child process in which scripts are parsed and run, and what it says to its parent.
//!
//! A parser or engine can overflow its stack or ignore a deadline, and neither can be caught. So the child
//! announces each file before it works on it: if it dies, the parent knows which file to leave out next time.

mod limits;
mod pool;
mod repeats;
mod worker;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::Candidate;
use crate::knowledge::signs::Signs;
use crate::source::ContentHash;
use crate::summary::Reading;

pub use pool::{Failure, Pool};
pub use worker::run_worker;

const MAX_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct JobFile {
    pub url: Url,
    /// For code within the page, the line where it starts.
    pub line: Option<u32>,
    pub hash: ContentHash,
    pub reading: Reading,
}

/// A page with all its files so far.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub page: Url,
    pub base: Url,
    pub signs: Signs,
    /// The processor time after which no further file is begun.
    pub time_left: Duration,
    pub files: Vec<JobFile>,
    /// The files that the page runs itself, in order.
    pub entries: Vec<usize>,
    /// Every address that was asked for, and its file if there is one.
    pub addresses: BTreeMap<Url, Option<usize>>,
}

impl Job {
    pub fn new(page: Url, base: Url, signs: Signs) -> Self {
        Self {
            page,
            base,
            signs,
            time_left: Duration::ZERO,
            files: Vec::new(),
            entries: Vec::new(),
            addresses: BTreeMap::new(),
        }
    }
}

/// The pages on which the same scripts load the same files.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reach {
    /// They put a file's name together, perhaps from what the page gives them.
    Page,
    /// They load a file that lies beside the page.
    Folder,
    #[default]
    Site,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub candidates: Vec<Candidate>,
    pub wanted: Vec<Url>,
    /// The job is worth repeating even if every wanted file is missing.
    pub has_fallbacks: bool,
    /// No candidates were looked for, because imported modules must come first.
    pub is_partial: bool,
    pub problems: Vec<String>,
    /// Where the shared scripts alone are known to give nothing: the names by which a page could set them going.
    pub quiet_unless: Option<Vec<String>>,
    pub reach: Reach,
    /// The scripts read the page's path and left an address or file name open, which another path may complete.
    pub is_tied_to_path: bool,
    pub time_taken: Duration,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    /// The text of this file is needed.
    Send(usize),
    WorkingOn(usize),
    /// Stands if the script engine, which comes next, takes the process with it.
    Provisional(Outcome),
    Finished(Outcome),
    OutOfTime,
}

fn send_bytes(pipe: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&(bytes.len() as u32).to_le_bytes())?;
    pipe.write_all(bytes)?;
    pipe.flush()
}

fn receive_bytes(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_MESSAGE_BYTES {
        return Err(io::Error::other("the worker program does not speak the scanner's protocol"));
    }
    let mut bytes = vec![0; length];
    pipe.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    send_bytes(pipe, &postcard::to_stdvec(message).map_err(io::Error::other)?)
}

fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    postcard::from_bytes(&receive_bytes(pipe)?).map_err(io::Error::other)
}
