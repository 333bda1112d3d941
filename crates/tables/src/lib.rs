//! Tables and lists as people type them or spreadsheets save them, for commands and for uploads alike.
//!
//! [`unpacked`] undoes compression, `text` decodes a file, [`sniff`] tells its separator and header, and `cells` cuts
//! it up. [`columns`], [`labelled`] and [`term_list`] read the forms that have a meaning.

mod cells;
mod columns;
mod encoding;
mod json;
pub mod labelled;
mod quotes;
pub mod replace;
mod scratch;
mod sniff;
mod spreadsheet;
pub mod term_list;
mod text;
mod unpack;
mod zstd;

pub use cells::{place_of, records, rows};
pub use columns::{columns, each_row};
pub use json::is_json;
pub use quotes::check_quotes;
pub use scratch::Scratch;
pub use sniff::{Header, Layout, sniff};
pub use spreadsheet::spreadsheet_text;
pub use text::{decode, open, read_text};
pub use unpack::{is_packed, peek, unpacked, unpacked_within};
pub use zstd::ZstdFrames;
