//! A model's tensors, read from its safetensors file as they are needed.
//!
//! Four fifths of the file are the table of tokens, of which a text needs a few rows. So it stays on disk.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use rten_simd::f16;
use safetensors::Dtype;
use safetensors::tensor::Metadata;

const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Weights {
    file: Mutex<File>,
    metadata: Metadata,
    data_start: u64,
}

/// Rows of equal width in the file.
pub struct Table {
    start: u64,
    dtype: Dtype,
    rows: usize,
    width: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, String> {
        let file = File::open(path).map_err(|error| error.to_string())?;
        let header_bytes = u64::from_le_bytes(read(&file, 0, 8)?.try_into().unwrap_or_default());
        if header_bytes > MAX_HEADER_BYTES {
            return Err("it is not in the safetensors format".into());
        }
        let metadata: Metadata = serde_json::from_slice(&read(&file, 8, header_bytes as usize)?)
            .map_err(|error| format!("it is not in the safetensors format ({error})"))?;
        let data_start = 8 + header_bytes;
        let length = file.metadata().map_err(|error| error.to_string())?.len();
        if length.saturating_sub(data_start) < metadata.data_len() as u64 {
            return Err("it is cut short".into());
        }
        Ok(Self { file: file.into(), metadata, data_start })
    }

    /// The last bytes of the file.
    pub fn ending(&self, length: usize) -> Result<Vec<u8>, String> {
        let start = self.metadata.data_len().saturating_sub(length);
        read(&self.file.lock(), self.data_start + start as u64, self.metadata.data_len() - start)
    }

    pub fn table(&self, name: &str, width: usize) -> Result<Table, String> {
        let info = self.metadata.info(name).ok_or_else(|| format!("it has no tensor {name}"))?;
        if info.shape.last() != Some(&width) {
            return Err(format!("its tensor {name} has not the size that config.json gives"));
        }
        let rows = info.shape.iter().rev().skip(1).product();
        Ok(Table { start: self.data_start + info.data_offsets.0 as u64, dtype: info.dtype, rows, width })
    }

    /// The first rows of a tensor.
    pub fn tensor(&self, name: &str, rows: usize, width: usize) -> Result<Vec<f32>, String> {
        self.rows(&self.table(name, width)?, 0, rows).map_err(|reason| format!("{reason}, in {name}"))
    }

    pub fn rows(&self, table: &Table, first: usize, count: usize) -> Result<Vec<f32>, String> {
        if first.saturating_add(count) > table.rows {
            return Err("it has fewer rows than the model's other files need".into());
        }
        let row_bytes = table.width * table.dtype.bitsize() / 8;
        let bytes = read(&self.file.lock(), table.start + (first * row_bytes) as u64, count * row_bytes)?;
        Ok(match table.dtype {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect(),
            Dtype::F16 => {
                bytes.as_chunks().0.iter().map(|bytes| f16::from_bits(u16::from_le_bytes(*bytes)).to_f32()).collect()
            }
            Dtype::BF16 => {
                bytes.as_chunks().0.iter().map(|&[low, high]| f32::from_le_bytes([0, 0, low, high])).collect()
            }
            other => return Err(format!("its numbers are of the type {other}, not F32, F16 or BF16")),
        })
    }
}

fn read(mut file: &File, at: u64, length: usize) -> Result<Vec<u8>, String> {
    let mut bytes = vec![0; length];
    file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut bytes)).map_err(|error| error.to_string())?;
    Ok(bytes)
}
