//! Rule I: the places where an address is used as a service, known by the name of a call or by the shape of options.

use ogc::Kind;

use super::calls::Call;
use super::machine::{GLOBAL, Machine};
use super::value::{ObjectId, Role, Text, Value};
use crate::knowledge::{Words, words};
use crate::shape::{self, Address, HOLE, Shape};
use crate::summary::Atom;

/// Objects with more properties than this are namespaces or components, whose members say nothing of each other.
const MAX_OPTIONS: usize = 70;

const MIN_ENDINGS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It is shown to people, or used as something other than a service.
    Against,
    /// People are sent to it, so it may be a page about a service.
    Linked,
    /// It is requested or kept as a source's address, but nothing says of what.
    Used,
    /// A name suggests a kind.
    Named,
    /// The options beside it are those of a kind.
    Shaped,
    /// A library call takes it.
    Called,
}

/// What one place in the code says about an address.
pub struct Claim<'a> {
    pub address: &'a Text<'a>,
    pub strength: Strength,
    pub kind: Option<Kind>,
    pub rule: String,
    /// The objects that may hold its layers and parameters.
    pub options: Vec<ObjectId>,
}

type Verdict = (Strength, Option<Kind>, String);

impl<'a> Machine<'a> {
    fn claim(&mut self, value: Value<'a>, (strength, kind, rule): Verdict, options: &[ObjectId]) {
        let listed = value.objects().flat_map(|id| &self.heap[id].items).flat_map(|item| item.texts());
        let is_address = |text: &&Text| text.is_lead || strength == Strength::Called && text.text.contains('/');
        for address in value.texts().chain(listed).filter(is_address).collect::<Vec<_>>() {
            if self.spend(20) || strength == Strength::Called && self.claims.len() < 100_000 {
                self.claims.push(Claim { address, strength, kind, rule: rule.clone(), options: options.to_vec() });
            }
        }
    }

    pub fn notice_name(&mut self, name: &'a Atom, value: Value<'a>) {
        if let Value::Object(id) = value
            && self.heap[id].label.len() < 3
        {
            self.heap[id].label = &name.text;
        }
        if name.names_kind {
            self.notice_stray_member(&name.text, value);
        }
    }

    /// A value kept under a name, with no object around it to judge by.
    pub fn notice_stray_member(&mut self, name: &str, value: Value<'a>) {
        if value.texts().any(|text| text.is_lead) && !words::names_mention(name) {
            let kind = words::kind_in_name(name);
            let strength = if kind.is_some() { Strength::Named } else { Strength::Used };
            self.claim(value, (strength, kind, format!("name {name}")), &[]);
        }
    }

    /// `wmsLayer.url = …` states a kind by the name of its object.
    pub fn notice_new_address(&mut self, owner: &str, value: Value<'a>) {
        if let Some(kind) = words::kind_in_name(owner) {
            self.claim(value, (Strength::Named, Some(kind), format!("name {owner}")), &[]);
        }
    }

