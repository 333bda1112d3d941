//! Constraints in CQL text: comparisons, `LIKE`, `IS NULL` and `BBOX`, joined by `AND`, `OR` and `NOT`.

use std::sync::LazyLock;

use ogc::Relation;
use regex::Regex;

use crate::condition::{COMPARISONS, Condition, MAX_PARTS, Property, Wildcards, too_many_parts};

/// A quoted text, a comparison sign, a name or number, or any other character.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'(?:[^']|'')*'|"[^"]*"|[<>=]+|[\w:.+/-]+|\S"#).expect("the expression is fixed"));

struct Parser<'a> {
    /// The next one last.
    tokens: Vec<&'a str>,
    parts_read: usize,
}

pub fn read(text: &str) -> Result<Condition, String> {
    let mut parser = Parser { tokens: TOKEN.find_iter(text).map(|token| token.as_str()).collect(), parts_read: 0 };
    parser.tokens.reverse();
    let condition = parser.alternatives()?;
    if parser.tokens.is_empty() { Ok(condition) } else { Err(parser.expected("AND or OR")) }
}

impl Parser<'_> {
    fn alternatives(&mut self) -> Result<Condition, String> {
        let mut branches = vec![vec![self.part()?]];
        loop {
            if self.take("OR") {
                branches.push(Vec::new());
            } else if !self.take("AND") {
                return Ok(Condition::Any(branches.into_iter().map(Condition::All).collect()));
            }
            let last = branches.len() - 1;
            branches[last].push(self.part()?);
        }
    }

    fn part(&mut self) -> Result<Condition, String> {
        self.parts_read += 1;
        if self.parts_read > MAX_PARTS {
            return Err(too_many_parts());
        }
        if self.take("NOT") {
            return Ok(Condition::Not(self.part()?.into()));
        }
        if self.take("(") {
            let inner = self.alternatives()?;
            return self.require(")").map(|()| inner);
        }
        if self.take("BBOX") {
            return self.bbox();
        }
        let property = Property::named(&self.value()?)?;
        if let Some((.., orders)) = COMPARISONS.iter().find(|(_, sign, _)| self.take(sign)) {
            return Condition::compare(property, orders, &self.value()?);
        }
        let is_null_test = self.take("IS");
        let is_negated = self.take("NOT");
        let test = match is_null_test {
            true => self.require("NULL").map(|()| Condition::IsNull(property))?,
            false if self.take("LIKE") || self.take("ILIKE") => {
                Condition::like(property, &self.value()?, &Wildcards::SQL)?
            }
            false => return Err(self.expected("a comparison or LIKE")),
        };
        Ok(if is_negated { Condition::Not(test.into()) } else { test })
    }

    /// `BBOX(property, west, south, east, north)`, or with a reference system after the corners.
    fn bbox(&mut self) -> Result<Condition, String> {
        self.require("(")?;
        self.value()?;
        let mut corners = [0.0; 4];
        for number in &mut corners {
            self.require(",")?;
            *number = self.value()?.parse().unwrap_or(f64::NAN);
        }
        let system = if self.take(",") { self.value()? } else { "CRS:84".into() };
        self.require(")")?;
        Condition::area(&corners, Some(&system), Relation::Intersects)
    }

    fn value(&mut self) -> Result<String, String> {
        let token = self.tokens.pop().ok_or_else(|| self.expected("a name or value"))?;
        let quoted = |quote: char| token.strip_prefix(quote)?.strip_suffix(quote);
        Ok(quoted('\'').or_else(|| quoted('"')).unwrap_or(token).replace("''", "'"))
    }

    fn take(&mut self, word: &str) -> bool {
        self.tokens.pop_if(|token| token.eq_ignore_ascii_case(word)).is_some()
    }

    fn require(&mut self, word: &str) -> Result<(), String> {
        if self.take(word) { Ok(()) } else { Err(self.expected(word)) }
    }

    fn expected(&self, what: &str) -> String {
        let found = self.tokens.last().map_or("its end".into(), |token| format!("\"{token}\""));
        format!("the CQL text needs {what} at {found}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_sequence_of_tokens_gives_a_condition_or_a_reason() {
        let pieces =
            ["(", ")", "NOT", "AND", "OR", "title", "LIKE", "'%a''b'", "'", "BBOX", ",", "1", "=", "IS", "NULL", "é"];
        let mut random = fastrand::Rng::with_seed(3);
        let mut understood = 0;
        for _ in 0..5000 {
            let words: Vec<&str> = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            match read(&words.join(" ")) {
                Ok(_) => understood += 1,
                Err(reason) => assert!(!reason.is_empty()),
            }
        }
        assert!(understood > 0);
        assert_eq!(read(&"(".repeat(100_000)).err(), Some(too_many_parts()));
    }
}
