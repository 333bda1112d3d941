//! A file's text made into a summary, by the first reader that understands it.

use oxc_allocator::Allocator;
use serde::{Deserialize, Serialize};

use super::builder::Builder;
use super::tree::Summary;
use crate::shape;

/// How a file is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reading {
    /// As script, JSON or XML, whichever it is.
    Parsed,
    Yaml,
    /// As CSV.
    Table,
    /// For its plain addresses only, because parsing or following it broke a limit.
    Plain,
}

impl Reading {
    /// Neither YAML nor CSV can be told by its start.
    pub fn of_path(path: &str) -> Self {
        match shape::loaded_extension(path) {
            Some("yaml" | "yml") => Self::Yaml,
            Some("csv" | "tsv") => Self::Table,
            _ => Self::Parsed,
        }
    }
}

pub fn summarise(source: String, reading: Reading) -> Summary {
    let allocator = Allocator::default();
    let mut builder = Builder::new(&allocator);
    let start = source.trim_start();
    let is_read = match reading {
        Reading::Plain => false,
        Reading::Yaml => builder.yaml(&source),
        Reading::Table => builder.table(&source),
        Reading::Parsed if start.starts_with('<') && !start.starts_with("<!--") => builder.xml(&source),
        Reading::Parsed => builder.json(&source) || builder.script(&source) || builder.repaired(&source),
    };
    if !is_read {
        builder.plain(&source);
    }
    let summary = builder.finish();
    let mut summary = Summary { source, is_broken: !is_read, ..summary };
    if !summary.source.is_empty() && summary.drop_detached() {
        return Summary { is_detached: true, ..summarise(String::new(), reading) };
    }
    summary
}
