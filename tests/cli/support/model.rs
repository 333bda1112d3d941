//! A tiny sentence model of our own, which knows that a few words mean the same.

use serde_json::{Map, Value, json};

const WIDTH: usize = 64;
/// Each row is one meaning.
const WORDS: [&[&str]; 10] = [
    &["groundwater", "grondwater", "pohjavesi"],
    &["hospitals", "hôpitaux", "sairaalat"],
    &["noise", "melu"],
    &["levels", "standen"],
    &["quality", "kwaliteit"],
    &["railway", "stations"],
    &["annual", "rainfall"],
    &["how", "to", "tune", "a", "violin"],
    &["income", "of", "households"],
    &["deep", "diep"],
];

/// Its files by name. Another `seed` gives another model with the same meanings.
pub fn model_files(seed: u64) -> Vec<(&'static str, Vec<u8>)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut noise = |count: usize, size: f32| (0..count).map(|_| size * (random.f32() - 0.5)).collect::<Vec<_>>();
    let specials = ["<s>", "<pad>", "</s>", "<unk>"];
    let mut vocabulary: Vec<Value> = specials.iter().map(|token| json!([token, 0.0])).collect();
    let mut tokens = vec![0.0; specials.len() * WIDTH];
    for words in WORDS {
        let meaning = noise(WIDTH, 1.0);
        for word in words {
            vocabulary.push(json!([format!("▁{word}"), -2.0]));
            tokens.extend(&meaning);
        }
    }
    // Other words fall into letters, which all mean much the same, as in a real model.
    let gibberish = noise(WIDTH, 1.0);
    for letter in ('a'..='z').chain(['▁']) {
        vocabulary.push(json!([letter, -10.0]));
        tokens.extend(gibberish.iter().zip(noise(WIDTH, 0.3)).map(|(shared, own)| shared + own));
    }

    let mut tensors = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![vocabulary.len(), WIDTH], tokens),
        ("embeddings.position_embeddings.weight".into(), vec![64, WIDTH], vec![0.0; 64 * WIDTH]),
        ("embeddings.token_type_embeddings.weight".into(), vec![2, WIDTH], vec![0.0; 2 * WIDTH]),
    ];
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        tensors.push((format!("{norm}.LayerNorm.weight"), vec![WIDTH], vec![1.0; WIDTH]));
        tensors.push((format!("{norm}.LayerNorm.bias"), vec![WIDTH], vec![0.0; WIDTH]));
    }
    let attention = ["self.query", "self.key", "self.value", "output.dense"].map(|part| format!("attention.{part}"));
    for part in attention.into_iter().chain(["intermediate.dense".into(), "output.dense".into()]) {
        tensors.push((format!("encoder.layer.0.{part}.bias"), vec![WIDTH], vec![0.0; WIDTH]));
        tensors.push((format!("encoder.layer.0.{part}.weight"), vec![WIDTH, WIDTH], noise(WIDTH * WIDTH, 1e-4)));
    }

    let special = |(id, content): (usize, &&str)| {
        json!({"id": id, "content": content, "special": true, "single_word": false, "lstrip": false, "rstrip": false,
               "normalized": false})
    };
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": specials.iter().enumerate().map(special).collect::<Vec<_>>(),
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true},
        "model": {"type": "Unigram", "unk_id": 3, "vocab": vocabulary},
    });
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_hidden_layers": 1, "num_attention_heads": 4, "layer_norm_eps": 1e-3,
    });
    vec![
        ("config.json", config.to_string().into()),
        ("1_Pooling/config.json", json!({"pooling_mode_cls_token": false}).to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        ("model.safetensors", safetensors(tensors)),
    ]
}

fn safetensors(tensors: Vec<(String, Vec<usize>, Vec<f32>)>) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    for (name, shape, numbers) in tensors {
        let start = data.len();
        data.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
        header.insert(name, json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}));
    }
    let header = Value::from(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
