//! What frameworks and compilers do with objects behind the code's back.

use super::heap::{GLOBAL, MAX_CHOICES};
use super::machine::Machine;
use super::stack::{Call, Manner};
use super::value::{ObjectId, Role, Value};
use crate::knowledge::words;
use crate::shape::{self, HOLE};
use crate::summary::Node;

/// Of an element's attributes, so many are searched.
const MAX_ATTRIBUTES: usize = 16;
const MAX_PLACEHOLDERS: usize = 16;

impl<'a> Machine<'a> {
    /// Vue gives all of a component's functions one `this`, which holds its data, props, methods and computed values.
    pub fn assemble_component(&mut self, component: ObjectId) {
        let data = self.heap.own(component, "data");
        let props = self.heap.own(component, "props");
        let has_defaults = self.heap.has_lead(props) && self.is_function(self.heap.own(component, "mounted"));
        if !self.is_function(data) && !has_defaults && self.heap.own(component, "methods").object().is_none() {
            return;
        }
        let [methods, computed, watch] = ["methods", "computed", "watch"].map(|part| self.heap.own(component, part));
        let instance = methods.object().unwrap_or_else(|| self.heap.create(Role::Plain));
        for part in [Value::Object(component), computed, watch].iter().flat_map(Value::objects) {
            self.heap[part].prototype = Some(instance);
        }
        for (name, function) in self.entries(computed) {
            let getter = function.object().map_or(Value::Unknown, |function| self.getter(function));
            self.set_element(Value::Object(instance), name, getter);
        }
        for (name, declaration) in self.entries(props) {
            if let Some(default) =
                declaration.object().map(|id| self.heap.own(id, "default")).filter(|it| it.text().is_some())
            {
                self.set_element(Value::Object(instance), name, default);
            }
        }
        let state = if self.is_function(data) { self.invoke_any(data, Value::Object(instance), &[]) } else { data };
        self.copy_properties(instance, state);
    }

