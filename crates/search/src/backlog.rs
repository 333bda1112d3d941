//! The ranked hits that a reader has yet to take. Many wait in a file, so that a slow reader holds no memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;

use crate::results::Ranked;

/// Some thousands of hits.
const BYTES_IN_MEMORY: usize = 128 << 10;

pub struct Backlog(Box<dyn BufRead + Send>);

impl Backlog {
    /// A file in `folder` has no name, and so goes with its process.
    pub fn new(ranked: impl Iterator<Item = Ranked>, folder: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        let mut file: Option<File> = None;
        for Ranked { layer, score, by_meaning, folded, folded_count, year } in ranked {
            let head = [
                year.unwrap_or(0).into(),
                by_meaning.into(),
                layer,
                score.to_bits().into(),
                folded_count as i64,
                folded.len() as i64,
            ];
            bytes.extend(head.into_iter().chain(folded).flat_map(i64::to_le_bytes));
            if bytes.len() >= BYTES_IN_MEMORY {
                let opened = file.take().map_or_else(|| tempfile::tempfile_in(folder), Ok)?;
                file.insert(opened).write_all(&bytes)?;
                bytes.clear();
            }
        }
        let Some(mut file) = file else { return Ok(Self(Box::new(Cursor::new(bytes)))) };
        file.rewind()?;
        Ok(Self(Box::new(BufReader::new(file).chain(Cursor::new(bytes)))))
    }

    /// Empty at the end.
    pub fn take(&mut self, most: usize) -> io::Result<Vec<Ranked>> {
        let mut taken = Vec::new();
        while taken.len() < most && !self.0.fill_buf()?.is_empty() {
            let year = Some(self.number()? as u16).filter(|year| *year > 0);
            let by_meaning = self.number()? != 0;
            let (layer, score, folded_count, listed) = (self.number()?, self.number()?, self.number()?, self.number()?);
            let folded = (0..listed).map(|_| self.number()).collect::<io::Result<_>>()?;
            taken.push(Ranked {
                layer,
                score: f32::from_bits(score as u32),
                by_meaning,
                folded,
                folded_count: folded_count as usize,
                year,
            });
        }
        Ok(taken)
    }

    fn number(&mut self) -> io::Result<i64> {
        let mut bytes = [0; 8];
        self.0.read_exact(&mut bytes).map(|()| i64::from_le_bytes(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_come_back_as_they_went_in_from_memory_or_a_file() {
        let hit = |layer: i64| Ranked {
            layer: -layer,
            score: 0.5,
            by_meaning: layer % 2 == 0,
            folded: (0..layer % 3).collect(),
            folded_count: 7,
            year: Some(2020),
        };
        for count in [0, 3, 20_000] {
            let mut backlog = Backlog::new((0..count).map(hit), &std::env::temp_dir()).unwrap();
            let parts = std::iter::from_fn(|| Some(backlog.take(500).unwrap()).filter(|part| !part.is_empty()));
            assert!(parts.flatten().eq((0..count).map(hit)));
        }
    }
}
