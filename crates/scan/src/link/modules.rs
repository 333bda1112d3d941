//! The three module systems of the web: ES modules, AMD, and the tables of bundlers with their lazy chunks.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::calls::Call;
use super::machine::{Activation, GLOBAL, Machine};
use super::value::{ObjectId, Role, Value};
use crate::child::Reach;
use crate::knowledge::lists;
use crate::shape;
use crate::summary::{List, Node};

/// AMD packages that come with the ArcGIS API, and the loader's own modules.
const FOREIGN_PACKAGES: &str = "esri dojo dijit dojox dgrid dstore require exports module domReady";
const MAX_MODULE_DEPTH: u32 = 150;
const MAX_AMD_CONFIGS: usize = 100;
const MAX_CHUNKS: usize = 2000;
const CHUNK_STEPS: i64 = 1000;

#[derive(Default)]
pub struct Modules<'a> {
    /// The bundled modules of each id, with their files.
    by_id: HashMap<&'a str, Vec<(u32, ObjectId)>>,
    waiting: Vec<ObjectId>,
    requires: HashMap<u32, ObjectId>,
    depth: u32,
    pub chunk_namers: Vec<ObjectId>,
    named_chunks: HashSet<(ObjectId, &'a str)>,
    pub amd_configs: Vec<ObjectId>,
    /// Files whose module lists no dependencies, but asks for each where it needs it.
    amd_askers: HashSet<u32>,
    amd_named: HashMap<&'a str, Value<'a>>,
}

impl Modules<'_> {
    pub fn has_id(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.amd_named.contains_key(name)
    }

    /// Whether a file holds a bundler's `require`.
    pub fn is_runtime(&self, file: u32) -> bool {
        self.requires.contains_key(&file)
    }
}

/// Where an import leads, unless it names a package.
pub fn import_address(specifier: &str, importer: &Url) -> Option<Url> {
    let is_path = specifier.starts_with(['.', '/']) || shape::is_absolute(specifier);
    let is_asset = [".css", ".svg", ".png", ".wasm"].iter().any(|ending| specifier.ends_with(ending));
    importer.join(specifier).ok().filter(|_| is_path && !is_asset)
}

