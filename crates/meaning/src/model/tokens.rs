//! Text into a model's tokens.

use std::path::Path;

use kitoken::{Definition, Kitoken};

pub struct Tokenizer {
    pieces: Kitoken,
    start: u32,
    end: u32,
    /// These two, and the token for unknown letters among them.
    specials: Vec<u32>,
}

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Self, String> {
        let mut definition = Definition::from_tokenizers_file(path).map_err(|error| error.to_string())?;
        let mark = |names: [&str; 2]| {
            let special = definition.specials.iter().find(|own| names.iter().any(|name| own.bytes == name.as_bytes()));
            special.map(|special| special.id).ok_or("it has no tokens for the start and end of a text")
        };
        let (start, end) = (mark(["<s>", "[CLS]"])?, mark(["</s>", "[SEP]"])?);
        let specials = definition.specials.iter().map(|special| special.id).collect();
        // The file's own padding and cutting.
        definition.config.processing.clear();
        Ok(Self {
            pieces: Kitoken::from_definition(definition).map_err(|error| error.to_string())?,
            start,
            end,
            specials,
        })
    }

    pub fn is_special(&self, token: u32) -> bool {
        self.specials.contains(&token)
    }

    pub fn tokens(&self, text: &str, limit: usize) -> Vec<u32> {
        // A text that the model has no tokens for means nothing to it.
        let pieces = self.pieces.encode(text, false).unwrap_or_default();
        [self.start].into_iter().chain(pieces.into_iter().take(limit)).chain([self.end]).collect()
    }
}
