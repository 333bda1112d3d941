//! Seed lists: an address a line, a table with addresses in it, or the JSON lines of `scan` and `services`.

use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use crawl::{Seed, parse_typed};
use ogc::{Endpoint, Kind};
use serde::Deserialize;
use url::Url;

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
    let (start, text) = tables::peek(tables::open(path)?, SAMPLE_BYTES)?;
    let (sample, text) = (String::from_utf8_lossy(&start), BufReader::new(text));
    let mut any = false;
    let mut take = |seed| {
        any = true;
        take(seed)
    };
    let read = tables::is_json(&sample).and_then(|is_json| match is_json {
        true if sample.trim_start().starts_with('[') => {
            from_json(serde_json::from_reader::<_, Vec<Line>>(text)?.into_iter().map(Ok), &mut take)
        }
        true => from_json(serde_json::Deserializer::from_reader(text).into_iter(), &mut take),
        false => from_table(text, &sample, &mut take),
    });
    read.with_context(|| format!("cannot take the seeds in {}", path.display()))?;
    ensure!(any, "{} holds no web address; write one on each line", path.display());
    Ok(())
}

fn from_json(
    lines: impl Iterator<Item = serde_json::Result<Line>>,
    take: &mut impl FnMut(Seed) -> Result<()>,
) -> Result<()> {
    for line in lines {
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
            cell => {
                cell.map(addresses_in_cell).filter(|found| !found.is_empty()).unwrap_or_else(|| addresses_in_row(&row))
            }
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

/// All that have a scheme; without any, the first host name.
fn addresses_in_row<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<Url> {
    let before_comment = cells.into_iter().take_while(|cell| !cell.starts_with('#'));
    let (full, bare): (Vec<&str>, Vec<&str>) = before_comment.flat_map(pieces).partition(|piece| piece.contains("://"));
    let full: Vec<Url> = full.into_iter().filter_map(parse_typed).collect();
    if full.is_empty() { bare.into_iter().find_map(parse_typed).into_iter().collect() } else { full }
}

/// Under a heading that says so, a cell is one address unless it plainly holds more.
fn addresses_in_cell(cell: &str) -> Vec<Url> {
    let words: Vec<&str> = cell.split_whitespace().collect();
    if may_be_one_address(&words) { parse_typed(cell).into_iter().collect() } else { addresses_in_row([cell]) }
}

/// The words of a cell, or all of it if it is one address with spaces in it.
fn pieces(cell: &str) -> Vec<&str> {
    let words: Vec<&str> = cell.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
    // Without a heading, a remark may follow an address. What ends as a path or a query does is no remark.
    let ends_as_address = words.last().is_some_and(|last| last.contains(['/', '=']) || is_file_name(last));
    if ends_as_address && may_be_one_address(&words) {
        return vec![cell.split(" #").next().unwrap_or(cell)];
    }
    words.into_iter().map(|word| word.trim_matches([',', ';', '\'', '“', '”'])).collect()
}

/// Whether the first word breaks off within a path or a query, and none of the others starts something else.
fn may_be_one_address(words: &[&str]) -> bool {
    let [first, others @ ..] = words else { return false };
    let is_within_path = parse_typed(first).is_some_and(|url| url.path() != "/" || url.query().is_some());
    let is_open = !first.ends_with(['/', ',', ';', '>', '"']) && !is_file_name(first);
    let starts_another =
        |word: &&str| word.contains("://") || word.starts_with("www.") || word.starts_with(['(', '#', '-', '–']);
    !others.is_empty() && is_within_path && is_open && !others.iter().any(starts_another)
}

fn is_file_name(word: &str) -> bool {
    let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
    (2..=5).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(cell: &str) -> Vec<String> {
        addresses_in_row([cell]).into_iter().map(String::from).collect()
    }

    #[test]
    fn a_space_within_a_path_or_a_query_belongs_to_the_address() {
        assert_eq!(addresses("http://a.org/town maps/index.html # old"), ["http://a.org/town%20maps/index.html"]);
        assert_eq!(addresses("a.org/Flood risk map.aspx"), ["https://a.org/Flood%20risk%20map.aspx"]);
        assert_eq!(addresses("http://a.org/?map=Town plan&lang=en"), ["http://a.org/?map=Town%20plan&lang=en"]);
    }

    #[test]
    fn under_a_heading_even_a_last_word_does() {
        assert_eq!(addresses_in_cell("http://a.org/town maps")[0].path(), "/town%20maps");
        assert_eq!(addresses_in_cell("http://a.org/town (old)")[0].path(), "/town");
    }

    #[test]
    fn a_remark_or_another_address_is_no_part_of_it() {
        for cell in ["http://a.org/maps the old portal", "http://a.org/maps (WMS/WFS)", "http://a.org/maps - WMS/WFS"] {
            assert_eq!(addresses(cell), ["http://a.org/maps"], "{cell}");
        }
        assert_eq!(addresses("http://a.org/maps http://b.org/maps"), ["http://a.org/maps", "http://b.org/maps"]);
    }
}
