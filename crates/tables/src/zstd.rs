//! Zstandard in many frames. Web archives have one for each record, and before them perhaps a dictionary that all share.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, Dictionary, FrameDecoder, StreamingDecoder};

const FRAME_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// Of the frames that other decoders skip, the one that holds a WARC file's dictionary.
const DICTIONARY_FRAME: u32 = 0x184d_2a5d;
/// Twice what the format asks a reader to accept.
const MAX_DICTIONARY_BYTES: u64 = 16 << 20;

pub fn is_start(start: &[u8]) -> bool {
    start.starts_with(&FRAME_MAGIC) || matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// The content of all frames, one after the other.
pub struct ZstdFrames<R> {
    input: R,
    decoder: FrameDecoder,
    dictionary: Option<u32>,
}

impl<R: BufRead> ZstdFrames<R> {
    pub fn new(input: R) -> Self {
        Self { input, decoder: FrameDecoder::new(), dictionary: None }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.input) {
            // A frame need not name the dictionary that it was packed with.
            Ok(()) => self.dictionary.map_or(Ok(()), |id| self.decoder.force_dict(id)).map_err(invalid),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { magic_number, length })) => {
                let mut frame = (&mut self.input).take(length.into());
                if magic_number != DICTIONARY_FRAME {
                    return io::copy(&mut frame, &mut io::sink()).map(drop);
                }
                let dictionary = dictionary_in(frame)?;
                self.dictionary = Some(dictionary.id);
                // A new decoder, so that joined files do not pile their dictionaries up.
                self.decoder = FrameDecoder::new();
                self.decoder.add_dict(dictionary).map_err(invalid)
            }
            Err(error) => Err(invalid(error)),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                self.decoder.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1)).map_err(invalid)?;
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.decoder.read(buffer)
    }
}

/// It may be packed itself.
fn dictionary_in(frame: impl Read) -> io::Result<Dictionary> {
    let mut bytes = read_dictionary(frame)?;
    if bytes.starts_with(&FRAME_MAGIC) {
        bytes = read_dictionary(StreamingDecoder::new(&bytes[..]).map_err(invalid)?)?;
    }
    Dictionary::decode_dict(&bytes).map_err(invalid)
}

fn read_dictionary(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(MAX_DICTIONARY_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_DICTIONARY_BYTES {
        return Err(invalid(format!("its dictionary is over the limit of {} MiB", MAX_DICTIONARY_BYTES >> 20)));
    }
    Ok(bytes)
}

fn invalid(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.to_string())
}
