//! A WARC file cut into its records.
//!
//! A record states its length, and some archivers state it wrongly. So a length is believed only if the next record
//! starts where it says; if not, the record ends where the next one does start.

use std::io::{self, Read};

use memchr::memmem;

use super::head::{Head, MAX_HEAD_BYTES};
use crate::scanner::MAX_FILE_BYTES;

/// Of a longer record, only the start is kept.
const MAX_BLOCK_BYTES: usize = MAX_FILE_BYTES + MAX_HEAD_BYTES;
const RECORD_START: &[u8] = b"WARC/";
const RECORD_END: &[u8] = b"\r\n\r\n";
/// Room for the line ends after a record, and for the first line of the next.
const LOOK_AHEAD_BYTES: usize = 64;
const READ_BYTES: usize = 1 << 16;

pub struct Record<'a> {
    pub head: Head,
    pub block: &'a [u8],
    pub has_wrong_length: bool,
}

pub struct Records<'a> {
    input: Box<dyn Read + 'a>,
    /// What has been read; the part before `start` is done with.
    buffer: Vec<u8>,
    start: usize,
    is_exhausted: bool,
    /// Why the input ended early. It is told once all before it has been used.
    failure: Option<io::Error>,
    /// What is left of a record that was too long to keep.
    unread: Option<u64>,
}

impl<'a> Records<'a> {
    pub fn new(input: Box<dyn Read + 'a>) -> Self {
        Self { input, buffer: Vec::new(), start: 0, is_exhausted: false, failure: None, unread: None }
    }

    pub fn next(&mut self) -> io::Result<Option<Record<'_>>> {
        if let Some(unread) = self.unread.take() {
            self.skip(unread)?;
            self.skip_to_record();
        }
        self.skip_padding();
        let ahead = self.peek(MAX_HEAD_BYTES);
        if ahead.is_empty() {
            return self.failure.take().map_or(Ok(None), Err);
        }
        if !ahead.starts_with(RECORD_START) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "no WARC header stands where one should"));
        }
        let (head, rest) = Head::split(ahead);
        self.start += ahead.len() - rest.len();

        let stated = head.get("content-length").and_then(|length| length.parse::<u64>().ok());
        let (length, has_wrong_length) = match stated.filter(|length| self.ends_record(*length)) {
            Some(length) => (length as usize, false),
            None => self.measure(stated)?,
        };
        let block = &self.buffer[self.start..self.start + length];
        self.start += length;
        Ok(Some(Record { head, block, has_wrong_length }))
    }

    /// Whether the next record, or the end of the file, follows after so many bytes.
    fn ends_record(&mut self, length: u64) -> bool {
        length <= MAX_BLOCK_BYTES as u64
            && self.peek(length as usize + LOOK_AHEAD_BYTES).get(length as usize..).is_some_and(|after| {
                let next = without_padding(after);
                next.is_empty()
                    || next.len() < after.len() && RECORD_START.starts_with(next)
                    || next.starts_with(RECORD_START)
            })
    }

    /// The bytes to keep of a record that does not end where it says or is too long to tell, and whether it is the former.
    fn measure(&mut self, stated: Option<u64>) -> io::Result<(usize, bool)> {
        let ahead = self.peek(MAX_BLOCK_BYTES);
        if let Some(next) = next_record(ahead) {
            let block = &ahead[..next];
            return Ok((block.strip_suffix(RECORD_END).unwrap_or(block).len(), true));
        }
        if ahead.len() == MAX_BLOCK_BYTES {
            self.unread = Some(stated.unwrap_or(0).saturating_sub(MAX_BLOCK_BYTES as u64));
            return Ok((MAX_BLOCK_BYTES, false));
        }
        // The last record is whole if it has its closing lines, unless much of it is missing.
        let is_whole = |length: &usize| stated.is_none_or(|stated| stated <= (length + LOOK_AHEAD_BYTES) as u64);
        match ahead.strip_suffix(RECORD_END).map(<[u8]>::len).filter(is_whole) {
            Some(length) => Ok((length, true)),
            None => Err(self.cut_off()),
        }
    }

    fn cut_off(&mut self) -> io::Error {
        let ended = || io::Error::new(io::ErrorKind::UnexpectedEof, "the file ends within a record");
        self.failure.take().unwrap_or_else(ended)
    }

    /// So many bytes, or all that are left.
    fn peek(&mut self, wanted: usize) -> &[u8] {
        let missing = wanted.saturating_sub(self.buffer.len() - self.start);
        if missing > 0 && !self.is_exhausted {
            // Moving the rest only when it is the smaller part keeps the cost linear.
            if self.start > self.buffer.len() / 2 {
                self.buffer.drain(..std::mem::take(&mut self.start));
            }
            let asked = missing.max(READ_BYTES);
            let read = (&mut self.input).take(asked as u64).read_to_end(&mut self.buffer);
            self.is_exhausted = !read.as_ref().is_ok_and(|read| *read == asked);
            self.failure = read.err();
        }
        &self.buffer[self.start..self.buffer.len().min(self.start + wanted)]
    }

    fn skip(&mut self, mut bytes: u64) -> io::Result<()> {
        while bytes > 0 {
            let skipped = self.peek(bytes.min(READ_BYTES as u64) as usize).len();
            if skipped == 0 {
                return Err(self.cut_off());
            }
            self.start += skipped;
            bytes -= skipped as u64;
        }
        Ok(())
    }

    fn skip_padding(&mut self) {
        loop {
            let ahead = self.peek(READ_BYTES);
            match ahead.len() - without_padding(ahead).len() {
                0 => return,
                padding => self.start += padding,
            }
        }
    }

    fn skip_to_record(&mut self) {
        loop {
            let ahead = self.peek(READ_BYTES);
            match next_record(ahead) {
                Some(next) => return self.start += next,
                None if ahead.len() < READ_BYTES => return self.start += ahead.len(),
                None => self.start += READ_BYTES - LOOK_AHEAD_BYTES,
            }
        }
    }
}

