//! The model and its vectors as the index uses them: whether there is one, and which vector each layer has.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use meaning::{Meaning, Source, Text, Vectors};
use parking_lot::Mutex;
use store::StoredLayer;
use tantivy::index::SegmentId;

use crate::loader::numbers_in;
use crate::snapshot::{NONE, Segment, Snapshot};

/// The key of a layer without a letter in its title and abstract,
pub const NO_KEY: u64 = 0;
/// and the number of its vector.
const NO_TEXT: u32 = NONE - 1;

/// Whether searches find by meaning.
#[derive(Clone, Debug)]
pub enum MeaningState {
    /// The settings say so.
    Off,
    /// It has not been downloaded.
    NoModel,
    Failed(meaning::Error),
    On,
}

pub struct Meanings {
    source: Source,
    vectors_folder: PathBuf,
    opened: Mutex<Option<Arc<Meaning>>>,
    known: Mutex<HashMap<SegmentId, Arc<Numbers>>>,
}

/// The vectors of one segment's layers.
pub struct Numbers {
    /// [`NONE`] for a layer whose vector is lacking. It is no vector's number, and neither is [`NO_TEXT`].
    pub of_layers: Vec<u32>,
    pub is_complete: bool,
    /// The vectors' generation and count when they were looked up.
    as_of: (u32, usize),
}

/// Whether numbers are looked up again because vectors have come. A search leaves that to the background.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Latest,
    Any,
}

/// A catalogue's record speaks where the layer itself says nothing.
pub fn text_of(stored: &StoredLayer) -> Option<Text> {
    let layer = &stored.layer;
    let recorded = || stored.statements.iter().find_map(|it| it.title.as_deref().or(it.description.as_deref()));
    let title = layer.title.as_deref().or(layer.name.as_deref()).unwrap_or_default();
    Text::new(title, layer.description.as_deref().filter(|text| *text != title).or_else(recorded).unwrap_or_default())
}

impl MeaningState {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::NoModel => "no_model",
            Self::Failed(_) => "failed",
            Self::On => "on",
        }
    }
}

impl Meanings {
    pub fn new(source: Source, vectors_folder: PathBuf) -> Self {
        Self { source, vectors_folder, opened: Mutex::default(), known: Mutex::default() }
    }

    /// Ready for use, or why not. A model that comes or is mended later is found then.
    pub fn open(&self) -> Result<Arc<Meaning>, MeaningState> {
        let mut opened = self.opened.lock();
        if let Some(meaning) = &*opened {
            return Ok(meaning.clone());
        }
        let missing = if self.source == Source::Off { MeaningState::Off } else { MeaningState::NoModel };
        let meaning = Meaning::open(self.source.folder().ok_or(missing)?, &self.vectors_folder);
        Ok(opened.insert(Arc::new(meaning.map_err(MeaningState::Failed)?)).clone())
    }

    /// For each segment.
    pub fn numbers(
        &self,
        snapshot: &Snapshot,
        vectors: &Vectors,
        freshness: Freshness,
    ) -> tantivy::Result<Vec<Arc<Numbers>>> {
        let id = |segment: &Segment| segment.reader.segment_id();
        let of_segment = |segment: &Segment| {
            let known = self.known.lock().get(&id(segment)).cloned().filter(|it| it.as_of.0 == vectors.generation());
            let is_good = |it: &Numbers| it.is_complete || it.as_of.1 == vectors.count() || freshness == Freshness::Any;
            known.filter(|it| is_good(it)).map_or_else(|| Numbers::of(segment, vectors).map(Arc::new), Ok)
        };
        let numbers: Vec<_> = snapshot.segments.iter().map(of_segment).collect::<tantivy::Result<_>>()?;
        let mut known = self.known.lock();
        for (segment, own) in snapshot.segments.iter().zip(&numbers) {
            known
                .entry(id(segment))
                .and_modify(|it| {
                    if it.as_of < own.as_of {
                        *it = own.clone()
                    }
                })
                .or_insert(own.clone());
        }
        if freshness == Freshness::Latest {
            known.retain(|known, _| snapshot.segments.iter().any(|segment| id(segment) == *known));
        }
        Ok(numbers)
    }
}

impl Numbers {
    fn of(segment: &Segment, vectors: &Vectors) -> tantivy::Result<Self> {
        let number = |key| if key == NO_KEY { NO_TEXT } else { vectors.number_of(key).unwrap_or(NONE) };
        let of_layers: Vec<u32> = numbers_in(&segment.reader, "text")?.into_iter().map(number).collect();
        Ok(Self { is_complete: !of_layers.contains(&NONE), of_layers, as_of: (vectors.generation(), vectors.count()) })
    }
}
