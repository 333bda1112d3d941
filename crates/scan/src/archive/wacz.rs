//! The WARC files in a WACZ, which is a ZIP. Only its directory, at the end, says for sure where they lie.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

const WARC_ENDINGS: [&str; 3] = [".warc", ".warc.gz", ".warc.zst"];
/// A download of several crawls is a WACZ of WACZ files.
const MAX_NESTING: usize = 1;

/// Some bytes of a file, as if they were a file of their own.
#[derive(Clone)]
struct Slice {
    file: Rc<File>,
    range: Range<u64>,
    position: u64,
}

/// One WARC file, which is opened when its turn comes.
pub struct Member {
    bytes: Slice,
    method: CompressionMethod,
}

impl Member {
    pub fn open(self) -> io::Result<Box<dyn Read>> {
        match self.method {
            CompressionMethod::STORE => Ok(Box::new(self.bytes)),
            CompressionMethod::DEFLATE => Ok(Box::new(DeflateDecoder::new(self.bytes))),
            _ => Err(io::Error::other("the ZIP packs it in an unusual way; unzip it, and scan its WARC files")),
        }
    }
}

pub fn members(file: File) -> io::Result<Vec<Member>> {
    let whole = Slice { range: 0..file.metadata()?.len(), position: 0, file: Rc::new(file) };
    match members_within(&whole, 0)? {
        members if members.is_empty() => Err(io::Error::other("it is a ZIP without a WARC file in it")),
        members => Ok(members),
    }
}

fn members_within(zip: &Slice, nesting: usize) -> io::Result<Vec<Member>> {
    let mut archive = ZipArchive::new(BufReader::new(zip.clone()))?;
    let mut entries = Vec::new();
    for number in 0..archive.len() {
        let entry = archive.by_index_raw(number)?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        let bytes = zip.part(entry.data_start().unwrap_or_default(), entry.compressed_size());
        entries.push((name, Member { bytes, method: entry.compression() }));
    }
    // Entries that share their bytes would have a small file read over and over.
    entries.sort_by_key(|(_, member)| member.bytes.range.start);
    entries.dedup_by(|(_, next), (_, kept)| next.bytes.range.start < kept.bytes.range.end);

    let mut members = Vec::new();
    // macOS adds a file of attributes under each file's own name.
    for (name, member) in entries.into_iter().filter(|(name, _)| !name.starts_with("__macosx/")) {
        if WARC_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            members.push(member);
        } else if name.ends_with(".wacz") {
            if nesting == MAX_NESTING || member.method != CompressionMethod::STORE {
                return Err(io::Error::other(format!("{name:.100} cannot be read inside it; unzip it first")));
            }
            members.extend(members_within(&member.bytes, nesting + 1)?);
        }
    }
    Ok(members)
}

impl Slice {
    fn part(&self, offset: u64, length: u64) -> Self {
        let start = self.range.start.saturating_add(offset).min(self.range.end);
        Self { file: self.file.clone(), range: start..start.saturating_add(length).min(self.range.end), position: 0 }
    }

    fn length(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl Read for Slice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = self.part(self.position, u64::MAX);
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(rest.range.start))?;
        let read = file.take(rest.length()).read(buffer)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for Slice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
