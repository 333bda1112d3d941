//! Texts with their categories, in JSON lines or in a table.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use crate::{columns, is_json};

/// The names that a text's column or field may have.
pub const TEXT: &str = "text|content";
const CATEGORY: &str = "category|label|class";
/// Analysing a text takes some thirty times its size in memory.
const MAX_TEXT_BYTES: usize = 8 << 20;

/// Each text with its category; one that has several comes once for each.
pub fn examples(content: &str) -> Result<Vec<[String; 2]>> {
    let rows = if is_json(content)? { rows_in_json(content)? } else { columns(content, [TEXT, CATEGORY])? };
    let checked = |(line, [text, category]): (u64, [String; 2])| {
        let advice = "name one, or write \"none\" if the text belongs to none";
        ensure!(!category.trim().is_empty(), "line {line} has an empty category; {advice}");
        let is_garbled = category.contains(char::REPLACEMENT_CHARACTER);
        ensure!(!is_garbled, "line {line} has the garbled category {category:?}; save the file as UTF-8");
        check_size(&text).with_context(|| format!("line {line}"))?;
        Ok([text, category])
    };
    rows.into_iter().map(checked).collect()
}

pub fn check_size(text: &str) -> Result<()> {
    ensure!(text.len() <= MAX_TEXT_BYTES, "it is over the limit of 8 MiB for one text; shorten or split it");
    Ok(())
}

fn rows_in_json(content: &str) -> Result<Vec<(u64, [String; 2])>> {
    let mut rows = Vec::new();
    for (line, object) in objects(content)? {
        let text = words(line, field(&object, TEXT), "text")?;
        let categories = match field(&object, CATEGORY) {
            Some(Value::Array(several)) if !several.is_empty() => several.iter().map(Some).collect(),
            one => vec![one],
        };
        for category in categories {
            rows.push((line, [text.clone(), words(line, category, "category")?]));
        }
    }
    Ok(rows)
}

/// The objects of JSON lines or of a JSON list, each with the line at which it or its list starts.
pub fn objects(content: &str) -> Result<Vec<(u64, Map<String, Value>)>> {
    let mut values = serde_json::Deserializer::from_str(content).into_iter::<Value>();
    let mut objects = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    loop {
        let rest = content.get(values.byte_offset()..).unwrap_or_default();
        let start = content.len() - rest.trim_start().len();
        line += content.get(counted..start).unwrap_or_default().matches('\n').count() as u64;
        counted = start;
        let Some(value) = values.next() else { return Ok(objects) };
        let listed = match value.context("it is not JSON; write one object a line")? {
            Value::Array(list) => list,
            one => vec![one],
        };
        for value in listed {
            let Value::Object(object) = value else { bail!("line {line} holds no JSON object; write one a line") };
            objects.push((line, object));
        }
    }
}

/// `"text|content"` takes either name, in any letter case.
pub fn field<'a>(object: &'a Map<String, Value>, names: &str) -> Option<&'a Value> {
    names.split('|').find_map(|name| object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))).map(|it| it.1)
}

pub fn words(line: u64, value: Option<&Value>, name: &str) -> Result<String> {
    match value {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        Some(Value::Null) => Ok(String::new()),
        Some(_) => bail!("the \"{name}\" of line {line} is no text; write it in quotes"),
        None => bail!("line {line} has no field \"{name}\"; add it"),
    }
}