impl<'a> Machine<'a> {
    pub fn import(&mut self, specifier: Value<'a>) -> Value<'a> {
        let mut module = Value::Unknown;
        for specifier in specifier.texts().filter_map(|text| text.whole()) {
            self.suffixes.insert(specifier);
            let mapped = self.mapped_import(specifier);
            let value = self.load(mapped.or_else(|| import_address(specifier, self.file_address())));
            module = if value.is_known() { self.heap.join(module, value) } else { self.foreign_module(specifier) };
        }
        module
    }

    /// Where the page's import map sends a package's name.
    fn mapped_import(&mut self, specifier: &str) -> Option<Url> {
        let imports = self.field("imports")?.object()?;
        self.heap[imports].properties.iter().find_map(|(name, target)| {
            let rest = specifier.strip_prefix(name).filter(|rest| rest.is_empty() || name.ends_with('/'))?;
            self.job.base.join(&format!("{}{rest}", target.whole_text()?)).ok()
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
                Node::Number(number) => self.key_name(Value::Number(number)),
                _ => None,
            };
            let function = if let Node::Array(parts) = code.node(entry[1]) { code.list(parts)[0] } else { entry[1] };
            let Node::Function(index) = code.node(function) else { continue };
            if let (Some(id), false) =
                (id, std::mem::replace(&mut self.functions[file as usize][index as usize].is_queued, true))
            {
                let module = self.heap.create(Role::Module(file, entry[1], frame));
                self.modules.by_id.entry(id).or_default().push((file, module));
                self.modules.waiting.push(module);
            }
        }
        Value::Unknown
    }

    pub fn bundle_require(&mut self, file: u32) -> ObjectId {
        *self.modules.requires.entry(file).or_insert_with(|| self.heap.create(Role::Require(file)))
    }

    pub fn require_module(&mut self, file: u32, id: Value<'a>) -> Value<'a> {
        let Some(id) = self.key_name(id) else { return Value::Unknown };
        let candidates = self.modules.by_id.get(id).map_or(&[][..], Vec::as_slice);
        match candidates.iter().find(|(home, _)| *home == file).or(candidates.last()) {
            Some(&(_, module)) => self.run_module(module),
            None => self.foreign_module(id),
        }
    }

    fn run_module(&mut self, module: ObjectId) -> Value<'a> {
        if let (Role::Module(file, node, frame), true) = (self.heap[module].role, self.modules.depth < MAX_MODULE_DEPTH)
        {
            self.heap[module].role = Role::Plain;
            let exports = Value::Object(self.heap.create(Role::Plain));
            self.heap[module].properties.push(("exports", exports));
            let code = &*self.summaries[file as usize];
            let home = Activation { code, file, frame, is_primed: false, names_chunks: false, ..self.now };
            let (caller, depth) = (std::mem::replace(&mut self.now, home), std::mem::take(&mut self.depth));
            self.modules.depth += 1;
            let (function, arguments) = match code.node(node) {
                Node::Array(parts) => {
                    let [function, ids] = [0, 1].map(|part| self.evaluate(code.list(parts)[part]));
                    ids.objects().for_each(|ids| self.heap[ids].role = Role::Require(file));
                    (function, [ids, Value::Object(module), exports])
                }
                _ => (self.evaluate(node), [Value::Object(module), exports, Value::Object(self.bundle_require(file))]),
            };
            if let Value::Object(function) = function {
                self.enter(function, exports, &arguments, false, false);
            }
            self.modules.depth -= 1;
            (self.now, self.depth) = (caller, depth);
        }
        self.heap.own(module, "exports")
    }

    pub fn run_waiting_modules(&mut self) {
        for module in std::mem::take(&mut self.modules.waiting) {
            if let Role::Module(file, ..) = self.heap[module].role {
                self.work_on(file as usize);
                self.run_module(module);
            }
        }
    }

    /// webpack's `require.d`, which defines exports, and `require.n`, which wraps a default export.
    pub fn bundler_helper(&mut self, call: Call<'a, '_>) -> Value<'a> {
        let (first, second) = (call.argument(0), call.argument(1));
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
        for namer in self.modules.chunk_namers.clone() {
            let Some((closure, _)) = self.closure_of(namer) else { continue };
            for (file, code) in self.summaries.iter().enumerate() {
                for &node in code.chunk_ids.iter().filter(|_| self.files.has_run(file)).collect::<Vec<_>>() {
                    let id = match code.node(node) {
                        Node::Number(number) => Value::Number(number),
                        Node::Text { atom, .. } => {
                            code.text(atom).parse().map_or_else(|_| self.plain(code.text(atom)), Value::Number)
                        }
                        _ => continue,
                    };
                    if self.modules.is_runtime(closure.file)
                        && self.modules.named_chunks.len() < MAX_CHUNKS
                        && self.key_name(id).is_some_and(|name| self.modules.named_chunks.insert((namer, name)))
                    {
                        self.work_on(closure.file as usize);
                        self.load_chunk(namer, closure.file, id);
                    }
                }
            }
        }
    }

    fn load_chunk(&mut self, namer: ObjectId, file: u32, id: Value<'a>) {
        let first_lead = self.leads.len();
        self.grant(CHUNK_STEPS);
        self.now.names_chunks = true;
        let result = self.enter(namer, Value::Unknown, &[id], true, false);
        self.now.names_chunks = false;
        let made: Vec<_> = self.leads[first_lead..].iter().copied().chain(result.texts()).collect();
        let require = self.bundle_require(file);
        let public_path = self.heap.own(require, "p").whole_text().filter(|path| !path.is_empty());
        for name in made.into_iter().filter(|name| shape::loaded_extension(name.text) == Some("js")) {
            self.suffixes.insert(name.text);
            let prefix = public_path.filter(|path| !name.text.starts_with(path));
            let by_runtime = prefix.map(|path| self.places(&format!("{path}{}", name.text), file));
            self.load(by_runtime.into_iter().flatten().take(1).chain(self.places(name.text, file)).collect::<Vec<_>>());
        }
    }

