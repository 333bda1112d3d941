//! What the child process and its parent say to each other.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::Outcome;

/// Far more than any job or file, so that only a stranger's output is refused.
const MAX_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The text of this file is needed.
    Send(usize),
    WorkingOn(usize),
    /// Stands if the script engine, which comes next, takes the process with it.
    Provisional(Outcome),
    Finished(Outcome),
    OutOfTime,
}

pub fn send_bytes(pipe: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&(bytes.len() as u32).to_le_bytes())?;
    pipe.write_all(bytes)?;
    pipe.flush()
}

pub fn receive_bytes(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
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

pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    send_bytes(pipe, &postcard::to_stdvec(message).map_err(io::Error::other)?)
}

pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<T> {
    postcard::from_bytes(&receive_bytes(pipe)?).map_err(io::Error::other)
}