    /// Says whether the call is a library's that takes a service's address.
    pub fn notice_call(&mut self, call: Call<'a, '_>, has_lead: bool) -> bool {
        let is_element = matches!(call.name, "createElement" | "jsx" | "jsxs" | "jsxDEV" | "h" | "createVNode");
        let component = self.now.code.list(call.written).first().filter(|_| is_element);
        let name = component.map_or(call.name, |id| call.argument(0).whole_text().unwrap_or(self.written_name(*id)));
        if !has_lead && (call.arguments.is_empty() || !name.bytes().any(|byte| matches!(byte, b'w' | b'W'))) {
            return false;
        }
        if words::SEARCH_CALLS.has(if name == "call" { call.owner } else { name }) {
            self.suffixes.extend(call.arguments.iter().flat_map(Value::texts).map(|piece| piece.text));
            return false;
        }
        // A library's own classes call it on themselves, for sources of any sort.
        if has_lead && words::ADDRESS_SETTERS.has(name) && !call.this.is_same(self.now.this) {
            self.later_addresses.push(call.argument(0));
        }
        let library = words::library_call(call.owner, name);
        self.layer_kind = self.layer_kind.or(library.filter(|kind| matches!(kind, Kind::Wms | Kind::Wmts)));
        let options: Vec<_> =
            call.arguments.iter().flat_map(Value::objects).filter(|id| *id != GLOBAL).take(8).collect();
        let rule = || format!("call {}{}{name}", call.owner, if call.owner.is_empty() { "" } else { "." });
        let named = || {
            let is_kind = |word: &&str| word.parse::<Kind>().is_ok() && call.arguments.len() <= 6;
            let worded = call.arguments.iter().filter_map(|value| value.whole_text()).filter(is_kind);
            [name, call.owner].into_iter().chain(worded).find_map(words::kind_in_name)
        };
        let verdict = match library {
            Some(kind) => (Strength::Called, Some(kind), rule()),
            None if !has_lead => return false,
            None => match (options.iter().find_map(|id| self.judge_options(*id)), named()) {
                (Some(verdict), _)
                    if verdict.0 > Strength::Used && call.arguments.len() <= 6 && !self.has_own_address(&options) =>
                {
                    verdict
                }
                (_, Some(kind)) => (Strength::Named, Some(kind), rule()),
                _ if words::TILE_CALLS.has(name) => (Strength::Against, None, String::new()),
                _ if (call.owner, name) == ("window", "open") => (Strength::Linked, None, rule()),
                _ if words::REQUEST_CALLS.has(name) => (Strength::Used, None, rule()),
                _ => return false,
            },
        };
        let before = self.claims.len();
        let addressed =
            options.iter().flat_map(|id| ["url", "urls", "data", "baseUrl"].map(|name| self.heap.own(*id, name)));
        for value in call.arguments.iter().copied().chain(addressed).collect::<Vec<_>>() {
            self.claim(value, verdict.clone(), &options);
        }
        if library.is_some() {
            let is_settled =
                self.claims[before..].iter().any(|claim| Address::read(claim.address.text, &self.job.base).is_some());
            self.has_open_path |= self.claims[before..].iter().any(|claim| shape::has_open_path(claim.address.text));
            *self.uses.entry(self.here(call.at)).or_default() |= is_settled;
        }
        library.is_some()
    }

    fn has_own_address(&self, options: &[ObjectId]) -> bool {
        options.iter().any(|id| self.heap.has_lead(self.heap.own(*id, "url")))
    }

