//! The three module systems of the web: ES modules, AMD, and the tables of bundlers with their lazy chunks.

use url::Url;

use super::heap::GLOBAL;
use super::machine::Machine;
use super::stack::{Activation, Call, Manner};
use super::value::{ObjectId, Role, Value};
use crate::job::Need;
use crate::knowledge::lists;
use crate::knowledge::loaders::{DOJO_CONFIGS, FOREIGN_PACKAGES};
use crate::loader::{import_address, places};
use crate::shape::{self, Base};
use crate::summary::{List, Node};

/// Modules within modules, which bounds the interpreter's own stack.
const MAX_MODULE_DEPTH: u32 = 150;
const MAX_AMD_CONFIGS: usize = 100;

/// Many ids name no file, so more are tried than a page may load.
const MAX_CHUNKS: usize = 2000;

/// Enough to put one file's name together.
const CHUNK_STEPS: i64 = 1000;

impl<'a> Machine<'a> {
    pub fn import(&mut self, specifier: Value<'a>) -> Value<'a> {
        let mut module = Value::Unknown;
        for specifier in specifier.texts().filter_map(|text| text.whole()) {
            self.leads.pieces.suffixes.insert(specifier);
            let mapped = self.mapped_import(specifier);
            let value =
                self.load(mapped.or_else(|| import_address(self.program, self.now.file, specifier)), Need::Loaded);
            module = if value.is_known() { self.heap.join(module, value) } else { self.foreign_module(specifier) };
        }
        module
    }

    /// Where the page's import map sends a package's name.
    fn mapped_import(&mut self, specifier: &str) -> Option<Url> {
        let imports = self.field("imports")?.object()?;
        self.heap[imports].properties.iter().find_map(|(name, target)| {
            let rest = specifier.strip_prefix(name).filter(|rest| rest.is_empty() || name.ends_with('/'))?;
            self.program.page.resolve(&format!("{}{rest}", target.whole_text()?))
        })
    }

    /// `ol/source/WMTS.js` is known as `source.WMTS`.
    fn foreign_module(&mut self, specifier: &'a str) -> Value<'a> {
        specifier.trim_end_matches(".js").split('/').fold(Value::Unknown, |owner, name| match owner {
            Value::Foreign(owner) => self.foreign(Some(owner), name),
            _ => self.foreign(None, name),
        })
    }

    pub fn import_meta(&mut self) -> Value<'a> {
        self.object_with_file_address("url")
    }

    pub fn register_modules(&mut self, entries: List) -> Value<'a> {
        let Activation { code, file, frame, .. } = self.now;
        for entry in code.list(entries).chunks_exact(2) {
            let id = match code.node(entry[0]) {
                Node::Text { atom, .. } => Some(code.text(atom)),
                Node::Number(number) => self.heap.key_name(Value::Number(number)),
                _ => None,
            };
            let function = if let Node::Array(parts) = code.node(entry[1]) { code.list(parts)[0] } else { entry[1] };
            let Node::Function(index) = code.node(function) else { continue };
            if self.agenda.meet(file, index)
                && let Some(id) = id
            {
                let module = self.heap.create(Role::Module(file, entry[1], frame));
                self.linkage.bundles.by_id.entry(id).or_default().push((file, module));
                self.linkage.bundles.waiting.push(module);
            }
        }
        Value::Unknown
    }

    pub fn bundle_require(&mut self, file: u32) -> ObjectId {
        *self.linkage.bundles.requires.entry(file).or_insert_with(|| self.heap.create(Role::Require(file)))
    }

    pub fn require_module(&mut self, file: u32, id: Value<'a>) -> Value<'a> {
        let Some(id) = self.heap.key_name(id) else { return Value::Unknown };
        let candidates = self.linkage.bundles.by_id.get(id).map_or(&[][..], Vec::as_slice);
        match candidates.iter().find(|(home, _)| *home == file).or(candidates.last()) {
            Some(&(_, module)) => self.run_module(module),
            None => self.foreign_module(id),
        }
    }

    fn run_module(&mut self, module: ObjectId) -> Value<'a> {
        if let (Role::Module(file, node, frame), true) =
            (self.heap[module].role, self.linkage.bundles.depth < MAX_MODULE_DEPTH)
        {
            self.heap[module].role = Role::Plain;
            let exports = Value::Object(self.heap.create(Role::Plain));
            self.heap[module].properties.push(("exports", exports));
            let code = self.program.code(file);
            let home = self.now.moved_to(code, file, frame);
            let caller = std::mem::replace(&mut self.now, home);
            let depth = std::mem::take(&mut self.stack.depth);
            self.linkage.bundles.depth += 1;
            let (function, arguments) = match code.node(node) {
                Node::Array(parts) => {
                    let [function, ids] = [0, 1].map(|part| self.evaluate(code.list(parts)[part]));
                    ids.objects().for_each(|ids| self.heap[ids].role = Role::Require(file));
                    (function, [ids, Value::Object(module), exports])
                }
                _ => (self.evaluate(node), [Value::Object(module), exports, Value::Object(self.bundle_require(file))]),
            };
            if let Value::Object(function) = function {
                self.enter(function, exports, &arguments, Manner::default());
            }
            self.linkage.bundles.depth -= 1;
            self.now = caller;
            self.stack.depth = depth;
        }
        self.heap.own(module, "exports")
    }

