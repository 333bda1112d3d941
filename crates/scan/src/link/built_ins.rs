//! What the language, the browser and the common helper libraries do with values.

use base64::Engine;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::calls::Call;
use super::machine::Machine;
use super::value::{Closure, ObjectId, Role, Value, argument};
use crate::knowledge::words;
use crate::shape;

/// Characters that `encodeURIComponent` leaves alone, and the mark of an unknown part.
const ENCODED: &percent_encoding::AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(shape::HOLE as u8);

impl<'a> Machine<'a> {
    /// Calls that mean the same whether or not the page brings the library that defines them.
    pub fn is_conventional(&self, call: Call<'a, '_>) -> bool {
        match call.name {
            "createElement" | "jsx" | "jsxs" | "jsxDEV" | "useState" | "useRef" | "useMemo" | "useCallback" => true,
            "define" | "requirejs" | "Promise" | "URL" | "URLSearchParams" | "getParamString" => true,
            "require" => call.arguments.len() > 1,
            "create" => call.argument(0).object().is_some_and(|id| self.heap.has_lead(self.heap.own(id, "baseURL"))),
            "$" | "jQuery" => self.element_by_id(call.argument(0)).is_some(),
            "each" | "extend" | "param" => matches!(call.owner, "$" | "jQuery" | "_" | "Ext"),
            _ => false,
        }
    }

    /// Methods of strings, arrays, functions and promises.
    pub fn method_of_value(&mut self, function: Value<'a>, call: Call<'a, '_>) -> Option<Value<'a>> {
        let first = call.argument(0);
        if call.this.texts().next().is_some() && !matches!(call.name, "then" | "subscribe") {
            return Some(self.text_method(call));
        }
        let receiver = call.this.objects().next();
        if function.is_known() && !receiver.is_some_and(|id| matches!(self.heap[id].role, Role::Require(_))) {
            return None;
        }
        Some(match (call.name, receiver.map(|id| self.heap[id].role)) {
            ("call", Some(Role::Function(_) | Role::Require(_))) => {
                self.invoke_any(call.this, first, call.arguments.get(1..).unwrap_or_default())
            }
            ("apply", Some(Role::Function(_))) => {
                let arguments = self.items(call.argument(1));
                self.invoke_any(call.this, first, &arguments)
            }
            ("bind", Some(Role::Function(closure))) => self.bound(closure, first),
            (_, Some(Role::Require(_))) => self.bundler_helper(call),
            (_, Some(Role::Query)) => self.query_method(receiver?, call),
            (_, Some(Role::Array)) => return self.array_method(receiver?, call),
            ("then" | "done" | "success" | "subscribe", _) if call.this.is_known() => {
                let handler = first.object().map(|id| self.heap.own(id, "next")).filter(|next| next.is_known());
                let result = self.invoke_any(handler.unwrap_or(first), Value::Unknown, &[call.this]);
                if call.name == "then" { result } else { call.this }
            }
            ("json" | "text" | "catch" | "finally" | "fail" | "pipe" | "toPromise" | "clone", Some(_)) => call.this,
            ("get", Some(Role::Plain)) if call.arguments.len() == 1 && first.text().is_some() => {
                self.element(call.this, first)
            }
            ("get", Some(Role::Plain))
                if call.arguments.len() == 1 && !first.is_known() && self.is_table(receiver?) =>
            {
                self.any_entry(call.this)
            }
            ("set", Some(Role::Plain)) if call.arguments.len() == 2 && first.text().is_some() => {
                self.set_element(call.this, first, call.argument(1));
                call.this
            }
            ("toString", Some(Role::Frozen)) => self.member(call.this, "href"),
            ("toString", None) if call.this.number().is_some() => call.this,
            ("concat", None) if call.arguments.iter().any(|value| value.texts().next().is_some()) => {
                self.concatenate(&[&[call.this], call.arguments].concat())
            }
            _ => return None,
        })
    }

    /// Whether all its values hold addresses, unlike those of a layer or of a client for requests.
    fn is_table(&self, id: ObjectId) -> bool {
        let properties = &self.heap[id].properties;
        properties.len() > 1 && properties.iter().take(8).all(|(_, value)| self.heap.has_lead(*value))
    }

    fn bound(&mut self, closure: Closure<'a>, this: Value<'a>) -> Value<'a> {
        let this = if closure.is_bound { closure.this } else { this };
        let id = self.heap.create(Role::Function(Closure { this, is_bound: true, ..closure }));
        if self.heap.has_lead(this) {
            self.queues[1].push_back((id, this));
        }
        Value::Object(id)
    }