    /// `define`, `require` and `require.config`.
    pub fn amd_call(&mut self, call: Call<'a, '_>) -> Value<'a> {
        let role = |this: &Self, value: &Value| value.object().map(|id| this.heap[id].role);
        let find = |this: &Self, wanted: fn(Role) -> bool| {
            call.arguments.iter().copied().find(|value| role(this, value).is_some_and(wanted))
        };
        let options = find(self, |role| matches!(role, Role::Plain));
        let (names, factory) =
            (find(self, |role| matches!(role, Role::Array)), find(self, |role| matches!(role, Role::Function(_))));
        if call.name != "define" {
            let is_new = |id: &ObjectId| !self.modules.amd_configs.contains(id);
            let config = options.and_then(Value::object).filter(is_new);
            self.modules.amd_configs.extend(config.filter(|_| self.modules.amd_configs.len() < MAX_AMD_CONFIGS));
            if let (Some(name), None) = (call.argument(0).whole_text(), names) {
                if self.modules.amd_askers.contains(&self.now.file) && call.owner.is_empty() {
                    return self.amd_module(name);
                }
                return self.modules.amd_named.get(name).copied().unwrap_or_else(|| self.foreign_module(name));
            }
        }
        if call.name == "define" && names.is_none() && factory.is_some() && !self.modules.amd_configs.is_empty() {
            self.modules.amd_askers.insert(self.now.file);
        }
        let exports = Value::Object(self.exports_of(self.now.file as usize));
        let mut dependencies = Vec::new();
        for name in self.items(names.unwrap_or_default()) {
            let names: Vec<_> = name.texts().filter_map(|text| text.whole()).collect();
            if names.is_empty() && self.is_in_own_code() {
                self.files.reach = Reach::Page;
            }
            let modules: Vec<_> =
                names.into_iter().map(|name| if name == "exports" { exports } else { self.amd_module(name) }).collect();
            dependencies.push(self.heap.any_of(modules));
        }
        let made = factory
            .map_or(options.unwrap_or_default(), |factory| self.invoke_any(factory, Value::Unknown, &dependencies));
        match call.argument(0).whole_text() {
            _ if call.name != "define" || !made.is_known() => {}
            Some(name) => drop(self.modules.amd_named.insert(name, made)),
            None => self.files.set_value(self.now.file, made),
        }
        Value::Unknown
    }

    pub fn amd_module(&mut self, id: &'a str) -> Value<'a> {
        let (is_resource, name) = id.split_once('!').map_or((false, id), |(_, resource)| (true, resource));
        self.suffixes.insert(id);
        if let Some(module) = self.modules.amd_named.get(name) {
            return *module;
        }
        let is_foreign = lists(FOREIGN_PACKAGES, name.split('/').next().unwrap_or_default());
        let has_extension = shape::loaded_extension(name).is_some();
        let module = if is_foreign || name.is_empty() || is_resource && !has_extension {
            Value::Unknown
        } else {
            let address = self.amd_address(name, if has_extension { "" } else { ".js" });
            self.load(address)
        };
        if module.is_known() { module } else { self.foreign_module(name) }
    }

    fn amd_address(&mut self, name: &str, extension: &str) -> Option<Url> {
        if name.starts_with('.') {
            return self.file_address().join(&format!("{name}{extension}")).ok();
        }
        let globals = ["dojoConfig", "djConfig", "require"].map(|name| self.heap.own(GLOBAL, name));
        let mut configs: Vec<_> = globals.iter().flat_map(Value::objects).collect();
        configs.extend(&self.modules.amd_configs);
        let (mut base, mut path) = (self.job.base.clone(), name.to_owned());
        for config in configs {
            if let Some(url) = self.heap.own(config, "baseUrl").whole_text() {
                base = self.job.base.join(&format!("{}/", url.trim_end_matches('/'))).ok()?;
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
        base.join(&format!("{path}{extension}")).ok().filter(|_| !path.contains(shape::HOLE))
    }
}
