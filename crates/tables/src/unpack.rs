//! Compressed files, told by their first bytes, since their names may lie.

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, Read};

use crate::zstd::{self, ZstdFrames};

/// Bounds the memory that a file can ask for to be unpacked; `xz -9` needs 65 MiB.
const MAX_XZ_WINDOW_KIB: u32 = 72 << 10;
/// Enough to tell every format.
pub(crate) const START_BYTES: u64 = 8;

enum Packing {
    Gzip,
    Xz,
    Zstd,
    /// Known by this name, but not read.
    Unread(&'static str),
}

impl Packing {
    fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            _ if zstd::is_start(start) => Self::Zstd,
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Self::Unread("bzip2"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Self::Unread("lz4"),
            [0x1f, 0x9d, ..] => Self::Unread("compress"),
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::Unread("7-Zip"),
            [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => Self::Unread("RAR"),
            _ => return None,
        })
    }
}

/// Whether a file that starts with these bytes is compressed, be it in a format that is read or not.
pub fn is_packed(start: &[u8]) -> bool {
    Packing::of(start).is_some()
}

/// The first bytes of a stream, and the whole stream again.
pub fn peek<R: Read>(mut stream: R, length: u64) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut start = Vec::new();
    stream.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(stream)))
}

/// The content of a file in gzip, xz or zstd, and any other file as it is. A known format that cannot be read is
/// refused by name.
pub fn unpacked<'a>(file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (start, file) = peek(file, START_BYTES)?;
    let Some(packing) = Packing::of(&start) else { return Ok(Box::new(file)) };
    let file = BufReader::with_capacity(1 << 16, file);
    Ok(match packing {
        Packing::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        Packing::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(file, true, MAX_XZ_WINDOW_KIB)),
        Packing::Zstd => Box::new(ZstdFrames::new(file)),
        Packing::Unread(format) => {
            return Err(io::Error::other(format!("it is packed with {format}; unpack it, or use gzip, xz or zstd")));
        }
    })
}

/// As [`unpacked`], for a file in memory whose content may have at most so many bytes.
pub fn unpacked_within(file: &[u8], most_bytes: usize) -> io::Result<Cow<'_, [u8]>> {
    if !is_packed(file) {
        return Ok(file.into());
    }
    let mut content = Vec::new();
    if unpacked(file)?.take(most_bytes as u64 + 1).read_to_end(&mut content)? > most_bytes {
        return Err(io::Error::other(format!("unpacked, it is over the limit of {} MiB", most_bytes >> 20)));
    }
    Ok(content.into())
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    #[test]
    fn a_small_file_cannot_unpack_past_its_limit() {
        let packed = compress_to_vec(&vec![b' '; 2 << 20][..], CompressionLevel::Fastest);
        assert_eq!(unpacked_within(&packed, 2 << 20).unwrap().len(), 2 << 20);
        assert!(unpacked_within(&packed, 1 << 20).unwrap_err().to_string().contains("limit of 1 MiB"));
    }
}