    fn array_method(&mut self, array: ObjectId, call: Call<'a, '_>) -> Option<Value<'a>> {
        Some(match call.name {
            "push" | "unshift" | "add" => {
                call.arguments.iter().for_each(|item| self.heap.push(array, *item));
                Value::Unknown
            }
            "join" => {
                let separator = if call.arguments.is_empty() { self.plain(",") } else { call.argument(0) };
                let parts: Vec<_> =
                    self.items(Value::Object(array)).into_iter().flat_map(|item| [separator, item]).collect();
                self.concatenate(parts.get(1..)?)
            }
            "concat" | "flat" => {
                let parts =
                    if call.name == "flat" { self.items(call.this) } else { [&[call.this], call.arguments].concat() };
                let is_array =
                    |this: &Self, part: Value| part.objects().any(|id| matches!(this.heap[id].role, Role::Array));
                let items: Vec<_> = parts
                    .into_iter()
                    .flat_map(|part| if is_array(self, part) { self.items(part) } else { vec![part] })
                    .collect();
                self.heap.array(items)
            }
            "slice" => {
                let items = self.items(call.this);
                let range = super::texts::slice_range(call.arguments, items.len()).unwrap_or(0..items.len());
                self.heap.array(items[range].iter().copied())
            }
            "forEach" | "map" | "flatMap" | "some" | "every" => {
                self.map(call.this, call.argument(0), call.argument(1), false)
            }
            "reduce" => {
                let mut total = call.argument(1);
                self.for_each_entry(call.this, call.argument(0).object(), |this, key, value| {
                    total = this.invoke_any(call.argument(0), Value::Unknown, &[total, value, key]);
                });
                total
            }
            "filter" | "sort" | "reverse" | "values" | "json" | "catch" | "pipe" => call.this,
            "pop" if !self.heap[array].has_lead => self.heap[array].items.pop().unwrap_or_default(),
            "find" | "pop" | "shift" | "at" => self.any_entry(Value::Object(array)),
            "then" | "done" | "success" | "subscribe" => {
                self.invoke_any(call.argument(0), Value::Unknown, &[call.this])
            }
            _ => return None,
        })
    }

    fn map(&mut self, collection: Value<'a>, callback: Value<'a>, context: Value<'a>, key_first: bool) -> Value<'a> {
        let mut results = Vec::new();
        self.for_each_entry(collection, callback.object(), |this, key, value| {
            let (context, arguments) = if key_first { (value, [key, value]) } else { (context, [value, key]) };
            results.push(this.invoke_any(callback, context, &arguments));
        });
        self.heap.array(results)
    }

    /// Functions known by name.
    pub fn built_in(&mut self, call: Call<'a, '_>) -> Option<Value<'a>> {
        let (first, second) = (call.argument(0), call.argument(1));
        Some(match (call.owner, call.name) {
            (_, "define" | "require" | "requirejs") | ("require" | "requirejs", "config") => self.amd_call(call),
            (_, "URL") if call.is_new => self.resolve_address(first, call.arguments.get(1).copied()),
            (_, "URLSearchParams") => self.query(first),
            (_, "param" | "getParamString" | "urlEncode" | "getParameterString" | "objectToQuery") => {
                let (mark, query) =
                    (self.plain(if call.name == "getParamString" { "?" } else { "" }), self.query(first));
                self.concatenate(&[mark, query])
            }
            (_, "encodeURIComponent") => {
                self.map_texts(first, |text| Some(utf8_percent_encode(text, ENCODED).to_string()))
            }
            (_, "decodeURIComponent" | "decodeURI" | "unescape") => {
                self.map_texts(first, |text| Some(percent_decode_str(text).decode_utf8_lossy().into_owned()))
            }
            (_, "atob") => self.map_texts(first, |text| {
                String::from_utf8(base64::engine::general_purpose::STANDARD.decode(text).ok()?).ok()
            }),
            (_, "Promise") if call.is_new => {
                let resolver = self.heap.create(Role::Resolver);
                self.invoke_any(first, Value::Unknown, &[Value::Object(resolver)]);
                self.any_entry(Value::Object(resolver))
            }
            (_, "Array" | "Set") if call.arguments.len() == 1 && first.object().is_some() => first,
            (_, "Array" | "Set") => {
                self.heap.array(call.arguments.iter().copied().filter(|item| item.number().is_none()))
            }
            (_, "Map") if call.is_new && call.arguments.is_empty() => Value::Object(self.heap.create(Role::Plain)),
            ("", "Map") | ("Object", "fromEntries") if self.heap.has_lead(first) => self.object_of_pairs(first)?,
            (
                _,
                "encodeURI" | "escape" | "String" | "ref" | "shallowRef" | "reactive" | "unref" | "useRef"
                | "useCallback",
            )
            | ("Object", "freeze" | "seal")
            | ("Promise", "resolve" | "all")
            | ("Array", "from")
            | ("", "structuredClone" | "Request") => first,
            ("JSON" | "$" | "jQuery", "parse" | "parseJSON" | "stringify") => match first {
                Value::Unknown | Value::Foreign(_) if call.name != "stringify" => self.files.last_config(self.now.file),
                _ if call.name == "stringify" && !self.heap.has_lead(first) => Value::Unknown,
                _ => first.object().map_or(Value::Unknown, Value::Object),
            },
            (_, "useState") => self.heap.array([first]),
            (_, "useMemo" | "computed") => self.invoke_any(first, Value::Unknown, &[]),
            (_, "createElement" | "jsx" | "jsxs" | "jsxDEV" | "h" | "createVNode") => {
                if self.heap.has_lead(second) {
                    self.invoke_any(first, Value::Unknown, &[second]);
                }
                Value::Unknown
            }
            (_, "create") if self.is_conventional(call) => first,
            (_, "template" | "format" | "substitute" | "sprintf") | ("lang" | "dojo", "replace")
                if first.texts().any(|text| text.is_lead) =>
            {
                self.fill_template(first, &call.arguments[1..])
            }
            ("Cesium" | "", "Resource") if call.is_new => first.object().map_or(first, |id| self.heap.own(id, "url")),
            (_, "getElementById" | "querySelector" | "$" | "jQuery") => self.element_by_id(first)?,
            (_, "val") if call.arguments.is_empty() => self.heap.own(call.this.object()?, "value"),
            (_, "data" | "attr" | "getAttribute") if call.arguments.len() == 1 => {
                self.data_attribute(first.whole_text()?)
            }
            // A subclass takes what the library's class takes.
            (_, "extend") if matches!(call.this, Value::Foreign(class) if class.owner.is_some_and(|owner| words::library_call(owner.name, class.name).is_some())) => {
                call.this
            }
            ("Object", "create") => {
                let object = self.heap.create(Role::Plain);
                self.heap[object].prototype = first.object();
                Value::Object(object)
            }
            ("Object", "keys" | "values" | "entries") => {
                let entries = self.entries(first).into_iter().map(|(key, value)| match call.name {
                    "keys" => key,
                    "values" => value,
                    _ => self.heap.array([key, value]),
                });
                let entries: Vec<_> = entries.collect();
                self.heap.array(entries)
            }
            ("Object", "defineProperty") => self.define_property(first, second, call.argument(2)),
            (_, "each" | "forEach" | "map" | "forOwn") if self.is_function(second) => {
                self.map(first, second, call.argument(2), call.name == "each" && matches!(call.owner, "$" | "jQuery"))
            }
            (_, "hitch" | "bind" | "proxy") if call.arguments.len() == 2 => {
                let (function, this) = if call.name == "hitch" { (second, first) } else { (first, second) };
                let (closure, _) = self.closure_of(function.object()?)?;
                self.bound(closure, this)
            }
            (_, "setOptions") if call.arguments.len() == 2 => {
                let (options, defaults) = (self.heap.create(Role::Plain), self.member(first, "options"));
                [defaults, second].into_iter().for_each(|source| self.copy_properties(options, source));
                self.set_member(first, "options", Value::Object(options));
                Value::Object(options)
            }
            (_, "assign" | "extend" | "merge" | "mixin" | "apply" | "applyIf" | "declare" | "Class") => {
                let mut objects = call.arguments.iter().filter(|value| value.objects().next().is_some());
                let target = objects.next()?.objects().next()?;
                let is_class = matches!(call.name, "declare" | "Class");
                let target = if is_class {
                    objects.next_back().and_then(|last| last.object()).unwrap_or(target)
                } else {
                    target
                };
                objects.filter(|_| !is_class).for_each(|source| self.copy_properties(target, *source));
                Value::Object(target)
            }
            _ => return None,
        })
    }

    fn object_of_pairs(&mut self, pairs: Value<'a>) -> Option<Value<'a>> {
        pairs.object().filter(|id| matches!(self.heap[*id].role, Role::Array))?;
        let object = Value::Object(self.heap.create(Role::Plain));
        for pair in self.items(pairs) {
            let pair = self.items(pair);
            self.set_element(object, argument(&pair, 0), argument(&pair, 1));
        }
        Some(object)
    }

    pub fn define_property(&mut self, object: Value<'a>, key: Value<'a>, descriptor: Value<'a>) -> Value<'a> {
        if let Value::Object(descriptor) = descriptor {
            let value = match self.heap.own(descriptor, "get") {
                Value::Object(getter) => self.getter(getter),
                _ => self.heap.own(descriptor, "value"),
            };
            if let (Value::Object(id), Value::Object(owner)) = (value, object) {
                self.heap[id].owner = Some(owner);
            }
            self.set_element(object, key, value);
        }
        object
    }

    pub fn getter(&mut self, function: ObjectId) -> Value<'a> {
        if let Role::Function(closure) = &mut self.heap[function].role {
            closure.is_getter = true;
        }
        Value::Object(function)
    }

    /// An unknown function hands what it loaded to its callbacks, and a wrapper stands for the function that it wraps.
    pub fn foreign_call(&mut self, call: Call<'a, '_>, loaded: Value<'a>) -> Value<'a> {
        if loaded.is_known() {
            let options = call.arguments.iter().filter_map(|value| value.object());
            let named: Vec<_> =
                options.flat_map(|id| ["success", "load", "callback"].map(|name| self.heap.own(id, name))).collect();
            if let Some(callback) = call.arguments.iter().chain(&named).find(|value| self.is_function(**value)) {
                self.invoke_any(*callback, Value::Unknown, &[loaded, loaded]);
            }
        }
        let only = argument(call.arguments, 0);
        let is_wrapper = matches!(call.name, "memo" | "forwardRef" | "debounce" | "throttle" | "defineComponent");
        if is_wrapper { only } else { self.compiled_class(call).unwrap_or_default() }
    }
}