fn without_padding(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == 0).count()..]
}

/// Where a line such as `WARC/1.1` stands alone.
fn next_record(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, b"WARC/1.").find(|&at| {
        let starts_line = at == 0 || bytes[at - 1] == b'\n';
        starts_line && matches!(bytes[at + b"WARC/1.".len()..], [b'0' | b'1', b'\r' | b'\n', ..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(block: &str, length: impl std::fmt::Display) -> String {
        format!("WARC/1.1\r\nContent-Length: {length}\r\n\r\n{block}\r\n\r\n")
    }

    /// Each block's length, and whether it was stated wrongly.
    fn read(file: &str) -> io::Result<Vec<(usize, bool)>> {
        let mut records = Records::new(Box::new(file.as_bytes()));
        let mut found = Vec::new();
        while let Some(record) = records.next()? {
            found.push((record.block.len(), record.has_wrong_length));
        }
        Ok(found)
    }

    #[test]
    fn a_record_ends_where_the_next_starts_whatever_length_it_states() {
        for stated in ["0", "3", "20", "60", "99999999999", "-1", ""] {
            let file = record("0123456789", stated) + &record("abc", 3);
            assert_eq!(read(&file).unwrap(), [(10, true), (3, false)], "{stated}");
        }
        assert_eq!(read(&record("0123456789", 3)).unwrap(), [(10, true)]);
        assert_eq!(read(&record("0123456789", 20)).unwrap(), [(10, true)]);
    }

    #[test]
    fn a_record_with_the_right_length_may_hold_another() {
        let inner = record("abc", 3);
        assert_eq!(read(&record(&inner, inner.len())).unwrap(), [(inner.len(), false)]);
    }

    #[test]
    fn of_a_huge_record_only_the_start_is_kept() {
        let huge = "a".repeat(MAX_BLOCK_BYTES + 100_000);
        for stated in [huge.len(), 5] {
            let file = record(&huge, stated) + &record("abc", 3);
            assert_eq!(read(&file).unwrap(), [(MAX_BLOCK_BYTES, false), (3, false)]);
        }
    }

    #[test]
    fn a_file_that_ends_within_a_record_is_damaged() {
        let whole = record(&"a".repeat(1000), 1000);
        assert_eq!(read(whole.split_at(500).0).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }
}
