//! The refusals of the libraries that read requests, in words for whoever sent the request.

/// What the libraries expect, and what that means.
const EXPECTED: [(&str, &str); 12] = [
    ("u8", "a whole number from 0 to 255"),
    ("u16", "a whole number from 0 to 65,535"),
    ("u32", "a whole number from 0 to 4,294,967,295"),
    ("u64", "a whole number from 0 on"),
    ("usize", "a whole number from 0 on"),
    ("i64", "a whole number"),
    ("f32", "a number"),
    ("f64", "a number"),
    ("a boolean", "true or false"),
    ("a sequence", "a list"),
    ("a map", "an object"),
    ("an array of length 4", "four numbers"),
];
const SORTS_OF_VALUE: [&str; 4] = ["integer ", "floating point ", "string ", "boolean "];

/// Leaves a message that it does not know as it is.
pub(crate) fn plain(message: &str) -> String {
    if message.starts_with("Expected request with `Content-Type") {
        return "the request has the wrong Content-Type; send JSON as application/json".into();
    }
    if let Some(rest) = message.strip_prefix("Invalid URL: ") {
        let choices = rest.split_once(", expected one of ").map(|(_, choices)| choices.replace('`', ""));
        let (value, advice) = match choices {
            Some(choices) => (String::new(), format!("use one of {choices}")),
            None => (quoted_in(rest), "check its spelling".into()),
        };
        return format!("the address names nothing that can exist{value}; {advice}");
    }
    match message.strip_prefix("Failed to ").and_then(|rest| rest.split_once(": ")) {
        Some((what, reason)) if what.starts_with("parse") && !reason.contains(": trailing characters") => {
            format!("the request is no valid JSON: {reason}")
        }
        Some((_, reason)) => of_field(reason),
        None => message.into(),
    }
}

fn quoted_in(message: &str) -> String {
    message.rsplit('`').nth(3).map(|value| format!(" ({value:.80})")).unwrap_or_default()
}

/// For a reason such as ``years[0]: invalid value: integer `70000`, expected u16 at line 1 column 9``.
pub(crate) fn of_field(reason: &str) -> String {
    let reason = reason.rsplit_once(" at line ").map_or(reason, |(reason, _)| reason);
    let is_pathless =
        ["invalid ", "missing field", "unknown field", "duplicate field"].iter().any(|it| reason.starts_with(it));
    let (path, fault) = reason.split_once(": ").filter(|_| !is_pathless).unwrap_or(("", reason));
    let field = match path.split('[').next().unwrap_or_default() {
        "" | "." => "the request".into(),
        name => format!("the field \"{name}\""),
    };
    if let Some(name) = fault.strip_prefix("missing field ") {
        return format!("the field {} is missing; add it", name.replace('`', "\""));
    }
    let (given, expected) = fault.rsplit_once(", expected ").unwrap_or((fault, ""));
    let expected = match EXPECTED.iter().find(|(own, _)| *own == expected) {
        Some((_, meaning)) => (*meaning).into(),
        None if expected.starts_with("struct ") => "an object".into(),
        None => expected.replace('`', ""),
    };
    if given.starts_with("unknown field") {
        return format!("the request has an {}; leave it out, or use {expected}", given.replace('`', "\""));
    }
    let value =
        ["invalid value: ", "invalid type: ", "unknown variant "].iter().find_map(|start| given.strip_prefix(start));
    match value {
        Some(value) => {
            let value =
                SORTS_OF_VALUE.iter().find_map(|sort| value.strip_prefix(sort)).unwrap_or(value).trim_matches('`');
            let value =
                [("sequence", "a list"), ("map", "an object")].iter().find(|it| it.0 == value).map_or(value, |it| it.1);
            format!("{field} cannot be {value:.80}; give {expected}")
        }
        None if given.starts_with("invalid length") => format!("{field} has too few values; give {expected}"),
        None if given.contains("trailing characters") => format!("{field} has too many values; leave some out"),
        None if given.contains("digit") || given.contains("integer") || given.starts_with("number too") => {
            format!("{field} takes a whole number that is neither negative nor huge")
        }
        None if given.contains("float") => format!("{field} takes a number"),
        None if given.contains("`true` or `false`") => format!("{field} takes true or false"),
        None => format!("{field} cannot be used: {fault}"),
    }
}
