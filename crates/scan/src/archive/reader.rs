//! The answers in all the WARC files of an archive, and what was wrong with them.

use std::fs::File;
use std::io::{self, BufRead, Read};

use tables::unpacked;

use super::answers::{Answer, answer_in};
use super::records::Records;
use super::wacz;

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// Whether a file that starts with these bytes is to be read as a web archive.
pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(b"WARC/") || start.starts_with(ZIP_MAGIC) || tables::is_packed(start)
}

pub struct Reader<'a> {
    current: Option<Records<'a>>,
    later: std::vec::IntoIter<wacz::Member>,
    pub records: u64,
    pub wrong_lengths: u64,
    /// The first, which ended its own WARC file and no other.
    pub damage: Option<io::Error>,
}

impl<'a> Reader<'a> {
    pub fn of_stream(mut input: impl BufRead + 'a) -> io::Result<Self> {
        if !input.fill_buf()?.starts_with(ZIP_MAGIC) {
            return Ok(Self::new(Some(Records::new(unpacked(input)?)), Vec::new()));
        }
        // A ZIP is read from its end.
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut input, &mut copy)?;
        Self::of_zip(copy)
    }

    pub fn of_zip(file: File) -> io::Result<Self> {
        Ok(Self::new(None, wacz::members(file)?))
    }

    fn new(current: Option<Records<'a>>, later: Vec<wacz::Member>) -> Self {
        Self { current, later: later.into_iter(), records: 0, wrong_lengths: 0, damage: None }
    }

    /// `None` at the end.
    pub fn next_answer(&mut self) -> Option<Answer> {
        while self.current.is_some() || self.later.len() > 0 {
            match self.read_record() {
                Ok(None) => {}
                Ok(answer) => return answer,
                Err(error) => {
                    let message = match self.records {
                        0 => format!("it is no WARC file: {error}"),
                        count => format!("it is damaged after {count} records: {error}"),
                    };
                    self.damage.get_or_insert(io::Error::new(error.kind(), message));
                    self.current = None;
                }
            }
        }
        None
    }

    fn read_record(&mut self) -> io::Result<Option<Answer>> {
        let Some(current) = &mut self.current else {
            let input: Option<Box<dyn Read>> = self.later.next().map(wacz::Member::open).transpose()?;
            self.current = input.map(unpacked).transpose()?.map(Records::new);
            return Ok(None);
        };
        let Some(record) = current.next()? else {
            self.current = None;
            return Ok(None);
        };
        self.records += 1;
        self.wrong_lengths += u64::from(record.has_wrong_length);
        Ok(answer_in(&record))
    }
}
