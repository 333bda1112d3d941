//! The files that a page's code loads: run if they are here, wanted if they are not.

use foldhash::HashSet;
use url::Url;

use super::calls::Call;
use super::machine::{Activation, GLOBAL, Machine};
use super::value::{ObjectId, Role, Text, Value};
use crate::child::Reach;
use crate::knowledge::{lists, occurs, stock, viewers, words};
use crate::shape::{self, HOLE};

/// Files that are only named somewhere, and not seen to be loaded, are tried up to this number.
const MAX_GUESSES: usize = 120;
const MAX_FILE_DEPTH: u32 = 60;

/// Parts of the path of an address without extension that answers with a config.
const CONFIG_WORDS: &str = "config layers settings themes catalog context basemaps";

#[derive(Clone, Copy)]
enum State<'a> {
    Waiting,
    Run(Value<'a>),
}

pub struct Files<'a> {
    states: Vec<State<'a>>,
    exports: Vec<Option<ObjectId>>,
    /// For each file, the config that it loaded last.
    last_configs: Vec<Value<'a>>,
    pub run_count: usize,
    pub wanted: Vec<Url>,
    asked: HashSet<Url>,
    pub has_fallbacks: bool,
    pub reach: Reach,
    /// Files that list every layer of an organisation, of which a portal shows some.
    pub registries: Vec<Value<'a>>,
    leads_done: usize,
    guesses: usize,
    depth: u32,
}

impl<'a> Files<'a> {
    pub fn new(count: usize) -> Self {
        Self {
            states: vec![State::Waiting; count],
            exports: vec![None; count],
            last_configs: vec![Value::Unknown; count],
            run_count: 0,
            wanted: Vec::new(),
            asked: HashSet::default(),
            has_fallbacks: false,
            reach: Reach::Site,
            registries: Vec::new(),
            leads_done: 0,
            guesses: 0,
            depth: 0,
        }
    }

    pub fn last_config(&self, file: u32) -> Value<'a> {
        self.last_configs[file as usize]
    }

    pub fn has_run(&self, file: usize) -> bool {
        matches!(self.states[file], State::Run(_))
    }

    pub fn set_value(&mut self, file: u32, value: Value<'a>) {
        self.states[file as usize] = State::Run(value);
    }
}

