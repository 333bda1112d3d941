//! Terms as people list them: one a line or between commas, each with or without a weight.

use anyhow::{Context, Result, bail, ensure};

use crate::{SEPARATORS, columns, rows};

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

pub fn read(text: &str) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    if has_heading(text, "weight") {
        for (line, [term, cell]) in columns(text, ["term|terms", "weight"])? {
            let advice = || format!("line {line} has the weight {cell:?}; write a number, \"ban\" or nothing");
            terms.push((line, term, weight(&cell).with_context(advice)?));
        }
    } else if has_heading(text, "term") {
        terms.extend(columns(text, ["term"])?.into_iter().map(|(line, [term])| (line, term, Weight::Usual)));
    } else {
        let listed = || text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let separator = SEPARATORS.into_iter().find(|&it| listed().any(|line| line.contains(char::from(it))));
        for (line, row) in rows(text, separator.unwrap_or(b',')).filter(|(_, row)| !row[0].starts_with('#')) {
            let cells: Vec<&str> = row.iter().filter(|cell| !cell.is_empty()).collect();
            match (&cells[..], cells.iter().skip(1).find_map(|cell| weight(cell))) {
                ([term, _], Some(weight)) => terms.push((line, (*term).to_owned(), weight)),
                (_, Some(_)) => bail!("line {line} has a weight among several cells; write a term and its weight"),
                (_, None) => terms.extend(cells.iter().map(|term| (line, (*term).to_owned(), Weight::Usual))),
            }
        }
    }
    ensure!(!terms.is_empty(), "it lists no terms; write one a line");
    Ok(terms.into_iter().map(|(line, text, weight)| Term { line: Some(line), text, weight }).collect())
}

fn has_heading(text: &str, heading: &str) -> bool {
    let cells = text.split(|c: char| c == '\n' || c == '\r' || u8::try_from(c).is_ok_and(|c| SEPARATORS.contains(&c)));
    cells.take(200).any(|cell| cell.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case(heading))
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
