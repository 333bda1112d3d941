//! One model with its vectors.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use parking_lot::{RwLock, RwLockReadGuard};
use rayon::prelude::*;

use crate::model::{Description, MAX_TOKENS, Model};
use crate::wide::{add_scaled, normalise};
use crate::{Error, Familiarity, Probe, Result, Text, Vectors, question};

/// Changes whenever a text would get another vector, so that those kept are not used.
const RULES: u32 = 1;
/// An abstract's beginning says what the layer is; later it tells how that was made.
const ABOUT_TOKENS: usize = 32;
/// Beside the title.
const ABOUT_WEIGHT: f32 = 0.5;

/// Calls block.
pub struct Meaning {
    model: Model,
    file: PathBuf,
    vectors: RwLock<Vectors>,
}

impl Meaning {
    /// Loads the model and its vectors. Each model has a file of its own in `vectors_folder`.
    pub fn open(model_folder: &Path, vectors_folder: &Path) -> Result<Self> {
        let description = Description::read(model_folder)?;
        let file = vectors_folder.join(format!("{:016x}-{RULES}", description.fingerprint));
        let mut vectors = Vectors::new(description.width());
        let (model, read) = rayon::join(|| Model::load(&description), || vectors.catch_up(&file));
        let meaning = Self { model: model?, file, vectors: RwLock::new(vectors) };
        read.map_err(|error| meaning.failure(&error))?;
        Ok(meaning)
    }

    pub fn vectors(&self) -> RwLockReadGuard<'_, Vectors> {
        self.vectors.read()
    }

    /// Reads the vectors that any process has added.
    pub fn catch_up(&self) -> Result<()> {
        if self.vectors().is_level_with(&self.file) {
            return Ok(());
        }
        self.vectors.write().catch_up(&self.file).map_err(|error| self.failure(&error))
    }

    /// `None` where the model can make nothing of the words.
    pub fn probe(&self, typed: &str, words: Familiarity) -> Result<Option<Probe>> {
        question::probe(&self.model, typed, words)
    }

    /// For finding texts like this one.
    pub fn probe_like(&self, text: &Text) -> Result<Probe> {
        let vector = embed(&self.model, &[text], NonZeroUsize::MIN)?.pop().unwrap_or_default();
        Ok(Probe { vector, unrelated: self.model.unrelated })
    }

    /// Computes and keeps the vectors that these texts lack. Processes take turns, so that none is computed twice.
    pub fn learn(&self, texts: &[Text], cores: NonZeroUsize) -> Result<()> {
        let failure = |error| self.failure(&error);
        std::fs::create_dir_all(self.file.with_file_name("")).map_err(failure)?;
        let turn = File::create(self.file.with_extension("lock")).map_err(failure)?;
        turn.lock().map_err(failure)?;
        self.catch_up()?;
        let mut lacking: Vec<&Text> =
            texts.iter().filter(|text| self.vectors().number_of(text.key()).is_none()).collect();
        let mut seen = foldhash::HashSet::default();
        lacking.retain(|text| seen.insert(text.key()));
        let made: Vec<_> = lacking.iter().map(|text| text.key()).zip(embed(&self.model, &lacking, cores)?).collect();
        self.vectors().append(&self.file, &made).map_err(failure)?;
        self.catch_up()
    }

    fn failure(&self, error: &std::io::Error) -> Error {
        Error::Vectors { file: self.file.clone(), reason: error.to_string() }
    }
}

fn embed(model: &Model, texts: &[&Text], cores: NonZeroUsize) -> Result<Vec<Vec<f32>>> {
    // The layers of a service often share an abstract.
    let mut distinct: Vec<Vec<u32>> = Vec::new();
    let mut places: HashMap<Vec<u32>, usize> = HashMap::default();
    let mut place_of = |words: &str, limit: usize| {
        *places.entry(model.tokens(words, limit)).or_insert_with_key(|tokens| {
            distinct.push(tokens.clone());
            distinct.len() - 1
        })
    };
    let parts = |text: &&Text| {
        (place_of(&text.title, MAX_TOKENS), (!text.about.is_empty()).then(|| place_of(&text.about, ABOUT_TOKENS)))
    };
    let parts: Vec<_> = texts.iter().map(parts).collect();
    let shares = distinct.par_chunks(distinct.len().div_ceil(cores.get()).max(1));
    let vectors = shares.map(|share| model.embed(share)).collect::<Result<Vec<_>>>()?.concat();
    let joined = |(title, about): (usize, Option<usize>)| {
        let mut vector = vectors[title].clone();
        about.into_iter().for_each(|about| add_scaled(&mut vector, &vectors[about], ABOUT_WEIGHT));
        normalise(&mut vector);
        vector
    };
    Ok(parts.into_iter().map(joined).collect())
}
