//! Seed lists: an address a line, a table with addresses in it, or the JSON lines of `scan` and `services`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use crawl::{Seed, parse_typed};
use ogc::{Endpoint, Kind};
use serde::Deserialize;

use crate::{output, table_file};

const HEADINGS: &str = "url|urls|address|link|seed|seeds|website|site";
const WARNINGS_SHOWN: usize = 5;

#[derive(Deserialize)]
struct Line {
    url: String,
    kind: Option<Kind>,
}

pub fn read(path: &Path) -> Result<Vec<Seed>> {
    let text = table_file::read_text(path)?;
    let seeds = if text.trim_start().starts_with('{') { from_json(&text) } else { Ok(from_table(&text)) };
    let seeds = seeds.with_context(|| format!("cannot read the seeds in {}", path.display()))?;
    ensure!(!seeds.is_empty(), "{} holds no web address; write one on each line", path.display());
    Ok(seeds)
}

fn from_json(text: &str) -> Result<Vec<Seed>> {
    let mut seeds = Vec::new();
    for line in serde_json::Deserializer::from_str(text).into_iter() {
        let Line { url, kind } = line?;
        let url = parse_typed(&url).with_context(|| format!("\"{url}\" is no web address"))?;
        match kind {
            Some(kind) => seeds.extend(Endpoint::new(kind, &url).map(Seed::service)),
            None => seeds.extend(Seed::of(&url)),
        }
    }
    Ok(seeds)
}

fn from_table(text: &str) -> Vec<Seed> {
    let separator = table_file::SEPARATORS.into_iter().find(|separator| separates_cells(text, char::from(*separator)));
    let column = separator.and_then(|_| table_file::columns(text, [HEADINGS]).ok());
    let rows = match column.filter(|cells| cells.iter().any(|(_, [cell])| parse_typed(cell).is_some())) {
        Some(cells) => cells.into_iter().map(|(line, [cell])| (line, cell)).collect::<Vec<_>>(),
        None => table_file::rows(text, separator.unwrap_or(b'\t'))
            .map(|(line, row)| (line, row.iter().collect::<Vec<_>>().join(" ")))
            .collect(),
    };
    let (mut seeds, mut skipped) = (Vec::new(), 0);
    for (line, row) in rows.iter().filter(|(_, row)| !row.is_empty() && !row.starts_with('#') && !row.starts_with("//"))
    {
        let addresses = addresses_in(row);
        // What stands above the first address is a title or a header.
        if addresses.is_empty() && !seeds.is_empty() {
            skipped += 1;
            if skipped <= WARNINGS_SHOWN {
                output::note(format_args!("warning: line {line} of the seeds holds no web address: {row:.80}"));
            }
        }
        seeds.extend(addresses.iter().flat_map(Seed::of));
    }
    if skipped > WARNINGS_SHOWN {
        output::note(format_args!("warning: in all, {skipped} lines of the seeds were skipped"));
    }
    seeds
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

/// Addresses hold commas and semicolons too: in a query, between numbers, or before a path parameter.
fn separates_cells(text: &str, separator: char) -> bool {
    let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| line.contains('.') && !line.starts_with('#'));
    let is_beyond_doubt = |line: &str| {
        line.split_once(separator).is_some_and(|(before, after)| {
            let is_digit = |c: char| c.is_ascii_digit();
            let is_parameter = after.split_once('=').is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric));
            !(before.contains('?') || is_parameter || before.ends_with(is_digit) && after.starts_with(is_digit))
        })
    };
    let with_separator = lines().filter(|line| line.contains(separator)).count();
    with_separator * 2 > lines().count() && (separator == '\t' || text.lines().any(is_beyond_doubt))
}
