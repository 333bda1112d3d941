//! Tables with a header.

use anyhow::{Context, Result, ensure};

use crate::cells::{is_code_fence, place_of, rows};
use crate::check_quotes;
use crate::sniff::{Header, Layout, sniff};

/// The cells under these headings, with their line numbers. `"site|domain"` takes either heading.
pub fn columns<const N: usize>(text: &str, headings: [&str; N]) -> Result<Vec<(u64, [String; N])>> {
    let mut cells = Vec::new();
    each_row(text, headings, |line, row| {
        cells.push((line, row.map(String::from)));
        Ok(())
    })?;
    Ok(cells)
}

/// As [`columns`], for a table that is too long to be held twice.
pub fn each_row<const N: usize>(
    text: &str,
    headings: [&str; N],
    mut take: impl FnMut(u64, [&str; N]) -> Result<()>,
) -> Result<()> {
    ensure!(!text.trim().is_empty(), "it is empty");
    let Layout { separator, header } = sniff(text, &headings);
    check_quotes(text, separator)?;
    let Header { line: header_line, cells: header } = header.unwrap_or_default();
    let mut places = [0; N];
    for (place, heading) in places.iter_mut().zip(headings) {
        let name = heading.split('|').next().unwrap_or(heading);
        *place =
            place_of(heading, &header).with_context(|| format!("it has no column \"{name}\"; add a header row"))?;
        let namesakes = header.iter().filter(|cell| cell.eq_ignore_ascii_case(&header[*place])).count();
        ensure!(namesakes == 1, "it has {namesakes} columns \"{name}\"; keep one");
    }
    for (line, row) in rows(text, separator).filter(|(line, row)| *line > header_line && *row != header) {
        let is_remark = row[0].starts_with('#') || is_code_fence(&row[0]);
        if is_remark && row.iter().skip(1).all(str::is_empty) {
            continue;
        }
        let fits = row.iter().skip(header.len()).all(str::is_empty);
        ensure!(fits, "line {line} has more cells than the header; put a cell with {:?} in quotes", separator as char);
        take(line, places.map(|place| row.get(place).unwrap_or_default()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_found_by_their_heading_and_keep_their_line() {
        let text = "My list\r\n\r\nCategory;Domain\r\nnews; a.org\r\n\r\n# old\r\ngames;b.org\r\n";
        let rows = columns(text, ["site|domain", "category"]).unwrap();
        assert_eq!(rows, [(4, ["a.org".into(), "news".into()]), (7, ["b.org".into(), "games".into()])]);
    }

    #[test]
    fn a_table_that_could_be_misread_is_refused() {
        let refusal = |text| columns(text, ["site", "category"]).unwrap_err().to_string();
        assert!(refusal("a.org,news").contains("no column \"site\""));
        assert!(refusal("site,site,category").contains("2 columns"));
        assert!(refusal("site,category\na.org,news,games").starts_with("line 2 has more cells"));
    }
}
