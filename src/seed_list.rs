//! Seed lists: an address a line, a table with addresses in it, or the JSON lines of `scan` and `services`.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use crawl::{Seed, parse_typed};
use ogc::{Endpoint, Kind};
use serde::Deserialize;

use crate::output;

const HEADINGS: &str = "url|urls|address|link|seed|seeds|website|site";
/// The start of a list, by which its form is told.
const SAMPLE_BYTES: u64 = 64 << 10;
const WARNINGS_SHOWN: usize = 5;

#[derive(Deserialize)]
struct Line {
    url: String,
    kind: Option<Kind>,
}

/// Hands the seeds over one by one, since a list may be far larger than memory.
pub fn read(path: &Path, mut take: impl FnMut(Seed) -> Result<()>) -> Result<()> {
    let mut text = tables::open(path)?;
    let mut start = Vec::new();
    let mut any = false;
    text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start)?;
    let sample = String::from_utf8_lossy(&start);
    let text = BufReader::new(start.as_slice().chain(text));
    let mut take = |seed| {
        any = true;
        take(seed)
    };
    let read = match sample.trim_start().starts_with('{') {
        true => from_json(text, &mut take),
        false => from_table(text, &sample, &mut take),
    };
    read.with_context(|| format!("cannot take the seeds in {}", path.display()))?;
    ensure!(any, "{} holds no web address; write one on each line", path.display());
    Ok(())
}

fn from_json(text: impl Read, take: &mut impl FnMut(Seed) -> Result<()>) -> Result<()> {
    for line in serde_json::Deserializer::from_reader(text).into_iter() {
        let Line { url, kind } = line?;
        let url = parse_typed(&url).with_context(|| format!("\"{url}\" is no web address"))?;
        match kind {
            Some(kind) => Endpoint::new(kind, &url).map(Seed::service).into_iter().try_for_each(&mut *take)?,
            None => Seed::of(&url).into_iter().try_for_each(&mut *take)?,
        }
    }
    Ok(())
}

fn from_table(text: impl Read, sample: &str, take: &mut impl FnMut(Seed) -> Result<()>) -> Result<()> {
    // A title may be called "Seeds" as well as a column, so the header is looked for row by row.
    let separator = tables::sniff(sample, &[]).separator;
    let mut column = None;
    let mut has_begun = false;
    let mut skipped = 0;
    for row in tables::records(text, separator) {
        let row = row?;
        let whole = row.iter().collect::<Vec<_>>().join(" ");
        if whole.trim().is_empty() || whole.starts_with('#') || whole.starts_with("//") {
            continue;
        }
        // A column called "site" may hold names, with the addresses in another.
        let addresses = match column.map(|column| row.get(column).unwrap_or_default()) {
            Some("") => Vec::new(),
            cell => cell.map(addresses_in).filter(|found| !found.is_empty()).unwrap_or_else(|| addresses_in(&whole)),
        };
        match (addresses.is_empty(), has_begun) {
            (false, _) => has_begun = true,
            // What stands above the first address is a title or a header.
            (true, false) => column = tables::place_of(HEADINGS, &row).or(column),
            (true, true) => {
                skipped += 1;
                if skipped <= WARNINGS_SHOWN {
                    output::note(format_args!("warning: this line of the seeds holds no web address: {whole:.80}"));
                }
            }
        }
        addresses.iter().flat_map(Seed::of).try_for_each(&mut *take)?;
    }
    if skipped > WARNINGS_SHOWN {
        output::note(format_args!("warning: in all, {skipped} lines of the seeds were skipped"));
    }
    Ok(())
}

/// All that have a scheme; without any, the first word that is a host name.
fn addresses_in(row: &str) -> Vec<url::Url> {
    let words = || {
        let before_comment = row.split_whitespace().take_while(|word| !word.starts_with('#'));
        before_comment.map(|word| word.trim_matches([',', ';', '\'', '“', '”']))
    };
    let full: Vec<_> = words().filter(|word| word.contains("://")).filter_map(parse_typed).collect();
    if full.is_empty() { words().find_map(parse_typed).into_iter().collect() } else { full }
}
