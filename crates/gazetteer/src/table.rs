//! Sorted lines of a key and a value, in blocks that are unpacked when they are first read.

use std::io::read_to_string;
use std::sync::OnceLock;

use flate2::bufread::ZlibDecoder;

pub struct Table(Vec<Block>);

struct Block {
    first_key: &'static str,
    packed: &'static [u8],
    lines: OnceLock<String>,
}

impl Table {
    /// The file has a line with each block's first key and its end, then an empty line, then the blocks.
    pub fn new(file: &'static [u8]) -> Self {
        let (index, blocks) = file.split_at(file.windows(2).position(|pair| pair == b"\n\n").map_or(0, |at| at + 2));
        let mut start = 0;
        let block = |line: &'static str| {
            let (first_key, end) = line.split_once('\t')?;
            let end = end.parse().ok()?;
            Some(Block {
                first_key,
                packed: blocks.get(std::mem::replace(&mut start, end)..end)?,
                lines: OnceLock::new(),
            })
        };
        Self(str::from_utf8(index).unwrap_or_default().lines().filter_map(block).collect())
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.from(key).next().filter(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// The keys with this start, and their values.
    pub fn starting<'a>(&'a self, start: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.from(start).take_while(move |(key, _)| key.starts_with(start))
    }

    /// The entries from this key on.
    fn from<'a>(&'a self, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let first = self.0.partition_point(|block| block.first_key <= key).saturating_sub(1);
        let lines = self.0[first..].iter().flat_map(|block| block.lines().lines());
        // A tab sorts before all that a key can hold, so lines compare as their keys do.
        lines.skip_while(move |line| *line < key).filter_map(|line| line.split_once('\t'))
    }
}

impl Block {
    fn lines(&self) -> &str {
        self.lines.get_or_init(|| read_to_string(ZlibDecoder::new(self.packed)).unwrap_or_default())
    }
}
