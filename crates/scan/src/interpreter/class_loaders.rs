//! Files that Ext JS and Dojo load by the name of a class, or by a module's id in an option.

use super::heap::GLOBAL;
use super::machine::Machine;
use super::stack::Call;
use super::value::{ObjectId, Value};
use crate::job::Need;
use crate::knowledge::lists;
use crate::knowledge::loaders::{self, CLASS_OPTIONS, DOJO_CONFIGS, FOREIGN_NAMESPACES, LoaderCall};
use crate::shape::Base;

/// More than a page may load files.
const MAX_NAMES: usize = 1000;
/// More than a page may load files.
const MAX_NAMESPACES: usize = 32;

impl<'a> Machine<'a> {
    pub fn notice_loader_call(&mut self, call: Call<'a, '_>) {
        let Some(meaning) = loaders::loader_call(call.owner, call.name) else { return };
        let first = call.argument(0);
        let second = call.argument(1);
        match (meaning, first.object()) {
            (LoaderCall::Application, Some(options)) => {
                let [name, folder] = ["name", "appFolder"].map(|option| self.heap.own(options, option));
                self.linkage.classes.application = name.whole_text().unwrap_or_default();
                let folder = if folder.is_known() { folder } else { self.plain("app") };
                self.add_namespace(name, folder);
                self.add_namespaces(options);
                self.want_listed_classes(options);
                if self.heap.own(options, "autoCreateViewport").is_known() {
                    let viewport = self.plain("Viewport");
                    self.want_classes(viewport, "view");
                }
            }
            (LoaderCall::Paths, Some(options)) => self.add_namespaces(options),
            (LoaderCall::Path, _) => self.add_namespace(first, second),
            (LoaderCall::Define, _) => second.objects().for_each(|options| self.want_listed_classes(options)),
            (LoaderCall::Classes, _) => self.want_classes(first, ""),
            (LoaderCall::DottedModule, _) if let Some(name) = first.whole_text() => {
                self.want_module(self.heap.arena.alloc_str(&name.replace('.', "/")));
            }
            _ => {}
        }
    }

    /// A viewer's widget may be given its options as the id of a module: `options: "config/basemaps"`.
    pub fn notice_module_option(&mut self, value: Value<'a>) {
        let is_id = |text: &&str| text.contains('/') && !text.contains(['.', ' ', ':']) && !text.starts_with('/');
        if let Some(id) = value.whole_text().filter(is_id) {
            self.want_module(id);
        }
    }

    fn want_module(&mut self, id: &'a str) {
        if self.linkage.amd.waiting.len() < MAX_NAMES {
            self.linkage.amd.waiting.push(id);
        }
    }

    fn add_namespaces(&mut self, options: ObjectId) {
        for (namespace, folder) in self.entries(self.heap.own(options, "paths")) {
            self.add_namespace(namespace, folder);
        }
    }

    fn add_namespace(&mut self, namespace: Value<'a>, folder: Value<'a>) {
        if let (Some(namespace), Some(folder)) = (namespace.whole_text(), folder.whole_text())
            && !lists(FOREIGN_NAMESPACES, namespace.split('.').next().unwrap_or_default())
            && self.linkage.classes.folders.len() < MAX_NAMESPACES
        {
            self.linkage.classes.folders.push((namespace, folder.trim_end_matches('/')));
        }
    }

    fn want_listed_classes(&mut self, options: ObjectId) {
        for (option, folder) in CLASS_OPTIONS {
            self.want_classes(self.heap.own(options, option), folder);
        }
    }

    fn want_classes(&mut self, names: Value<'a>, folder: &'a str) {
        let names = self.items(names).into_iter().chain([names]).filter_map(Value::whole_text);
        let room = MAX_NAMES - self.linkage.classes.waiting.len();
        self.linkage.classes.waiting.extend(names.take(room).map(|name| (name, folder)));
    }

    /// Loads the classes and modules that have been named so far.
    pub fn load_by_loaders(&mut self) {
        for (name, folder) in std::mem::take(&mut self.linkage.classes.waiting) {
            let application = self.linkage.classes.application;
            let is_short = !folder.is_empty() && self.file_of_class(name).is_none();
            let name = if is_short { format!("{application}.{folder}.{name}") } else { name.to_owned() };
            if let Some(file) =
                self.file_of_class(&name).filter(|_| !self.linkage.amd.named.contains_key(name.as_str()))
            {
                self.load(self.program.page.resolve(&file), Need::Guessed);
            }
        }
        let dojo = DOJO_CONFIGS.map(|name| self.heap.own(GLOBAL, name));
        let mut ids = std::mem::take(&mut self.linkage.amd.waiting);
        let configs: Vec<_> = dojo.iter().flat_map(Value::objects).chain(self.linkage.amd.configs.clone()).collect();
        if configs.is_empty() {
            return;
        }
        for config in configs {
            ids.extend(self.items(self.heap.own(config, "deps")).into_iter().filter_map(Value::whole_text));
        }
        for id in ids {
            self.amd_module(id);
        }
    }

    fn file_of_class(&self, name: &str) -> Option<String> {
        self.linkage.classes.folders.iter().find_map(|(namespace, folder)| {
            let rest = name.strip_prefix(namespace)?.strip_prefix('.')?;
            Some(format!("{folder}/{}.js", rest.replace('.', "/")))
        })
    }
}
