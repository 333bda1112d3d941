//! What can be saved of a file that does not parse.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::builder::Builder;
use super::tree::Node;
use crate::shape;

const MAX_REPAIRED_BYTES: usize = 512 * 1024;

/// Holes that a server's template was meant to fill.
static TEMPLATE_TAG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?s)<\?.*?\?>|<%.*?%>|\{%.*?%\}|\{\{[^{}\n]*\}\}").ok());

impl<'a> Builder<'a> {
    /// Parses the script with its template tags blanked out, keeping every offset.
    pub fn repaired(&mut self, source: &'a str) -> bool {
        let Some(tag) = TEMPLATE_TAG.as_ref().filter(|_| source.len() <= MAX_REPAIRED_BYTES) else { return false };
        let blanked = tag.replace_all(source, |found: &regex_lite::Captures| {
            let is_value =
                ["<?=", "<%=", "{{"].iter().any(|open| found[0].starts_with(open)) || found[0].contains("echo");
            format!("{:1$}", if is_value { "$_" } else { "" }, found[0].len().min(usize::from(u16::MAX)))
        });
        blanked != source && self.script(self.allocator.alloc_str(&blanked))
    }

    /// Lists the absolute addresses in quotes.
    pub fn plain(&mut self, source: &'a str) {
        self.main(|this| {
            let addresses = this.list(|this| {
                for (at, address) in shape::addresses_in(source) {
                    if at > 0 && b"\"'`".contains(&source.as_bytes()[at - 1]) {
                        let address = this.allocator.alloc_str(&address.replace("\\/", "/"));
                        let id = this.text(address, at as u32);
                        this.push(id);
                    }
                }
            });
            this.add(Node::Effects(addresses))
        });
    }
}
