//! What is known of files, modules and classes: which have run, and where the others are to be found.

use foldhash::{HashMap, HashSet};

use super::value::{ObjectId, Value};

pub struct Linkage<'a> {
    pub files: Files<'a>,
    pub bundles: Bundles<'a>,
    pub amd: Amd<'a>,
    pub classes: Classes<'a>,
}

impl Linkage<'_> {
    pub fn new(files: usize) -> Self {
        Self {
            files: Files { states: vec![FileState::default(); files], ..Files::default() },
            bundles: Bundles::default(),
            amd: Amd::default(),
            classes: Classes::default(),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct FileState<'a> {
    /// A config's data or a module's exports, once it has begun to run.
    pub value: Option<Value<'a>>,
    pub exports: Option<ObjectId>,
    /// The config that it loaded last.
    pub last_config: Value<'a>,
}

#[derive(Default)]
pub struct Files<'a> {
    states: Vec<FileState<'a>>,
    pub run_count: usize,
    /// Files that are running within each other.
    pub depth: u32,
    /// The leads that have been looked at as names of files.
    pub leads_done: usize,
}

impl<'a> Files<'a> {
    pub fn state(&mut self, file: u32) -> &mut FileState<'a> {
        &mut self.states[file as usize]
    }
}

/// The tables of bundlers.
#[derive(Default)]
pub struct Bundles<'a> {
    /// The modules of each id, with their files.
    pub by_id: HashMap<&'a str, Vec<(u32, ObjectId)>>,
    pub waiting: Vec<ObjectId>,
    /// The `require` of each file that has one.
    pub requires: HashMap<u32, ObjectId>,
    /// Modules that are running within each other.
    pub depth: u32,
    pub chunk_namers: Vec<ObjectId>,
    pub named_chunks: HashSet<(ObjectId, &'a str)>,
}

#[derive(Default)]
pub struct Amd<'a> {
    pub configs: Vec<ObjectId>,
    /// Files whose module lists no dependencies, but asks for each where it needs it.
    pub askers: HashSet<u32>,
    pub named: HashMap<&'a str, Value<'a>>,
    /// Ids that are named outside any list of dependencies.
    pub waiting: Vec<&'a str>,
}

/// The names wait until all scripts have run, since a built application has defined them by then.
#[derive(Default)]
pub struct Classes<'a> {
    pub application: &'a str,
    /// Namespaces and their folders.
    pub folders: Vec<(&'a str, &'a str)>,
    /// Each with its folder, for a short name.
    pub waiting: Vec<(&'a str, &'a str)>,
}
