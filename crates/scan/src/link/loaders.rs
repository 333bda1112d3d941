//! Files that Ext JS and Dojo load by the name of a class, or by a module's id in an option.

use super::calls::Call;
use super::machine::{GLOBAL, Machine};
use super::value::{ObjectId, Value};
use crate::child::Reach;
use crate::knowledge::lists;

const MAX_NAMES: usize = 1000;
const MAX_NAMESPACES: usize = 32;

/// Namespaces of libraries, whose classes hold no layers of the site.
const FOREIGN_NAMESPACES: &str = "Ext GeoExt";

/// Options of a class that list other classes, and the folder of those that are listed by a short name.
const CLASS_OPTIONS: [(&str, &str); 7] = [
    ("requires", ""),
    ("uses", ""),
    ("extend", ""),
    ("mainView", "view"),
    ("views", "view"),
    ("controllers", "controller"),
    ("stores", "store"),
];

/// The names wait until all scripts have run, since a built application has defined them by then.
#[derive(Default)]
pub struct Loaders<'a> {
    application: &'a str,
    /// Namespaces and their folders.
    folders: Vec<(&'a str, &'a str)>,
    /// Each with its folder, for a short name.
    classes: Vec<(&'a str, &'a str)>,
    module_ids: Vec<&'a str>,
}

impl<'a> Machine<'a> {
    pub fn notice_loader_call(&mut self, call: Call<'a, '_>) {
        let (first, second) = (call.argument(0), call.argument(1));
        match (call.owner, call.name, first.object()) {
            ("Ext", "application", Some(options)) => {
                let [name, folder] = ["name", "appFolder"].map(|option| self.heap.own(options, option));
                self.loaders.application = name.whole_text().unwrap_or_default();
                let folder = if folder.is_known() { folder } else { self.plain("app") };
                self.add_namespace(name, folder);
                self.add_namespaces(options);
                self.want_listed_classes(options);
                if self.heap.own(options, "autoCreateViewport").is_known() {
                    let viewport = self.plain("Viewport");
                    self.want_classes(viewport, "view");
                }
            }
            ("Loader", "setConfig", Some(options)) => self.add_namespaces(options),
            ("Loader", "setPath", _) => self.add_namespace(first, second),
            ("Ext", "define", _) => second.objects().for_each(|options| self.want_listed_classes(options)),
            ("Ext", "require" | "syncRequire" | "create", _) => self.want_classes(first, ""),
            ("dojo", "require", _) if let Some(name) = first.whole_text() => {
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
        if self.loaders.module_ids.len() < MAX_NAMES {
            self.loaders.module_ids.push(id);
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
            && self.loaders.folders.len() < MAX_NAMESPACES
        {
            self.loaders.folders.push((namespace, folder.trim_end_matches('/')));
        }
    }

    fn want_listed_classes(&mut self, options: ObjectId) {
        for (option, folder) in CLASS_OPTIONS {
            self.want_classes(self.heap.own(options, option), folder);
        }
    }

    fn want_classes(&mut self, names: Value<'a>, folder: &'a str) {
        let names = self.items(names).into_iter().chain([names]).filter_map(Value::whole_text);
        let room = MAX_NAMES - self.loaders.classes.len();
        self.loaders.classes.extend(names.take(room).map(|name| (name, folder)));
    }

    /// Loads the classes and modules that have been named so far.
    pub fn load_by_loaders(&mut self) {
        for (name, folder) in std::mem::take(&mut self.loaders.classes) {
            let application = self.loaders.application;
            let is_short = !folder.is_empty() && self.file_of_class(name).is_none();
            let name = if is_short { format!("{application}.{folder}.{name}") } else { name.to_owned() };
            if let Some(file) = self.file_of_class(&name).filter(|_| !self.modules.is_defined(&name)) {
                self.files.reach = self.files.reach.min(Reach::Folder);
                self.load(self.job.base.join(&file));
            }
        }
        let dojo = ["dojoConfig", "djConfig"].map(|name| self.heap.own(GLOBAL, name));
        let mut ids = std::mem::take(&mut self.loaders.module_ids);
        let configs: Vec<_> = dojo.iter().flat_map(Value::objects).chain(self.modules.amd_configs.clone()).collect();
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
        self.loaders.folders.iter().find_map(|(namespace, folder)| {
            let rest = name.strip_prefix(namespace)?.strip_prefix('.')?;
            Some(format!("{folder}/{}.js", rest.replace('.', "/")))
        })
    }
}
