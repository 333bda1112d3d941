//! What bundlers make of code, known by shape: module tables, their loader, chunk names, and code in strings.

use oxc_ast::ast::Expression;

use super::builder::Builder;
use super::tree::{List, Node, NodeId, UNKNOWN};

/// A bundler's `require` is about this small.
const MAX_REQUIRE_NODES: u32 = 90;
const MAX_ROW_ID_BYTES: usize = 5;

impl<'a> Builder<'a> {
    /// The value of `Object(f)`, `JSON.parse("…")` or `eval("…")`, which bundlers put around ordinary code.
    pub fn unwrap_call(&mut self, callee: &Expression<'a>, argument: &Expression<'a>) -> Option<NodeId> {
        if callee.is_specific_id("Object") {
            return Some(self.expression(argument));
        }
        let (source, at) = match argument {
            Expression::StringLiteral(literal) => (literal.value.as_str(), literal.span.start),
            Expression::TemplateLiteral(template) => (template.single_quasi()?.as_str(), template.span.start),
            _ => return None,
        };
        if callee.is_specific_member_access("JSON", "parse") {
            return self.inner_data(source, at);
        }
        let program = self.parse(Some(source).filter(|_| callee.is_specific_id("eval"))?)?;
        Some(self.within_string(at, |this| this.sequence(|this| this.push_body(&program.body))))
    }

    /// Data with an address that is kept in a string: an object or array, or React's rows of `id:data`.
    pub fn serialised(&mut self, text: &'a str, at: u32) -> Option<NodeId> {
        let is_row = text.bytes().take(MAX_ROW_ID_BYTES).find(|byte| !byte.is_ascii_hexdigit()) == Some(b':');
        if !(is_row || text.starts_with(['{', '['])) || !text.contains("://") {
            return None;
        }
        if !is_row {
            return self.inner_data(text, at);
        }
        // Rows that are cut off, or of another sort, are left to the search for addresses in strings.
        let whole = self.text(text, at);
        let rows = self.list(|this| {
            for (_, data) in text.lines().filter(|row| row.contains("://")).filter_map(|row| row.split_once(':')) {
                if let Some(id) = this.inner_data(data, at) {
                    this.push(id);
                }
            }
            this.push(whole);
        });
        Some(self.add(Node::Sequence(rows)))
    }

    fn inner_data(&mut self, source: &'a str, at: u32) -> Option<NodeId> {
        let data = self.parse_data(source)?;
        Some(self.within_string(at, |this| this.expression(&data)))
    }

    fn within_string(&mut self, at: u32, build: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let outer = self.host_offset;
        self.host_offset = outer.or(Some(at));
        let id = build(self);
        self.host_offset = outer;
        id
    }

    /// An object of functions under numbers or paths is a table of modules.
    pub fn object_or_modules(&mut self, entries: List) -> NodeId {
        let is_id = |key: NodeId| matches!(self.node(key), Node::Number(_)) || self.literal(key).is_some_and(is_path);
        let pairs = || self.summary.list(entries).chunks_exact(2);
        if entries.len > 0 && pairs().all(|pair| is_id(pair[0]) && self.is_module(pair[1])) {
            return self.add(Node::Modules(entries));
        }
        if entries.len > 0 && pairs().all(|pair| self.is_listed_module(pair[1])) {
            return self.add(Node::Modules(entries));
        }
        // A lazy context maps each path to a module id and then chunk ids.
        let mut chunk_ids = Vec::new();
        for pair in pairs() {
            match self.node(pair[1]) {
                Node::Array(ids) if self.literal(pair[0]).is_some_and(is_path) => {
                    chunk_ids.extend(self.summary.list(ids).iter().skip(1));
                }
                _ => break,
            }
        }
        self.summary.chunk_ids.extend::<Vec<NodeId>>(chunk_ids);
        self.add(Node::Object(entries))
    }

    /// Browserify and Parcel keep a module as its function and the ids of the names that it requires.
    fn is_listed_module(&self, id: NodeId) -> bool {
        let Node::Array(parts) = self.node(id) else { return false };
        matches!(*self.summary.list(parts), [code, ids] if self.is_module(code) && matches!(self.node(ids), Node::Object(_)))
    }

