//! The layers of a BERT or XLM-RoBERTa model. The texts of a batch lie end to end, without padding.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Sum, SumSquareSub};
use serde::Deserialize;

use super::attention::attend;
use super::linear::{Bench, Linear};
use super::weights::{Table, Weights};
use crate::wide::{add_scaled, widely};

const MAX_WIDTH: usize = 2048;

/// What config.json says.
#[derive(Clone, Deserialize)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    pub hidden_size: usize,
    intermediate_size: usize,
    pub num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

pub struct Encoder {
    config: Config,
    weights: Weights,
    tokens: Table,
    /// What is added to the token at each place of a text.
    places: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    attention: Linear,
    attention_out: Linear,
    attention_norm: Norm,
    widening: Linear,
    narrowing: Linear,
    norm: Norm,
}

struct Norm {
    scales: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl Config {
    pub fn check(&self) -> Result<(), String> {
        if !matches!((self.model_type.as_str(), self.hidden_act.as_str()), ("bert" | "xlm-roberta", "gelu")) {
            return Err(format!("it is of the type {}, and only bert and xlm-roberta can be run", self.model_type));
        }
        let is_sound = (1..=MAX_WIDTH).contains(&self.hidden_size)
            && self.intermediate_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads);
        if is_sound { Ok(()) } else { Err("its sizes do not fit each other".into()) }
    }
}

impl Encoder {
    /// For texts of up to `max_tokens`.
    pub fn new(config: Config, weights: Weights, max_tokens: usize) -> Result<Self, String> {
        let width = config.hidden_size;
        // RoBERTa counts places from behind its padding token.
        let first_place = if config.model_type == "bert" { 0 } else { 2 };
        let table = weights.table("embeddings.position_embeddings.weight", width)?;
        let mut places = weights.rows(&table, first_place, max_tokens)?;
        let kind = weights.tensor("embeddings.token_type_embeddings.weight", 1, width)?;
        places.chunks_exact_mut(width).for_each(|place| add_scaled(place, &kind, 1.0));
        let layer = |number| Layer::new(&format!("encoder.layer.{number}"), &config, &weights);
        Ok(Self {
            tokens: weights.table("embeddings.word_embeddings.weight", width)?,
            places,
            norm: Norm::new("embeddings", &config, &weights)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
            config,
            weights,
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// A row for each token of each text.
    pub fn states(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>, String> {
        let width = self.width();
        let (mut states, mut change, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for tokens in texts {
            spans.push(states.len()..states.len() + tokens.len() * width);
            for token in tokens {
                states.extend(self.weights.rows(&self.tokens, *token as usize, 1)?);
            }
            change.extend(&self.places[..tokens.len() * width]);
        }
        self.norm.add(&mut states, &change);

        let (mut bench, mut projected, mut attended, mut wide) = (Bench::default(), Vec::new(), Vec::new(), Vec::new());
        for layer in &self.layers {
            layer.attention.apply(&states, &mut projected, &mut bench)?;
            attended.resize(states.len(), 0.0);
            for own in &spans {
                let projected = &projected[3 * own.start..3 * own.end];
                attend(projected, &mut attended[own.clone()], width, self.config.num_attention_heads);
            }
            layer.attention_out.apply(&attended, &mut change, &mut bench)?;
            layer.attention_norm.add(&mut states, &change);
            layer.widening.apply(&states, &mut wide, &mut bench)?;
            Gelu {}.map_mut(&mut wide);
            layer.narrowing.apply(&wide, &mut change, &mut bench)?;
            layer.norm.add(&mut states, &change);
        }
        Ok(states)
    }
}

impl Layer {
    fn new(name: &str, config: &Config, weights: &Weights) -> Result<Self, String> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let linear = |parts: &[&str], inputs: usize, outputs: usize| -> Result<_, String> {
            let (mut rows, mut biases) = (Vec::new(), Vec::new());
            for part in parts {
                rows.extend(weights.tensor(&format!("{name}.{part}.weight"), outputs, inputs)?);
                biases.extend(weights.tensor(&format!("{name}.{part}.bias"), 1, outputs)?);
            }
            Ok(Linear::new(&rows, biases))
        };
        Ok(Self {
            attention: linear(&["attention.self.query", "attention.self.key", "attention.self.value"], width, width)?,
            attention_out: linear(&["attention.output.dense"], width, width)?,
            attention_norm: Norm::new(&format!("{name}.attention.output"), config, weights)?,
            widening: linear(&["intermediate.dense"], width, wide)?,
            narrowing: linear(&["output.dense"], wide, width)?,
            norm: Norm::new(&format!("{name}.output"), config, weights)?,
        })
    }
}

impl Norm {
    fn new(name: &str, config: &Config, weights: &Weights) -> Result<Self, String> {
        let row = |part: &str| weights.tensor(&format!("{name}.LayerNorm.{part}"), 1, config.hidden_size);
        Ok(Self { scales: row("weight")?, biases: row("bias")?, epsilon: config.layer_norm_eps })
    }

    /// Adds the change to the states, and normalises each row.
    fn add(&self, states: &mut [f32], change: &[f32]) {
        let width = self.scales.len();
        widely(
            #[inline(always)]
            || {
                for (row, change) in states.chunks_exact_mut(width).zip(change.chunks_exact(width)) {
                    add_scaled(row, change, 1.0);
                    let mean = Sum::new(row).dispatch() / width as f32;
                    let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
                    let factor = (variance + self.epsilon).sqrt().recip();
                    for ((value, scale), bias) in row.iter_mut().zip(&self.scales).zip(&self.biases) {
                        *value = (*value - mean) * factor * scale + bias;
                    }
                }
            },
        );
    }
}
