use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::classify::shown_id;
use crate::{output, texts};

/// List the key terms and phrases of pages or other texts
#[derive(clap::Args)]
pub struct Args {
    /// A saved page, a text, a folder of them, or JSON lines or CSV with `id` and `text`; - for standard input
    #[arg(value_name = "FILE|FOLDER")]
    texts: PathBuf,
    /// How many terms to list for each text
    #[arg(long, default_value_t = 15, value_name = "N")]
    limit: usize,
    /// Print a JSON object for each text
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        for texts::Text { id, text } in texts::texts(&self.texts)? {
            let terms = topics::key_terms(&text, self.limit);
            match self.json {
                true => output::json(&json!({"id": id, "language": topics::guess_language(&text), "terms": terms})),
                false => output::line(format_args!("{}: {}", shown_id(&id), terms.join(", "))),
            }?;
        }
        Ok(())
    }
}