    pub fn run_waiting_modules(&mut self) {
        for module in std::mem::take(&mut self.linkage.bundles.waiting) {
            if let Role::Module(file, ..) = self.heap[module].role {
                self.budget.work_on(file);
                self.run_module(module);
            }
        }
    }

    /// webpack's `require.d`, which defines exports, and `require.n`, which wraps a default export.
    pub fn bundler_helper(&mut self, call: Call<'a, '_>) -> Value<'a> {
        let first = call.argument(0);
        let second = call.argument(1);
        match call.name {
            "d" => {
                let getters =
                    if second.text().is_some() { vec![(second, call.argument(2))] } else { self.entries(second) };
                for (name, getter) in getters {
                    let getter = getter.object().map_or(Value::Unknown, |getter| self.getter(getter));
                    self.set_element(first, name, getter);
                }
                Value::Unknown
            }
            "n" => {
                let wrapper = self.heap.create(Role::Constant);
                self.heap.set(wrapper, "a", first);
                Value::Object(wrapper)
            }
            _ => Value::Unknown,
        }
    }

    /// Calls each function that names chunks' files with every chunk id seen so far.
    pub fn load_chunks(&mut self) {
        for namer in self.linkage.bundles.chunk_namers.clone() {
            let Some((closure, _)) = self.closure_of(namer) else { continue };
            for file in 0..self.program.files.len() as u32 {
                let code = self.program.code(file);
                let has_run = self.linkage.files.state(file).value.is_some();
                for &node in code.chunk_ids.iter().filter(|_| has_run) {
                    let id = match code.node(node) {
                        Node::Number(number) => Value::Number(number),
                        Node::Text { atom, .. } => {
                            code.text(atom).parse().map_or_else(|_| self.plain(code.text(atom)), Value::Number)
                        }
                        _ => continue,
                    };
                    if self.linkage.bundles.requires.contains_key(&closure.file)
                        && self.linkage.bundles.named_chunks.len() < MAX_CHUNKS
                        && self
                            .heap
                            .key_name(id)
                            .is_some_and(|name| self.linkage.bundles.named_chunks.insert((namer, name)))
                    {
                        self.budget.work_on(closure.file);
                        self.load_chunk(namer, closure.file, id);
                    }
                }
            }
        }
    }

    fn load_chunk(&mut self, namer: ObjectId, file: u32, id: Value<'a>) {
        let first_lead = self.leads.all.len();
        self.budget.grant(CHUNK_STEPS);
        self.now.names_chunks = true;
        let result = self.enter(namer, Value::Unknown, &[id], Manner { decides: true, is_primed: false });
        self.now.names_chunks = false;
        let made: Vec<_> = self.leads.all[first_lead..].iter().copied().chain(result.texts()).collect();
        let require = self.bundle_require(file);
        let public_path = self.heap.own(require, "p").whole_text().filter(|path| !path.is_empty());
        for name in made.into_iter().filter(|name| shape::loaded_extension(name.text) == Some("js")) {
            self.leads.pieces.suffixes.insert(name.text);
            let prefix = public_path.filter(|path| !name.text.starts_with(path));
            let by_runtime = prefix.map(|path| places(self.program, &format!("{path}{}", name.text), file));
            self.load(
                by_runtime
                    .into_iter()
                    .flatten()
                    .take(1)
                    .chain(places(self.program, name.text, file))
                    .collect::<Vec<_>>(),
                Need::Guessed,
            );
        }
    }

    /// `define`, `require` and `require.config`.
    pub fn amd_call(&mut self, call: Call<'a, '_>) -> Value<'a> {
        let role = |this: &Self, value: &Value| value.object().map(|id| this.heap[id].role);
        let find = |this: &Self, wanted: fn(Role) -> bool| {
            call.arguments.iter().copied().find(|value| role(this, value).is_some_and(wanted))
        };
        let options = find(self, |role| matches!(role, Role::Plain));
        let names = find(self, |role| matches!(role, Role::Array));
        let factory = find(self, |role| matches!(role, Role::Function(_)));
        if call.name != "define" {
            let is_new = |id: &ObjectId| !self.linkage.amd.configs.contains(id);
            let config = options.and_then(Value::object).filter(is_new);
            self.linkage.amd.configs.extend(config.filter(|_| self.linkage.amd.configs.len() < MAX_AMD_CONFIGS));
            if let (Some(name), None) = (call.argument(0).whole_text(), names) {
                if self.linkage.amd.askers.contains(&self.now.file) && call.owner.is_empty() {
                    return self.amd_module(name);
                }
                return self.linkage.amd.named.get(name).copied().unwrap_or_else(|| self.foreign_module(name));
            }
        }
        if call.name == "define" && names.is_none() && factory.is_some() && !self.linkage.amd.configs.is_empty() {
            self.linkage.amd.askers.insert(self.now.file);
        }
        let exports = Value::Object(self.exports_of(self.now.file));
        let mut dependencies = Vec::new();
        for name in self.items(names.unwrap_or_default()) {
            let names: Vec<_> = name.texts().filter_map(|text| text.whole()).collect();
            let modules: Vec<_> =
                names.into_iter().map(|name| if name == "exports" { exports } else { self.amd_module(name) }).collect();
            dependencies.push(self.heap.any_of(modules));
        }
        let made = factory
            .map_or(options.unwrap_or_default(), |factory| self.invoke_any(factory, Value::Unknown, &dependencies));
        match call.argument(0).whole_text() {
            _ if call.name != "define" || !made.is_known() => {}
            Some(name) => drop(self.linkage.amd.named.insert(name, made)),
            None => self.linkage.files.state(self.now.file).value = Some(made),
        }
        Value::Unknown
    }

    pub fn amd_module(&mut self, id: &'a str) -> Value<'a> {
        let (is_resource, name) = id.split_once('!').map_or((false, id), |(_, resource)| (true, resource));
        self.leads.pieces.suffixes.insert(id);
        if let Some(module) = self.linkage.amd.named.get(name) {
            return *module;
        }
        let is_foreign = lists(FOREIGN_PACKAGES, name.split('/').next().unwrap_or_default());
        let has_extension = shape::loaded_extension(name).is_some();
        let module = if is_foreign || name.is_empty() || is_resource && !has_extension {
            Value::Unknown
        } else {
            // A name that ends so is no module's id but an address, to which neither `baseUrl` nor `paths` applies.
            let by_page = (!is_resource && name.ends_with(".js")).then(|| self.program.page.resolve(name)).flatten();
            let by_id = self.amd_address(name, if has_extension { "" } else { ".js" });
            self.load(by_page.into_iter().chain(by_id), Need::Loaded)
        };
        if module.is_known() { module } else { self.foreign_module(name) }
    }

    fn amd_address(&mut self, name: &str, extension: &str) -> Option<Url> {
        if name.starts_with('.') {
            return self.program.beside(self.now.file, &format!("{name}{extension}"));
        }
        let globals: Vec<_> = DOJO_CONFIGS.iter().chain(&["require"]).map(|name| self.heap.own(GLOBAL, name)).collect();
        let mut configs: Vec<_> = globals.iter().flat_map(Value::objects).collect();
        configs.extend(&self.linkage.amd.configs);
        let mut base = None;
        let mut path = name.to_owned();
        for config in configs {
            if let Some(url) = self.heap.own(config, "baseUrl").whole_text() {
                base = Some(self.program.page.resolve(&format!("{}/", url.trim_end_matches('/')))?);
            }
            let paths =
                self.entries(self.heap.own(config, "paths")).into_iter().map(|(name, place)| (name, place, None));
            let packages = self.items(self.heap.own(config, "packages")).into_iter().filter_map(Value::object);
            let packages = packages.map(|package| {
                let [name, place, main] = ["name", "location", "main"].map(|option| self.heap.own(package, option));
                (name, place, Some(main.whole_text().unwrap_or("main")))
            });
            for (prefix, place, main) in paths.chain(packages) {
                let rest = prefix.whole_text().and_then(|prefix| name.strip_prefix(prefix));
                let rest = rest.filter(|rest| rest.is_empty() || rest.starts_with('/'));
                if let (Some(rest), Some(place)) = (rest, place.texts().next()) {
                    let place =
                        place.text.strip_prefix(shape::HOLE).map_or(place.text, |known| known.trim_start_matches('/'));
                    let rest = main.filter(|_| rest.is_empty()).map_or(rest.to_owned(), |main| format!("/{main}"));
                    path = format!("{}{rest}", place.trim_end_matches('/'));
                }
            }
        }
        let file = format!("{path}{extension}");
        base.map_or_else(|| self.program.page.resolve(&file), |base| base.resolve(&file))
            .filter(|_| !path.contains(shape::HOLE))
    }
}
