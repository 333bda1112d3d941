//! The value of each kind of node, and the flow of control.

use super::heap::Place;
use super::machine::{Flow, Machine};
use super::value::{ObjectId, Role, Value};
use crate::knowledge::words;
use crate::summary::{Comparison, List, Node, NodeId, UNKNOWN};

/// A loop is left after this many turns that met no lead: few in a library, more where a lead is written nearby.
const IDLE_TURNS: u32 = 3;
const PATIENT_TURNS: u32 = 60;
const TURN_STEPS: usize = 40;

impl<'a> Machine<'a> {
    pub fn evaluate(&mut self, id: NodeId) -> Value<'a> {
        let code = self.now.code;
        match code.node(id) {
            Node::Unknown => Value::Unknown,
            Node::Number(number) => Value::Number(number),
            Node::Text { atom, at } => self.written(code.atom(atom), at),
            Node::Pattern(atom) => self.plain(code.text(atom)).text().map_or(Value::Unknown, Value::Pattern),
            Node::This => {
                self.is_shaky = true;
                self.now.this
            }
            Node::Super => self.parent_prototype(),
            Node::Local { hops, slot, .. } => {
                self.is_shaky |= hops > 0;
                let value = self.heap.slots[self.slot(hops, slot) as usize];
                self.touched(value)
            }
            Node::Global(name) => {
                self.is_shaky = true;
                let value = self.global(code.text(name));
                self.touched(value)
            }
            Node::Member { object, name } => {
                let is_data = !self.elements.is_empty() && self.written_name(object) == "dataset";
                let object = self.evaluate(object);
                if is_data { self.data_attribute(code.text(name)) } else { self.member(object, code.text(name)) }
            }
            Node::Index { object, key } => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.element(object, key)
            }
            Node::Sum(parts) => {
                let parts = self.evaluate_all(parts);
                self.sum(&parts)
            }
            Node::Difference(left, right) => match (self.evaluate(left), self.evaluate(right)) {
                (Value::Number(left), Value::Number(right)) => Value::Number(left.wrapping_sub(right)),
                _ => Value::Unknown,
            },
            Node::Array(items) => {
                let items = self.evaluate_all(items);
                self.heap.array(items)
            }
            Node::Object(entries) => self.object_literal(entries),
            Node::Spread(inner) => self.evaluate(inner),
            Node::Function(index) => Value::Object(self.closure(index)),
            Node::Class { constructor, parent, methods, statics } => self.class(constructor, parent, methods, statics),
            Node::Call { callee, arguments, at, new } => self.call(callee, arguments, at, new),
            Node::Assign { target, value } => {
                let value = self.evaluate(value);
                self.assign(target, value);
                value
            }
            Node::If { test, then, otherwise } => match self.decide(test).1 {
                Some(holds) => self.evaluate(if holds { then } else { otherwise }),
                None => self.either(then, otherwise),
            },
            Node::Or(left, right) => match self.decide(left) {
                (value, Some(true)) => value,
                (_, Some(false)) => self.evaluate(right),
                (Value::Foreign(name), None) if name.owner.is_some_and(|owner| owner.name == "Object") => {
                    Value::Foreign(name)
                }
                (value @ Value::Object(_), None) if self.is_empty_literal(right) => value,
                (value, None) => {
                    let other = self.perhaps(|this| this.evaluate(right));
                    self.heap.join(value, other)
                }
            },
            Node::And(left, right) => match self.decide(left).1 {
                Some(true) => self.evaluate(right),
                Some(false) => Value::Bool(false),
                None => match self.perhaps(|this| this.evaluate(right)) {
                    Value::Bool(true) => Value::Unknown,
                    value => value,
                },
            },
            Node::Not(operand) => truth(self.evaluate(operand)).map_or(Value::Unknown, |holds| Value::Bool(!holds)),
            Node::Compare(comparison, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                compare(comparison, left, right).map_or(Value::Unknown, Value::Bool)
            }
            Node::Sequence(list) => self.sequence(list),
            Node::Effects(list) => {
                self.sequence(list);
                Value::Unknown
            }
            Node::Return(value) => {
                let value = self.evaluate(value);
                self.now.result = match (self.now.result, value) {
                    (Value::Unknown, value) if !matches!(value, Value::Bool(_)) => value,
                    (earlier, value) => self.heap.join(earlier, value),
                };
                self.leave(Flow::Returned)
            }
            Node::Break => self.leave(Flow::Broken),
            Node::Loop { test, update, body } => self.repeat(test, update, body),
            Node::ForEach { target, over, body, keys } => {
                let over = self.evaluate(over);
                self.for_each_entry(over, None, |this, key, value| {
                    this.assign(target, if keys { key } else { value });
                    this.evaluate(body);
                });
                Value::Unknown
            }
            Node::Switch { on, cases } => self.switch(on, cases),
            Node::Import(specifier) => {
                let specifier = self.evaluate(specifier);
                self.import(specifier)
            }
            Node::Exports => Value::Object(self.exports_of(self.now.file as usize)),
            Node::ImportMeta => self.import_meta(),
            Node::Modules(entries) => self.register_modules(entries),
            Node::Require => Value::Object(self.bundle_require(self.now.file)),
        }
    }

    fn touched(&mut self, value: Value<'a>) -> Value<'a> {
        self.touches += u32::from(self.heap.has_lead(value));
        value
    }

    fn leave(&mut self, flow: Flow) -> Value<'a> {
        self.now.flow = flow;
        Value::Unknown
    }

    fn is_empty_literal(&self, id: NodeId) -> bool {
        match self.now.code.node(id) {
            Node::Assign { value, .. } => self.is_empty_literal(value),
            Node::Object(list) | Node::Array(list) => list.len == 0,
            _ => false,
        }
    }

    pub fn slot(&self, hops: u16, slot: u32) -> u32 {
        let frame = (0..hops).fold(self.now.frame, |frame, _| self.frames[frame as usize].parent);
        self.frames[frame as usize].first_slot + slot
    }

    /// Evaluates arguments or items, with spreads laid out.
    pub fn evaluate_all(&mut self, list: List) -> Vec<Value<'a>> {
        let code = self.now.code;
        let mut values = Vec::with_capacity(list.len as usize);
        for &id in code.list(list) {
            let value = self.evaluate(id);
            match code.node(id) {
                Node::Spread(_) => values.extend(self.items(value)),
                _ => values.push(value),
            }
        }
        values
    }

    fn sequence(&mut self, list: List) -> Value<'a> {
        let mut last = Value::Unknown;
        for &id in self.now.code.list(list) {
            last = self.evaluate(id);
            if self.now.flow != Flow::On {
                break;
            }
        }
        last
    }

    /// A condition's value, and whether it holds where that can be relied on.
    fn decide(&mut self, test: NodeId) -> (Value<'a>, Option<bool>) {
        let was_shaky = std::mem::take(&mut self.is_shaky);
        let value = self.evaluate(test);
        let holds = truth(value).filter(|_| self.now.decides && !self.is_shaky);
        self.is_shaky |= was_shaky;
        (value, holds)
    }

    fn branch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Flow) {
        let outer = self.heap.begin_branch();
        let value = run(self);
        self.heap.end_branch(outer);
        (value, std::mem::replace(&mut self.now.flow, Flow::On))
    }

    /// Runs code that may or may not run: what it writes is added to what was there.
    pub fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.heap.outcome_count();
        let (value, _) = self.branch(run);
        self.heap.merge(start, None);
        value
    }

    fn either(&mut self, then: NodeId, otherwise: NodeId) -> Value<'a> {
        if otherwise == UNKNOWN {
            let value = self.perhaps(|this| this.evaluate(then));
            return self.heap.join(value, Value::Unknown);
        }
        let start = self.heap.outcome_count();
        let (first, first_flow) = self.branch(|this| this.evaluate(then));
        let middle = self.heap.outcome_count();
        let (second, second_flow) = self.branch(|this| this.evaluate(otherwise));
        self.heap.merge(start, Some(middle));
        if first_flow == second_flow {
            self.now.flow = first_flow;
        }
        self.heap.join(first, second)
    }

    fn switch(&mut self, on: NodeId, cases: List) -> Value<'a> {
        let (value, is_reliable) = self.decide(on);
        let cases = self.now.code.list(cases).chunks_exact(2);
        if let Some(chosen) = is_reliable.and_then(|_| self.chosen_case(value, cases.clone())) {
            for case in cases.skip(chosen) {
                self.evaluate(case[1]);
                if self.now.flow != Flow::On {
                    break;
                }
            }
            if self.now.flow == Flow::Broken {
                self.now.flow = Flow::On;
            }
            return Value::Unknown;
        }
        let start = self.heap.outcome_count();
        for case in cases {
            self.branch(|this| this.evaluate(case[1]));
        }
        self.heap.merge(start, None);
        Value::Unknown
    }

    fn chosen_case(&mut self, value: Value<'a>, cases: std::slice::ChunksExact<NodeId>) -> Option<usize> {
        let mut default = cases.len();
        for (index, case) in cases.enumerate() {
            if case[0] == UNKNOWN {
                default = index;
            } else if compare(Comparison::Equal, value, self.evaluate(case[0]))? {
                return Some(index);
            }
        }
        Some(default)
    }

    /// A counted loop really counts for as long as it meets leads. Any other runs once, its counter unknown.
    fn repeat(&mut self, test: NodeId, update: NodeId, body: NodeId) -> Value<'a> {
        if !matches!(self.evaluate(test), Value::Bool(true)) {
            self.forget_counter(update);
            self.perhaps(|this| this.evaluate(body));
            self.evaluate(update);
            return Value::Unknown;
        }
        let mut idle_turns = 0;
        loop {
            let touches = self.touches;
            self.perhaps(|this| this.evaluate(body));
            self.evaluate(update);
            idle_turns = if self.touches == touches { idle_turns + 1 } else { 0 };
            if idle_turns >= self.patience(None)
                || !self.spend(turn_steps(test, body))
                || !matches!(self.evaluate(test), Value::Bool(true))
            {
                return Value::Unknown;
            }
        }
    }

    fn patience(&self, callback: Option<ObjectId>) -> u32 {
        let is_own_code = self.now.code.source.len() < super::SMALL_FILE_BYTES && self.depth <= 2;
        let is_near_lead = self.holds_lead_in_code(callback) || self.holds_lead_in_code(self.now.callee);
        if is_own_code || is_near_lead { PATIENT_TURNS } else { IDLE_TURNS }
    }

    fn forget_counter(&mut self, update: NodeId) {
        if let Node::Assign { target, .. } = self.now.code.node(update) {
            self.assign(target, Value::Unknown);
        }
    }

    /// Calls `visit` with each key and value of a collection, or once with unknowns.
    pub fn for_each_entry(
        &mut self,
        collection: Value<'a>,
        callback: Option<ObjectId>,
        mut visit: impl FnMut(&mut Self, Value<'a>, Value<'a>),
    ) {
        let (entries, patience) = (self.entries(collection), self.patience(callback));
        if entries.is_empty() {
            return self.perhaps(|this| visit(this, Value::Unknown, Value::Unknown));
        }
        let mut idle_turns = 0;
        for (key, value) in entries {
            if idle_turns < patience || self.heap.has_lead(value) {
                let (touches, slots) = (self.touches, self.heap.slots.len());
                self.perhaps(|this| visit(this, key, value));
                idle_turns = if self.touches == touches { idle_turns + 1 } else { 0 };
                if !self.spend(TURN_STEPS + self.heap.slots.len() - slots) {
                    return;
                }
            }
        }
    }

    fn object_literal(&mut self, entries: List) -> Value<'a> {
        let code = self.now.code;
        let object = self.heap.create(Role::Plain);
        self.heap[object].properties.reserve_exact(entries.len as usize / 2);
        for entry in code.list(entries).chunks_exact(2) {
            match (code.node(entry[0]), code.node(entry[1])) {
                (_, Node::Spread(source)) => {
                    let source = self.evaluate(source);
                    self.copy_properties(object, source);
                }
                (Node::Text { atom, .. }, _) if !code.atom(atom).is_lead => {
                    let value = self.evaluate(entry[1]);
                    if code.is_config
                        && let Some(text) = value.text().filter(|text| text.is_lead)
                        && words::names_mention(code.text(atom))
                    {
                        self.mentions.insert(text.origin);
                    }
                    self.set(object, code.text(atom), value);
                }
                _ => {
                    let (key, value) = (self.evaluate(entry[0]), self.evaluate(entry[1]));
                    self.set_element(Value::Object(object), key, value);
                }
            }
        }
        if !code.is_config {
            self.assemble_component(object);
        }
        Value::Object(object)
    }

    pub fn assign(&mut self, target: NodeId, value: Value<'a>) {
        let code = self.now.code;
        match code.node(target) {
            Node::Local { hops, slot, name } => {
                self.notice_name(code.atom(name), value);
                self.heap.write(Place::Slot(self.slot(hops, slot)), value);
            }
            Node::Global(name) => {
                self.notice_name(code.atom(name), value);
                self.set(super::machine::GLOBAL, code.text(name), value);
            }
            Node::Member { object, name } => {
                let object = self.evaluate(object);
                self.set_member(object, code.text(name), value);
            }
            Node::Index { object, key } => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.set_element(object, key, value);
            }
            Node::Or(target, default) => {
                let value = if value.is_known() { value } else { self.evaluate(default) };
                self.assign(target, value);
            }
            Node::Spread(target) => self.assign(target, value),
            Node::Array(targets) => {
                let items = self.items(value);
                self.assign_all(targets, &items);
            }
            Node::Object(entries) => {
                for entry in code.list(entries).chunks_exact(2) {
                    let key = self.evaluate(entry[0]);
                    let part = if entry[0] == UNKNOWN { value } else { self.element(value, key) };
                    self.assign(entry[1], part);
                }
            }
            _ => {}
        }
    }

    pub fn assign_all(&mut self, targets: List, values: &[Value<'a>]) {
        let code = self.now.code;
        for (index, &target) in code.list(targets).iter().enumerate() {
            let value = match code.node(target) {
                Node::Spread(_) => self.heap.array(values.iter().skip(index).copied()),
                _ => values.get(index).copied().unwrap_or_default(),
            };
            self.assign(target, value);
        }
    }
}

/// Nodes are numbered as they are written, so the distance from the test to the body is the loop's size.
fn turn_steps(test: NodeId, body: NodeId) -> usize {
    TURN_STEPS + body.saturating_sub(test) as usize
}

fn truth(value: Value) -> Option<bool> {
    match value {
        Value::Bool(holds) => Some(holds),
        Value::Text(text) => text.whole().map(|text| !text.is_empty()),
        Value::Number(number) => Some(number != 0),
        _ => None,
    }
}

fn compare(comparison: Comparison, left: Value, right: Value) -> Option<bool> {
    let order = match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.cmp(&right),
        (Value::Text(left), Value::Text(right)) => left.whole()?.cmp(right.whole()?),
        _ => return None,
    };
    Some(match comparison {
        Comparison::Equal => order.is_eq(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
    })
}