impl<'a> Machine<'a> {
    pub fn file_address(&self) -> &'a Url {
        self.address_of(self.now.file)
    }

    pub fn address_of(&self, file: u32) -> &'a Url {
        let file = &self.job.files[file as usize];
        if file.line.is_some() { &self.job.base } else { &file.url }
    }

    pub fn exports_of(&mut self, file: usize) -> ObjectId {
        *self.files.exports[file].get_or_insert_with(|| self.heap.create(Role::Plain))
    }

    /// Runs a file once. Its value is a config's data or a module's exports.
    pub fn run_file(&mut self, file: usize) -> Value<'a> {
        if let State::Run(value) = self.files.states[file] {
            return value;
        }
        if self.files.depth >= MAX_FILE_DEPTH {
            return Value::Unknown;
        }
        let code = &*self.summaries[file];
        let exports = Value::Object(self.exports_of(file));
        self.files.states[file] = State::Run(exports);
        self.files.run_count += 1;
        self.files.depth += 1;
        let (payer, depth) = (self.payer, std::mem::take(&mut self.depth));
        let top = Activation { code, file: file as u32, frame: 0, is_primed: false, names_chunks: false, ..self.now };
        let caller = std::mem::replace(&mut self.now, top);
        self.work_on(file);
        let first_object = self.heap.objects.len();
        let main = self.closure(code.main);
        let result = self.enter(main, Value::Object(GLOBAL), &[], false, false);
        self.work_on(payer);
        (self.now, self.depth) = (caller, depth);
        self.files.depth -= 1;
        if code.is_config {
            self.files.states[file] = State::Run(result);
            self.load_widgets(file, first_object);
            self.follow_conventions(result);
        }
        self.run_file(file)
    }

    /// The value of the first of these files that exists. One that has not been asked for yet is wanted.
    pub fn load(&mut self, places: impl IntoIterator<Item = Url>) -> Value<'a> {
        let mut places = places.into_iter().filter(|url| url.scheme().starts_with("http"));
        while let Some(mut url) = places.next() {
            url.set_fragment(None);
            match self.job.addresses.get(&url) {
                Some(Some(file)) => return self.run_file(*file),
                Some(None) => {}
                None if stock::by_address(&url).is_some() || stock::is_idle_file(&url) => break,
                None => {
                    self.files.has_fallbacks |= places.any(|other| other != url);
                    if self.files.asked.insert(url.clone()) {
                        self.files.wanted.push(url);
                    }
                    break;
                }
            }
        }
        Value::Unknown
    }

    /// Where a file of this name may be: by the page, or by the script that names it.
    pub fn places(&self, name: &str, file: u32) -> Vec<Url> {
        let name =
            name.trim().split_once('?').filter(|(_, query)| query.contains(HOLE)).map_or(name.trim(), |(path, _)| path);
        let name = name.strip_prefix(HOLE).map_or(name, |rest| rest.trim_start_matches('/'));
        if name.contains([HOLE, '{', '*', '<', '\n', '$']) {
            return Vec::new();
        }
        let script = self.address_of(file);
        let mut places: Vec<Url> = Vec::new();
        // "assets/a.js" in /app/assets/index.js is /app/assets/a.js.
        if let Some((folder, _)) = name.trim_start_matches("./").split_once('/').filter(|(folder, _)| folder.len() > 2)
            && let Some((root, _)) = script.path().rsplit_once(&format!("/{folder}/"))
        {
            places.extend(script.join(&format!("{root}/{name}")));
        }
        let is_module_path = self.summaries[file as usize].is_module && name.starts_with('.') && name.ends_with("js");
        let bases = if is_module_path { [script, &self.job.base] } else { [&self.job.base, script] };
        places.extend(bases.iter().filter_map(|base| base.join(name).ok()));
        places.dedup();
        places
    }

    fn load_named(&mut self, name: &Text<'a>) -> Value<'a> {
        let is_request = shape::Address::read(name.text, &self.job.base).is_some_and(|address| {
            matches!(address.shape, shape::Shape::Request(_) | shape::Shape::Path(_))
                && !address.url.as_str().starts_with(&self.job.base[..url::Position::BeforePath])
        });
        if is_request || self.modules.has_id(name.text) {
            return Value::Unknown;
        }
        self.load(self.places(name.text, name.origin.file))
    }

    /// Loads the config that a call is given the address of.
    pub fn load_by_call(&mut self, call: Call<'a, '_>) -> Value<'a> {
        let is_request = words::REQUEST_CALLS.has(call.name);
        let mut loaded = Value::Unknown;
        if !is_request && !call.name.eq_ignore_ascii_case("open") && !occurs("oad etch etScript onfig", call.name) {
            return loaded;
        }
        for argument in call.arguments.iter().take(2) {
            let address = argument.object().map_or(*argument, |options| self.heap.own(options, "url"));
            for text in
                address.texts().filter(|text| text.is_lead && !self.prefixes.contains(text.text)).collect::<Vec<_>>()
            {
                if shape::loaded_extension(text.text).is_some() || is_request && self.is_config_route(text.text) {
                    if !text.text.starts_with('/') && !shape::is_absolute(text.text) {
                        self.files.reach = self.files.reach.min(Reach::Folder);
                    }
                    let value = self.load_named(text);
                    loaded = self.heap.join(loaded, value);
                }
            }
        }
        if loaded.is_known() {
            self.files.last_configs[self.now.file as usize] = loaded;
        }
        loaded
    }

    /// Notices the parts of `"pages/" + name + ".js"`. A bundler's runtime does the same, but lists all the names.
    pub fn notice_built_file_name(&mut self, parts: &[Value<'a>]) {
        let [first, .., Value::Text(last)] = parts else { return };
        let names_file =
            last.text.rsplit_once('.').is_some_and(|(_, ending)| shape::LOADED_EXTENSIONS.contains(&ending));
        // The snippets of counters and comment boxes put their host together, not their file's name.
        let is_foreign = first
            .texts()
            .any(|start| shape::is_absolute(start.text) && !start.text.contains(self.job.base.authority()));
        let ends_host = last.text.starts_with('.') && last.text.contains('/');
        let has_open_name = !is_foreign && !ends_host;
        if names_file && has_open_name && self.is_in_own_code() && !self.modules.is_runtime(self.now.file) {
            self.files.reach = Reach::Page;
        }
    }

    fn is_config_route(&self, address: &str) -> bool {
        let url = self
            .job
            .base
            .join(address)
            .ok()
            .filter(|url| url.host() == self.job.base.host() && !address.contains(HOLE));
        let last = url.as_ref().and_then(|url| url.path().trim_end_matches('/').rsplit('/').next()).unwrap_or_default();
        let last = last.to_ascii_lowercase();
        occurs(CONFIG_WORDS, &last) && !occurs("save delete remove update reset set_ geojson", &last)
    }

    /// Loads the scripts and configs whose names have turned up as strings.
    pub fn load_named_files(&mut self) {
        while let Some(&lead) = self.leads.get(self.files.leads_done) {
            self.files.leads_done += 1;
            if lead.text.contains("<script") {
                let sources = lead
                    .text
                    .split("src=")
                    .skip(1)
                    .filter_map(|rest| rest.split(['"', '\'', '>']).find(|part| !part.is_empty()));
                for source in sources.filter(|source| shape::loaded_extension(source).is_some()) {
                    self.load(self.places(source, lead.origin.file));
                }
            } else if let Some(extension) = shape::loaded_extension(lead.text)
                && !self.suffixes.contains(lead.text)
                && self.is_worth_guessing(lead, extension)
            {
                self.files.guesses += 1;
                self.load_named(lead);
            }
        }
    }

    fn is_worth_guessing(&self, lead: &Text, extension: &str) -> bool {
        let code = &self.summaries[lead.origin.file as usize];
        let is_script = extension.ends_with("js");
        // A bundle's bare "three.js" is a word, and data files name more data than layers.
        let is_word = is_script && !lead.text.contains('/') && code.source.len() > super::SMALL_FILE_BYTES;
        let is_foreign = shape::is_absolute(lead.text) && !lead.text.contains(self.job.base.authority());
        self.files.guesses < MAX_GUESSES
            && !is_word
            && !(is_foreign && (code.is_config || extension == "xml") && !occurs("onfig tyle init", lead.text))
    }

    pub fn load_viewer_files(&mut self) {
        let job = self.job;
        let viewers = viewers::VIEWERS.iter().enumerate().filter(|(index, _)| job.signs.has_viewer(*index));
        for names in viewers.flat_map(|(_, viewer)| viewer.files) {
            self.load(names.split('|').filter_map(|name| job.base.join(name).ok()));
        }
        for (_, name) in job.page.query_pairs().filter(|(parameter, _)| lists(viewers::CONFIG_PARAMETERS, parameter)) {
            let name =
                if shape::loaded_extension(&name).is_some() { name.into_owned() } else { format!("{name}.json") };
            self.load(job.base.join(&name));
        }
    }

    /// Loads the files of the widgets among a config's objects. They lie in folders beside it.
    fn load_widgets(&mut self, config: usize, first_object: usize) {
        let widget_file = |id: usize| {
            let [uri, options] = ["uri", "config"].map(|name| self.heap.own(id as ObjectId, name));
            self.address_of(config as u32).join(&viewers::widget_file(uri.whole_text()?, options.is_known())?).ok()
        };
        let files: Vec<_> = (first_object..self.heap.objects.len()).filter_map(widget_file).take(MAX_GUESSES).collect();
        for file in files {
            self.load([file]);
        }
    }

    /// Follows the options by which a viewer's config lists more configs.
    fn follow_conventions(&mut self, config: Value<'a>) {
        let Value::Object(config) = config else { return };
        for (option, pattern) in viewers::NAMED_FILES {
            for name in self.items(self.heap.own(config, option)).into_iter().filter_map(Value::whole_text) {
                let path =
                    if shape::loaded_extension(name).is_some() { name.to_owned() } else { pattern.replace("{}", name) };
                self.load(self.job.base.join(&path));
            }
        }
    }

    pub fn find_registries(&mut self) {
        for option in viewers::REGISTRY_OPTIONS.split(' ') {
            for name in self.field(option).unwrap_or_default().texts() {
                let registry = self.load_named(name);
                self.files.registries.push(registry);
            }
        }
    }
}