    /// The properties of an object, and of the objects in it that hold a request's parameters.
    pub fn options_of(&self, id: ObjectId) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let properties = move |id: ObjectId| self.heap[id].properties.iter().copied().take(MAX_OPTIONS);
        let inner =
            properties(id).filter(|(name, value)| value.object().is_some() && words::PARAMETER_OPTIONS.has(name));
        properties(id).chain(inner.filter_map(|(_, value)| value.object()).flat_map(properties))
    }

    /// The kind that an object's options state or imply.
    fn judge_options(&self, id: ObjectId) -> Option<Verdict> {
        if self.heap[id].properties.len() > MAX_OPTIONS || id == GLOBAL {
            return None;
        }
        let shaped = |kind, rule| Some((Strength::Shaped, Some(kind), rule));
        let options: Vec<_> = self.options_of(id).collect();
        let types = || {
            let stated = options.iter().filter(|(name, _)| words::names_type(name));
            stated.filter_map(|(name, value)| {
                Some((*name, value.text().filter(|text| !text.is_lead && text.text.len() < 50)?.text))
            })
        };
        if let Some((name, value, kind)) =
            types().find_map(|(name, value)| Some((name, value, words::kind_in_type(value)?)))
        {
            return shaped(kind, format!("option {name}: {value}"));
        }
        let mut bodies = options.iter().filter(|(name, _)| matches!(*name, "body" | "data"));
        if let Some((name, kind)) =
            bodies.find_map(|(name, body)| Some((name, words::kind_of_request(body.text()?.text)?)))
        {
            return shaped(kind, format!("option {name}"));
        }
        let has = |names: &Words| options.iter().map(|(name, _)| *name).find(|name| names.has(name));
        if let Some((name, kind)) = words::TELLING_OPTIONS.iter().find_map(|(names, kind)| Some((has(names)?, *kind))) {
            return shaped(kind, format!("option {name}"));
        }
        // The sublayers of an ArcGIS service have numbers instead.
        let sublayer = self.heap.own(id, "sublayers").object().and_then(|list| self.heap[list].items.first()?.object());
        if sublayer.is_some_and(|id| self.heap.own(id, "name").is_known() && !self.heap.own(id, "id").is_known()) {
            return shaped(Kind::Wms, "option sublayers".into());
        }
        let is_other = types().any(|(_, value)| words::OTHER_TYPES.has(value));
        let layers = options.iter().find(|(name, value)| {
            let is_names = value.object().is_none_or(|list| self.is_list_of_names(list));
            name.eq_ignore_ascii_case("layers") && is_names && !self.heap.has_lead(*value)
        });
        match layers {
            Some(("LAYERS", _)) => shaped(Kind::Wms, "option LAYERS".into()),
            Some((name, value)) if !is_other && (value.text().is_some() || has(&words::IMAGE_OPTIONS).is_some()) => {
                shaped(Kind::Wms, format!("option {name}"))
            }
            _ => is_other.then(|| (Strength::Against, None, String::new())),
        }
    }

    fn is_list_of_names(&self, id: ObjectId) -> bool {
        self.heap[id].items.first().is_some_and(|first| first.text().is_some())
    }

    /// The kind that an object's place states: its name, or the objects and lists that it lies in.
    fn judge_place(&self, id: ObjectId) -> Option<Verdict> {
        let chain = std::iter::successors(Some(id), |id| self.heap[*id].owner.filter(|owner| *owner != GLOBAL));
        let mut is_source = true;
        for (step, id) in chain.take(4).enumerate() {
            let object = &self.heap[id];
            if let Some(verdict) = self.judge_options(id).filter(|_| step > 0 && is_source) {
                return Some(verdict);
            }
            if let Some(kind) = words::kind_in_name(object.label) {
                return Some((Strength::Named, Some(kind), format!("name {}", object.label)));
            }
            is_source &= object.label.is_empty()
                || words::names_address(object.label)
                || words::WRAPPING_OPTIONS.has(object.label);
        }
        None
    }

    fn is_in_mention(&self, id: ObjectId) -> bool {
        let chain = std::iter::successors(Some(id), |id| self.heap[*id].owner);
        chain.take(2).any(|id| words::names_mention(self.heap[id].label) && !self.heap[id].label.contains("onfig"))
    }

    /// Judges every object that holds an address, whether or not it was seen to reach a map.
    pub fn notice_objects(&mut self) {
        for id in GLOBAL + 1..self.heap.objects.len() as ObjectId {
            self.budgets[self.payer] = i64::MAX;
            if self.heap[id].has_lead {
                self.notice_properties(id);
                self.notice_items(id);
            }
            self.notice_source_reference(id);
        }
        self.notice_later_addresses();
    }

    /// Layers are not followed through a library's calls. So a new address that says nothing by itself, being neither
    /// a file nor a pattern of tiles, is taken for one of the kind that the page makes.
    fn notice_later_addresses(&mut self) {
        let addresses = std::mem::take(&mut self.later_addresses);
        let has_layers = |id: usize| self.heap.own(id as ObjectId, "LAYERS").text().is_some();
        let by_shape = || (!addresses.is_empty() && (0..self.heap.objects.len()).any(has_layers)).then_some(Kind::Wms);
        let Some(kind) = self.layer_kind.or_else(by_shape) else { return };
        let (before, base) = (self.claims.len(), &self.job.base);
        for address in addresses {
            self.claim(address, (Strength::Named, Some(kind), "call setUrl".into()), &[]);
        }
        let mut claims = self.claims.split_off(before);
        let is_silent = |text: &str| Address::read(text, base).is_some_and(|address| address.shape == Shape::Silent);
        claims.retain(|claim| !claim.address.text.contains(['{', HOLE]) && is_silent(claim.address.text));
        self.claims.append(&mut claims);
    }

    fn holds_address(&self, value: Value<'a>) -> bool {
        let is_lead = |value: &Value| value.texts().any(|text| text.is_lead);
        is_lead(&value) || value.object().is_some_and(|id| self.heap[id].items.first().is_some_and(is_lead))
    }

    fn notice_properties(&mut self, id: ObjectId) {
        let addresses: Vec<_> =
            self.heap[id].properties.iter().copied().filter(|(_, value)| self.holds_address(*value)).collect();
        if addresses.is_empty() {
            return;
        }
        self.notice_table_of_endings(&addresses);
        let own = self.judge_options(id);
        let is_route = self.heap[id].properties.iter().any(|(name, _)| words::ROUTE_OPTIONS.has(name));
        let is_mention = own.is_none() && (is_route || self.is_in_mention(id));
        let verdict = own.or_else(|| self.judge_place(id));
        let has_plain_name = addresses.iter().any(|(name, _)| name.eq_ignore_ascii_case("url"));
        for (name, value) in addresses {
            let is_address = words::names_address(name) && (!has_plain_name || name.eq_ignore_ascii_case("url"));
            let verdict = match (words::kind_in_name(name), &verdict) {
                _ if is_mention || words::names_mention(name) => (Strength::Against, None, String::new()),
                (Some(kind), _) => (Strength::Named, Some(kind), format!("name {name}")),
                (None, Some(verdict)) if is_address || verdict.0 == Strength::Named && !has_plain_name => {
                    verdict.clone()
                }
                _ if words::LINK_OPTIONS.has(name) => (Strength::Linked, None, format!("option {name}")),
                _ if is_address => (Strength::Used, None, format!("option {name}")),
                _ => continue,
            };
            self.claim(value, verdict, &[id]);
        }
    }

    /// Where paths of a table were put after a base, those that nothing uses are endings too.
    fn notice_table_of_endings(&mut self, table: &[(&str, Value<'a>)]) {
        let paths = table.iter().filter_map(|(_, value)| value.whole_text()).filter(|text| !shape::is_absolute(text));
        let (endings, others): (Vec<_>, Vec<_>) = paths.partition(|path| self.suffixes.contains(path));
        if endings.len() >= MIN_ENDINGS {
            self.suffixes.extend(others);
        }
    }

    /// A list of arguments kept as data: an address, and options after it.
    fn notice_items(&mut self, id: ObjectId) {
        let items = &self.heap[id].items;
        if items.len() > 16 || !matches!(self.heap[id].role, Role::Array) {
            return;
        }
        let options: Vec<_> = items.iter().filter_map(|item| item.object()).collect();
        let worded = items.iter().filter_map(|item| item.whole_text()).find_map(|word| {
            let telling = words::TELLING_OPTIONS.iter().find(|(names, _)| names.has(word)).map(|(_, kind)| *kind);
            Some((Strength::Named, Some(word.parse().ok().or(telling)?), format!("option {word}")))
        });
        if let Some(verdict) = options.iter().find_map(|id| self.judge_options(*id)).or(worded) {
            self.claim(Value::Object(id), verdict, &options);
        }
    }

    /// `{type: "WMS", source: "local"}` speaks of the entry `local` in a table of sources.
    fn notice_source_reference(&mut self, id: ObjectId) {
        let Some(name) = self.heap.own(id, "source").whole_text() else { return };
        let owners = std::iter::successors(self.heap[id].owner, |id| self.heap[*id].owner).take(6);
        let tables = owners.flat_map(|owner| ["source", "sources"].map(|table| self.heap.own(owner, table)));
        let source = tables.filter_map(Value::object).find_map(|table| self.heap.own(table, name).object());
        if let Some((source, verdict)) = source.and_then(|source| Some((source, self.judge_options(id)?))) {
            self.claim(self.heap.own(source, "url"), verdict, &[id, source]);
        }
    }
}
