//! Tells JSON from a table or a list, where a file may be either.

use anyhow::{Result, bail};

use crate::cells::is_code_fence;

/// JSON below a comment or a code fence is refused, since it would otherwise be misread as a list.
pub fn is_json(text: &str) -> Result<bool> {
    let mut rest = text.trim_start();
    let mut first_remark = None;
    while rest.starts_with('#') || rest.starts_with("//") || is_code_fence(rest) {
        let (remark, below) = rest.split_once(['\n', '\r']).unwrap_or((rest, ""));
        first_remark.get_or_insert(remark);
        rest = below.trim_start();
    }
    // An IPv6 address starts with a bracket too.
    let is_list = rest.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with(['{', '[', ']', '"']));
    match (is_list || rest.starts_with('{'), first_remark) {
        (true, Some(remark)) => bail!("JSON can have no comment or code fence; remove the line \"{remark:.40}\""),
        (is_json, _) => Ok(is_json),
    }
}
