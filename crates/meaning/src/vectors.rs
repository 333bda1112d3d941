//! The vectors that one model has made, in memory and in a file that only grows.
//!
//! A record is a text's key (8 bytes), what one step of its numbers is worth (4), a byte for each number, and a CRC-32 of
//! all these (4), little-endian. One that a crash has spoiled is passed over, and so computed again.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::HashMap;

use crate::space::Space;
use crate::wide::{rounded, widely};

const HEAD_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;
/// Memory is taken for so many at a time, since one growing array would be copied, and be there twice meanwhile.
const PAGE_VECTORS: usize = 4096;
const READ_BYTES: usize = 1 << 20;

pub struct Vectors {
    width: usize,
    numbers: HashMap<u64, u32>,
    steps: Vec<f32>,
    pages: Vec<Vec<i8>>,
    /// For each vector, a bit for each number that is above the usual. Comparing these is eight times as quick.
    pub(crate) sketches: Vec<u64>,
    pub(crate) space: Space,
    /// How far the file has been read, and the record before that place.
    read_to: u64,
    last_record: Vec<u8>,
    generation: u32,
}

impl Vectors {
    pub(crate) fn new(width: usize) -> Self {
        Self {
            width,
            numbers: HashMap::default(),
            steps: Vec::new(),
            pages: Vec::new(),
            sketches: Vec::new(),
            space: Space::fitted(width, 0, |_, _| ()),
            read_to: 0,
            last_record: Vec::new(),
            generation: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.steps.len()
    }

    /// Vectors keep their numbers for as long as this stays the same.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn number_of(&self, key: u64) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub(crate) fn copy(&self, number: usize, vector: &mut [f32]) {
        let levels = &self.pages[number / PAGE_VECTORS][number % PAGE_VECTORS * self.width..][..self.width];
        let step = self.steps[number];
        vector.iter_mut().zip(levels).for_each(|(value, level)| *value = step * f32::from(*level));
    }

    pub(crate) fn is_level_with(&self, path: &Path) -> bool {
        path.metadata().map_or(0, |file| self.whole_records(file.len())) == self.read_to
    }

    /// Reads what has been added to the file; or all of it, if it has been replaced.
    pub(crate) fn catch_up(&mut self, path: &Path) -> io::Result<()> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.start_again();
                return Ok(());
            }
            file => BufReader::with_capacity(READ_BYTES, file?),
        };
        let end = self.whole_records(file.get_ref().metadata()?.len());
        let mut record = self.last_record.clone();
        file.seek(SeekFrom::Start(self.read_to - record.len() as u64))?;
        if file.read_exact(&mut record).is_err() || record != self.last_record {
            self.start_again();
            file.rewind()?;
        }
        record.resize(self.record_bytes(), 0);
        self.numbers.reserve(end.saturating_sub(self.read_to) as usize / record.len());
        while self.read_to < end && file.read_exact(&mut record).is_ok() {
            self.take(&record);
            self.read_to += record.len() as u64;
            self.last_record.clone_from(&record);
        }
        self.sketch();
        Ok(())
    }

    /// The caller holds the lock of the file.
    pub(crate) fn append(&self, path: &Path, vectors: &[(u64, Vec<f32>)]) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (key, vector) in vectors {
            let start = bytes.len();
            let step = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / f32::from(i8::MAX);
            bytes.extend(key.to_le_bytes().into_iter().chain(step.to_le_bytes()));
            bytes.extend(vector.iter().map(|value| rounded(value / step) as u8));
            bytes.extend(crc32fast::hash(&bytes[start..]).to_le_bytes());
        }
        let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
        // Over the part of a record that a full disk has left.
        file.seek(SeekFrom::Start(self.whole_records(file.metadata()?.len())))?;
        file.write_all(&bytes)
    }

    fn record_bytes(&self) -> usize {
        HEAD_BYTES + self.width + CHECKSUM_BYTES
    }

    fn whole_records(&self, length: u64) -> u64 {
        length - length % self.record_bytes() as u64
    }

    fn start_again(&mut self) {
        *self = Self { generation: self.generation + 1, ..Self::new(self.width) };
    }

    fn take(&mut self, record: &[u8]) -> Option<()> {
        let (content, checksum) = record.split_last_chunk()?;
        let (key, rest) = content.split_first_chunk()?;
        let (step, levels) = rest.split_first_chunk()?;
        let (key, number) = (u64::from_le_bytes(*key), self.count());
        if crc32fast::hash(content) != u32::from_le_bytes(*checksum) || self.numbers.contains_key(&key) {
            return None;
        }
        if number % PAGE_VECTORS == 0 {
            self.pages.push(Vec::with_capacity(PAGE_VECTORS * self.width));
        }
        self.pages.last_mut()?.extend(levels.iter().map(|level| *level as i8));
        self.steps.push(f32::from_le_bytes(*step));
        self.numbers.insert(key, number as u32);
        Some(())
    }

    /// Gives the new vectors their sketches; or all of them, when what is usual has to be worked out again.
    fn sketch(&mut self) {
        let basis = Space::basis_for(self.count());
        if basis != self.space.basis {
            self.space = Space::fitted(self.width, basis, |number, vector| self.copy(number, vector));
            self.sketches.clear();
        }
        let mut sketches = std::mem::take(&mut self.sketches);
        let mut vector = vec![0.0; self.width];
        widely(
            #[inline(always)]
            || {
                for number in sketches.len() / self.space.sketch_words()..self.count() {
                    self.copy(number, &mut vector);
                    self.space.sketch(&vector, &mut sketches);
                }
            },
        );
        self.sketches = sketches;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_cut_record_loses_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        let mut vectors = Vectors::new(4);
        let numbered = |keys: &[u64]| keys.iter().map(|key| (*key, vec![0.5, -0.5, 0.5, 0.5])).collect::<Vec<_>>();
        vectors.append(&path, &numbered(&[1, 3, 5])).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[13] ^= 1;
        bytes.pop();
        std::fs::write(&path, bytes).unwrap();
        vectors.append(&path, &numbered(&[7])).unwrap();
        vectors.catch_up(&path).unwrap();
        assert_eq!([1, 3, 5, 7].map(|key| vectors.number_of(key)), [None, Some(0), None, Some(1)]);
        let mut vector = [0.0; 4];
        vectors.copy(1, &mut vector);
        assert_eq!(vector, [0.5, -0.5, 0.5, 0.5]);

        std::fs::remove_file(&path).unwrap();
        vectors.append(&path, &numbered(&[9, 11, 13, 15])).unwrap();
        vectors.catch_up(&path).unwrap();
        assert_eq!((vectors.number_of(3), vectors.number_of(9), vectors.generation()), (None, Some(0), 1));
    }
}