    fn is_module(&self, id: NodeId) -> bool {
        matches!(self.node(id), Node::Function(index) if self.summary.functions[index as usize].parameters.len <= 3)
    }

    pub fn notice_bundler_call(&mut self, callee: NodeId, arguments: List) {
        let name = match self.node(callee) {
            Node::Member { name, .. } | Node::Global(name) => self.summary.text(name),
            _ => "",
        };
        let table = match (name, self.summary.list(arguments)) {
            ("e", &[id]) => return self.summary.chunk_ids.push(id),
            ("push", &[chunk]) => match self.node(chunk) {
                Node::Array(parts) => match *self.summary.list(parts) {
                    [ids, table, ..] if matches!(self.node(ids), Node::Array(_)) => table,
                    _ => return,
                },
                _ => return,
            },
            (name, &[_, table, ..]) if name.starts_with("webpackJsonp") => table,
            ("", &[table]) if matches!(self.node(callee), Node::Function(_)) && self.is_big_table(table) => table,
            _ => return,
        };
        self.turn_into_modules(table);
    }

    fn is_big_table(&self, id: NodeId) -> bool {
        let (Node::Array(list) | Node::Object(list)) = self.node(id) else { return false };
        let takes_three = |id: &NodeId| match self.node(*id) {
            Node::Function(index) => self.summary.functions[index as usize].parameters.len == 3,
            _ => false,
        };
        self.summary.list(list).iter().any(takes_three)
    }

    fn turn_into_modules(&mut self, table: NodeId) {
        let entries = match self.node(table) {
            Node::Object(entries) => entries,
            Node::Array(items) => self.list(|this| {
                for (index, item) in this.summary.list(items).to_vec().into_iter().enumerate() {
                    let key = this.add(Node::Number(index as i32));
                    this.push(key);
                    this.push(item);
                }
            }),
            _ => return,
        };
        if self.summary.list(entries).chunks_exact(2).all(|pair| pair[1] == UNKNOWN || self.is_module(pair[1])) {
            self.summary.nodes[table as usize] = Node::Modules(entries);
        }
    }

    /// A small function of one id that makes `{exports: {}}` and calls an entry of a table.
    pub fn is_require(&self, index: u32) -> bool {
        let function = &self.summary.functions[index as usize];
        if function.parameters.len != 1 || !(20..MAX_REQUIRE_NODES).contains(&function.size) {
            return false;
        }
        let nodes = &self.summary.nodes[self.summary.nodes.len().saturating_sub(function.size as usize)..];
        let makes_module = |node: &Node| match *node {
            Node::Object(entries) => self.summary.list(entries).iter().any(|id| self.literal(*id) == Some("exports")),
            _ => false,
        };
        let calls_entry = |node: &Node| match *node {
            Node::Call { callee, .. } => match self.node(callee) {
                Node::Member { object, .. } => matches!(self.node(object), Node::Index { .. }),
                callee => matches!(callee, Node::Index { .. }),
            },
            _ => false,
        };
        nodes.iter().any(makes_module) && nodes.iter().any(calls_entry)
    }

    /// Notices `"js/" + id + "." + {1: "hash"}[id] + ".js"`, and takes the table's keys for chunk ids.
    pub fn notice_chunk_name(&mut self, parts: List) {
        let parts = self.summary.list(parts);
        let is_ending =
            |id: &NodeId| self.literal(*id).is_some_and(|text| text.ends_with(".js") || text.contains(".js?"));
        if !parts.iter().any(is_ending) {
            return;
        }
        let is_id = |id: NodeId| matches!(self.node(id), Node::Local { hops: 0, slot: 0, .. });
        let mut keys: Vec<NodeId> = Vec::new();
        let mut uses_id = false;
        for &part in parts {
            let lookup = if let Node::Or(first, _) = self.node(part) { first } else { part };
            uses_id |= is_id(lookup);
            if let Node::Index { object, key } = self.node(lookup)
                && let (true, Node::Object(table)) = (is_id(key), self.node(object))
            {
                uses_id = true;
                keys.extend(self.summary.list(table).iter().step_by(2));
            }
        }
        self.summary.chunk_ids.extend(keys);
        if let Some(function) = self.function() {
            function.names_chunks |= uses_id;
        }
    }
}

fn is_path(key: &str) -> bool {
    key.starts_with("./") || key.starts_with("../")
}
