//! Terms as people list them: one a line or between commas, each with or without a weight.

use anyhow::{Context, Result, bail, ensure};
use csv::StringRecord;

use crate::cells::is_code_fence;
use crate::{check_quotes, place_of, rows, sniff};

const TERM: &str = "term|terms";
const WEIGHT: &str = "weight";
const MAX_TITLES: usize = 3;

#[derive(Clone, Copy)]
pub enum Weight {
    Usual,
    Given(f64),
    Banned,
}

#[derive(Clone)]
pub struct Term {
    /// Where it stands in a list.
    pub line: Option<u64>,
    pub text: String,
    pub weight: Weight,
}

impl Term {
    /// One that comes from no list.
    pub fn typed(text: impl Into<String>, weight: Weight) -> Self {
        Self { line: None, text: text.into(), weight }
    }
}

/// Only a file has titles, or a heading over a single column. What is typed into a field is all meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    File,
    Typed,
}

pub struct TermList {
    pub terms: Vec<Term>,
    /// What was read as something else than a term.
    pub notes: Vec<String>,
}

type Row = (u64, StringRecord);

pub fn read(text: &str, source: Source) -> Result<TermList> {
    // To the sniffer every # starts a comment, which a hashtag is not.
    let lines = text.split(['\n', '\r']).filter(|line| !is_comment(line));
    let visible = lines.collect::<Vec<_>>().join("\n").replace('#', "_");
    let by_header = sniff(&visible, &[TERM, WEIGHT]);
    let is_table = by_header.header.is_some_and(|header| header.cells.len() > 1);
    let separator = if is_table { by_header.separator } else { sniff(&visible, &[]).separator };
    check_quotes(text, separator)?;
    let rows: Vec<Row> = rows(text, separator).filter(|(_, row)| !is_comment(&row[0])).collect();
    let mut list = TermList { terms: Vec::new(), notes: Vec::new() };
    match header_among(&rows, source).and_then(|at| rows.split_at(at).1.split_first()) {
        Some((header, below)) => list.take_table(header, below, header.0 > rows[0].0)?,
        None => rows.iter().try_for_each(|row| list.take_line(row))?,
    }
    ensure!(!list.terms.is_empty(), "it lists no terms; write one a line");
    Ok(list)
}

fn is_comment(line: &str) -> bool {
    let is_hashtag = |rest: &str| rest.starts_with(char::is_alphanumeric);
    let line = line.trim_start();
    // Spreadsheets may name their separator in a first line.
    line.strip_prefix('#').is_some_and(|rest| !is_hashtag(rest)) || is_code_fence(line) || line.starts_with("sep=")
}

/// "Term" and "weight" are also words that people look for, so a row is the header only if it has the form of one.
fn header_among(rows: &[Row], source: Source) -> Option<usize> {
    let filled = |row: &StringRecord| row.iter().filter(|cell| !cell.is_empty()).count();
    let at = rows.iter().position(|(_, row)| place_of(TERM, row).is_some() && !row[0].starts_with('#'))?;
    let (header, below) = (&rows[at].1, &rows[at + 1..]);
    let is_header = match source {
        Source::Typed => at == 0 && !below.is_empty() && filled(header) == 2 && place_of(WEIGHT, header).is_some(),
        Source::File if filled(header) == 1 => at == 0 || at <= MAX_TITLES && rows[at].0 > rows[at - 1].0 + 1,
        Source::File => {
            let has_only_titles_above = rows[..at].iter().all(|(_, row)| filled(row) == 1);
            let is_even = !below.is_empty() && below.iter().all(|(_, row)| row.len() == header.len());
            place_of(WEIGHT, header).is_some() || has_only_titles_above && is_even
        }
    };
    is_header.then_some(at)
}

impl TermList {
    fn push(&mut self, line: u64, text: &str, weight: Weight) {
        self.terms.push(Term { line: Some(line), text: text.into(), weight });
    }

