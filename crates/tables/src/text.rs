//! Files in any encoding, packed or not, as text.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::encoding::encoding_of;
use crate::unpack::{START_BYTES, is_packed, peek, unpacked};

/// A file that is read whole must fit in memory a few times over.
const MAX_BYTES: u64 = 1 << 30;

/// A file, or standard input for `-`, as a stream of UTF-8.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let name = path.display().to_string();
    let mut file = rereadable(path, u64::MAX).with_context(|| format!("cannot read {name}"))?;
    let encoding = encoding_of(BufReader::new(&mut file), &name)?;
    file.rewind()?;
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(file))
}

/// The text of a file that is in memory.
pub fn decode(file: &[u8], name: &str) -> Result<String> {
    Ok(encoding_of(Cursor::new(file), name)?.decode(file).0.into_owned())
}

pub fn read_text(path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let unreadable = || format!("cannot read {name}");
    let mut file = rereadable(path, MAX_BYTES + 1).with_context(unreadable)?;
    ensure!(file.metadata()?.len() <= MAX_BYTES, "{name} is over the limit of 1 GiB; split it");
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).with_context(unreadable)?;
    decode(&bytes, &name)
}

/// The encoding is told from all of a file, so what is packed or comes through a pipe is first kept in a plain one, up
/// to `most` bytes.
fn rereadable(path: &Path, most: u64) -> io::Result<File> {
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path)?),
    };
    let (start, source) = peek(source, START_BYTES)?;
    if path != Path::new("-") && path.is_file() && !is_packed(&start) {
        return File::open(path);
    }
    let mut kept = tempfile::tempfile()?;
    io::copy(&mut unpacked(source)?.take(most), &mut kept)?;
    kept.rewind().map(|()| kept)
}
