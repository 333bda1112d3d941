//! A CSV file read as data: a list of objects, one for each row that holds an address.

use super::builder::Builder;
use super::tree::Node;
use super::yaml::line_starts;
use crate::shape;

/// More than any list of layers has, and each row repeats the headings.
const MAX_COLUMNS: usize = 70;

impl<'a> Builder<'a> {
    pub fn table(&mut self, source: &'a str) -> bool {
        let line_starts = line_starts(source);
        let mut rows = tables::rows(source, tables::sniff(source, &[]).separator);
        let (_, header) = rows.next().unwrap_or_default();
        let headings: Vec<&'a str> = header.iter().take(MAX_COLUMNS).map(|it| self.allocator.alloc_str(it)).collect();
        let objects = self.list(|this| {
            for (line, cells) in rows.filter(|(_, cells)| cells.iter().any(shape::is_lead)) {
                let at = line_starts.get((line as usize).saturating_sub(1)).copied().unwrap_or_default();
                let entries = this.list(|this| {
                    for (heading, cell) in headings.iter().zip(&cells) {
                        let key = this.key(heading);
                        this.push(key);
                        let value = this.text(this.allocator.alloc_str(cell), at.max(1) as u32);
                        this.push(value);
                    }
                });
                let object = this.add(Node::Object(entries));
                this.push(object);
            }
        });
        let root = self.add(Node::Array(objects));
        self.data(root);
        true
    }
}