    fn take_table(&mut self, (header_line, header): &Row, below: &[Row], has_titles: bool) -> Result<()> {
        let [term_at, weight_at] = [TERM, WEIGHT].map(|heading| place_of(heading, header));
        if weight_at.is_none() || has_titles {
            self.notes.push(format!("line {header_line} is taken for the header, so the terms start below it"));
        }
        let namesakes = |at: &usize| header.iter().filter(|cell| cell.eq_ignore_ascii_case(&header[*at])).count();
        ensure!(term_at.iter().chain(&weight_at).all(|at| namesakes(at) == 1), "it has a column twice; keep one");
        for (line, row) in below.iter().filter(|(_, row)| header.len() == 1 || row != header) {
            let fits = row.iter().skip(header.len()).all(str::is_empty);
            ensure!(fits, "line {line} has more cells than the header; put a term with a separator in quotes");
            let [term, cell] = [term_at, weight_at].map(|at| at.and_then(|at| row.get(at)).unwrap_or_default());
            let advice = || format!("line {line} has the weight {cell:?}; write a number, \"ban\" or nothing");
            self.push(*line, term, weight(cell).with_context(advice)?);
        }
        Ok(())
    }

    fn take_line(&mut self, (line, row): &Row) -> Result<()> {
        let cells: Vec<&str> = row.iter().filter(|cell| !cell.is_empty()).collect();
        match (&cells[..], cells.iter().skip(1).find_map(|cell| weight(cell))) {
            ([term, _], Some(weight)) => self.push(*line, term, weight),
            (_, Some(_)) => bail!("line {line} has a weight among several cells; write a term and its weight"),
            (_, None) => cells.iter().for_each(|term| self.push(*line, term, Weight::Usual)),
        }
        Ok(())
    }
}

fn weight(cell: &str) -> Option<Weight> {
    match cell.to_lowercase().as_str() {
        "" => Some(Weight::Usual),
        "ban" | "banned" => Some(Weight::Banned),
        cell => number(cell).map(Weight::Given),
    }
}

/// With a decimal point or comma.
pub fn number(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str) -> Vec<String> {
        from(text, Source::File)
    }

    fn from(text: &str, source: Source) -> Vec<String> {
        let shown = |Term { text, weight, .. }| match weight {
            Weight::Usual => text,
            Weight::Given(weight) => format!("{text}={weight}"),
            Weight::Banned => format!("-{text}"),
        };
        read(text, source).unwrap().terms.into_iter().map(shown).collect()
    }

    #[test]
    fn terms_come_with_or_without_weights_and_a_header() {
        assert_eq!(listed("# mine\nflood, river\ndyke"), ["flood", "river", "dyke"]);
        assert_eq!(listed("flood;1,5\ncloud;ban"), ["flood=1.5", "-cloud"]);
        assert_eq!(listed("co2,3\npm10,2"), ["co2=3", "pm10=2"]);
        assert_eq!(listed("Weight\tTerm\n−2\tdry\n\twet"), ["dry=-2", "wet"]);
    }

    #[test]
    fn headings_and_hashtags_can_be_terms() {
        for source in [Source::File, Source::Typed] {
            assert_eq!(from("loan\nmortgage\nterm\ncredit", source), ["loan", "mortgage", "term", "credit"]);
            assert_eq!(from("weight\nheight, 2\nweight, 3", source), ["weight", "height=2", "weight=3"]);
            assert_eq!(from("# tags\n#metoo, 2", source), ["#metoo=2"]);
            assert_eq!(from("loan, term, credit\ndebt", source), ["loan", "term", "credit", "debt"]);
            assert_eq!(from("term,weight\n#metoo,\nterm,2", source), ["#metoo", "term=2"]);
        }
        assert_eq!(from("term\nloan", Source::Typed), ["term", "loan"]);
        assert_eq!(from("term\nloan\nterm", Source::File), ["loan", "term"]);
        assert_eq!(from("sep=,\nMy list\n\nTerm\nloan", Source::File), ["loan"]);
    }
}