    /// Babel's `_createClass(Class, [{key, value}])`, where the helper itself is out of sight.
    pub fn compiled_class(&mut self, call: Call<'a, '_>) -> Option<Value<'a>> {
        let class = call.argument(0).object().filter(|id| self.closure_of(*id).is_some())?;
        let first = self.heap[call.argument(1).object()?].items.first()?.object()?;
        self.heap.own(first, "key").text()?;
        let prototype = Value::Object(self.prototype_of(class));
        for member in self.items(call.argument(1)).into_iter().filter_map(Value::object) {
            self.define_property(prototype, self.heap.own(member, "key"), Value::Object(member));
        }
        Some(Value::Object(class))
    }

    pub fn remember_method(&mut self, name: &'a str, function: Value<'a>) {
        let builds_path = function.object().and_then(|id| self.closure_of(id)).is_some_and(|(_, code)| code.has_path);
        if builds_path
            && (words::is_distinctive(name) || words::kind_in_name(name).is_some())
            && !words::COMMON_NAMES.has(name)
        {
            self.names.path_methods.add(name, function);
        }
    }

    /// The method of this name that builds addresses, for a call on an object that was injected.
    pub fn method_by_name(&self, name: &str) -> Option<Value<'a>> {
        let namesakes = self.names.path_methods.get(name)?;
        Some(self.heap.any_of(namesakes.iter().copied()))
    }

    /// What stands for `this` in a method whose receiver is unknown: the object that it was written in.
    ///
    /// If that is a prototype, the constructor runs first and leaves its fields there.
    pub fn home_of(&mut self, method: ObjectId) -> Option<Value<'a>> {
        let home = self.heap[method].owner.filter(|id| *id != GLOBAL && !matches!(self.heap[*id].role, Role::Array))?;
        let class = self.heap[home].owner.filter(|class| self.heap.own(*class, "prototype").object() == Some(home));
        if let Some(class) = class.filter(|class| self.has_never_run(*class)) {
            self.perhaps(|machine| machine.enter(class, Value::Object(home), &[], Manner::default()));
        }
        Some(Value::Object(home))
    }

    /// The first argument of a request, with the `baseURL` of the client that makes it.
    pub fn with_client_base(&mut self, client: Value<'a>, path: Value<'a>) -> Option<Value<'a>> {
        let base = self.heap.own(client.object()?, "baseURL");
        base.texts().next()?;
        path.texts().all(|path| !shape::is_absolute(path.text)).then_some(())?;
        let slash = self.plain("/");
        let trimmed = self.map_texts(base, |base| Some(base.trim_end_matches('/').to_owned()));
        self.leads.pieces.suffixes.extend(path.texts().map(|path| path.text));
        let path = self.map_texts(path, |path| Some(path.trim_start_matches('/').to_owned()));
        Some(self.concatenate(&[trimmed, slash, path]))
    }

    /// AngularJS hands a constant to each function that names it, as a parameter or in a list before it.
    pub fn inject(&mut self, call: Call<'a, '_>) {
        if let ("constant" | "value", [name, value]) = (call.name, call.arguments)
            && let Some(name) = name.whole_text().filter(|_| self.heap.has_lead(*value))
        {
            self.names.injectables.insert(name, *value);
        }
        if self.names.injectables.is_empty() || !words::INJECTING_CALLS.has(call.name) {
            return;
        }
        let Some(&last) = call.arguments.last() else { return };
        let mut listed = self.items(last);
        let function = listed.pop().unwrap_or(last);
        let Some((closure, code)) = function.object().and_then(|id| self.closure_of(id)) else { return };
        let file = self.program.code(closure.file);
        let name_at = |(index, parameter): (usize, &u32)| match file.node(*parameter) {
            Node::Local { name, .. } if listed.is_empty() => Some(file.text(name)),
            _ => listed.get(index)?.whole_text(),
        };
        let names = file.list(code.parameters).iter().enumerate().map(name_at);
        let arguments: Vec<_> = names
            .map(|name| name.and_then(|name| self.names.injectables.get(name)).copied().unwrap_or_default())
            .collect();
        if arguments.iter().any(|value| value.is_known()) {
            self.invoke_any(function, Value::Unknown, &arguments);
        }
    }

    /// `template("…/{name}", {name: "x"})` of Leaflet, OpenLayers 2 and Dojo, and `format` with `{0}` or `%s`.
    pub fn fill_template(&mut self, template: Value<'a>, arguments: &[Value<'a>]) -> Value<'a> {
        let table = arguments.first().and_then(|first| first.object());
        let named = table.into_iter().flat_map(|id| self.heap[id].properties.iter().take(MAX_PLACEHOLDERS));
        let named = named.filter_map(|(name, value)| Some((name.to_string(), self.heap.key_name(*value)?)));
        let listed = table.map_or(arguments, |id| &self.heap[id].items).iter().take(MAX_PLACEHOLDERS);
        let listed: Vec<_> = listed.map(|value| self.heap.key_name(*value)).collect();
        let numbered = listed.iter().enumerate().filter_map(|(index, value)| Some((index.to_string(), (*value)?)));
        let values: Vec<_> = named.chain(numbered).collect();
        let hole = HOLE.to_string();
        self.map_texts(template, |text| {
            let by_name = |text: String, (name, value): &(String, &str)| shape::fill_placeholder(&text, name, value);
            let in_turn = |text: String, value: &Option<&str>| text.replacen("%s", value.unwrap_or(&hole), 1);
            Some(listed.iter().fold(values.iter().fold(text.to_owned(), by_name), in_turn))
        })
    }

    /// An element that the page reader has kept for its address, by `id` or `#id`.
    pub fn element_by_id(&self, selector: Value<'a>) -> Option<Value<'a>> {
        let id = selector.whole_text()?.trim_start_matches('#');
        let has_id = |element: &&ObjectId| self.heap.own(**element, "id").whole_text() == Some(id);
        self.names.elements.iter().take(MAX_CHOICES).find(has_id).map(|element| Value::Object(*element))
    }

    /// The value of `data-some-name`, asked for as that or as `someName`, on whichever element has it.
    pub fn data_attribute(&self, name: &str) -> Value<'a> {
        let letters = |name: &'_ str| name.replace('-', "").to_ascii_lowercase();
        let wanted = letters(name.trim_start_matches("data-"));
        let elements = self.names.elements.iter().take(MAX_CHOICES);
        let attributes = elements.flat_map(|element| self.heap[*element].properties.iter().take(MAX_ATTRIBUTES));
        self.heap.any_of(attributes.filter(|(name, _)| letters(name) == wanted).map(|(_, value)| *value))
    }
}
