//! A sentence model in the layout of the Sentence Transformers library, run in this process.

mod attention;
mod encoder;
mod linear;
mod tokens;
mod weights;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use self::encoder::{Config, Encoder};
use self::tokens::Tokenizer;
use self::weights::Weights;
use crate::wide::{add_scaled, dot, normalise};
use crate::{Error, Result};

pub const CONFIG_FILE: &str = "config.json";
pub const POOLING_FILE: &str = "1_Pooling/config.json";
pub const TOKENIZER_FILE: &str = "tokenizer.json";
pub const WEIGHTS_FILE: &str = "model.safetensors";
/// The rest of a longer text is not read.
pub const MAX_TOKENS: usize = 48;
/// So many tokens are worked on together. Their rows then stay in the processor's cache.
const BATCH_TOKENS: usize = 192;
/// With this much of the weights' end, two trainings of one design are told apart.
const FINGERPRINT_BYTES: usize = 4096;
/// Pairs of these have nothing in common.
const UNRELATED: [&str; 4] = ["railway stations", "annual rainfall", "how to tune a violin", "income of households"];

/// What is known of a model without loading it.
pub struct Description {
    folder: PathBuf,
    config: Config,
    pooling: Pooling,
    pub fingerprint: u64,
}

pub struct Model {
    folder: PathBuf,
    tokenizer: Tokenizer,
    encoder: Encoder,
    pooling: Pooling,
    /// The cosine of texts that have nothing in common.
    pub unrelated: f32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Pooling {
    /// Whether the first token stands for the text. Otherwise the mean of all does.
    pooling_mode_cls_token: bool,
}

impl Description {
    pub fn read(folder: &Path) -> Result<Self> {
        let config: Config = read_json(&folder.join(CONFIG_FILE)).map_err(fault(folder, CONFIG_FILE))?;
        config.check().map_err(fault(folder, CONFIG_FILE))?;
        let pooling: Pooling = read_json(&folder.join(POOLING_FILE)).map_err(fault(folder, POOLING_FILE))?;
        let ending = Weights::open(&folder.join(WEIGHTS_FILE)).and_then(|weights| weights.ending(FINGERPRINT_BYTES));
        let design = [config.hidden_size, config.num_hidden_layers, pooling.pooling_mode_cls_token.into()];
        let design = design.into_iter().flat_map(|size| (size as u64).to_le_bytes());
        let fingerprint = xxh3_64(&design.chain(ending.map_err(fault(folder, WEIGHTS_FILE))?).collect::<Vec<_>>());
        Ok(Self { folder: folder.into(), config, pooling, fingerprint })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }
}

impl Model {
    pub fn load(description: &Description) -> Result<Self> {
        let Description { folder, config, pooling, .. } = description;
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&folder.join(TOKENIZER_FILE)),
            || Encoder::new(config.clone(), Weights::open(&folder.join(WEIGHTS_FILE))?, MAX_TOKENS + 2),
        );
        let mut model = Self {
            folder: folder.clone(),
            tokenizer: tokenizer.map_err(fault(folder, TOKENIZER_FILE))?,
            encoder: encoder.map_err(fault(folder, WEIGHTS_FILE))?,
            pooling: *pooling,
            unrelated: 0.0,
        };
        let vectors = model.embed(&UNRELATED.map(|text| model.tokens(text, MAX_TOKENS)))?;
        let cosines = vectors.windows(2).map(|pair| dot(&pair[0], &pair[1]));
        model.unrelated = cosines.fold(1.0, f32::min).clamp(0.0, 0.95);
        Ok(model)
    }

    pub fn knows_some_of(&self, tokens: &[u32]) -> bool {
        tokens.iter().any(|token| !self.tokenizer.is_special(*token))
    }

    fn width(&self) -> usize {
        self.encoder.width()
    }

    /// At most `limit` tokens, between the marks of a text's start and end.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<u32> {
        self.tokenizer.tokens(text, limit.min(MAX_TOKENS))
    }

    /// A vector of length one for each text. It takes one core.
    pub fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let fault = fault(&self.folder, WEIGHTS_FILE);
        // The multiplier spreads its work over the pool that it runs in, which costs more than it gains at these sizes.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|error| fault(error.to_string()))?;
        let (mut vectors, mut rest) = (Vec::new(), texts);
        while !rest.is_empty() {
            let mut tokens = 0;
            let has_room = |text: &&Vec<u32>| {
                tokens += text.len();
                tokens <= BATCH_TOKENS
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take_while(has_room).count());
            let states = pool.install(|| self.encoder.states(batch)).map_err(&fault)?;
            let mut rows = states.chunks_exact(self.width());
            vectors.extend(batch.iter().map(|text| self.pooled(rows.by_ref().take(text.len()))));
        }
        Ok(vectors)
    }

    fn pooled<'a>(&self, rows: impl Iterator<Item = &'a [f32]>) -> Vec<f32> {
        let mut sum = vec![0.0; self.width()];
        for (_, row) in rows.enumerate().filter(|(place, _)| *place == 0 || !self.pooling.pooling_mode_cls_token) {
            add_scaled(&mut sum, row, 1.0);
        }
        normalise(&mut sum);
        sum
    }
}

fn fault(folder: &Path, file: &str) -> impl Fn(String) -> Error + use<> {
    let file = folder.join(file);
    move |reason| Error::Model { file: file.clone(), reason }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    serde_json::from_slice(&bytes).map_err(|error| error.to_string())
}
