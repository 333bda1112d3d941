//! The state of the abstract interpreter, and the order in which it runs a page's code.
//!
//! Scripts run from top to bottom with every branch taken. Functions that nothing has called then run once
//! each with unknown arguments, as if a click had come. Only repeated work is charged to a budget, so a
//! script that spends its own takes nothing from the others.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use bumpalo::Bump;
use foldhash::{HashMap, HashSet};
use ogc::Kind;

use super::files::Files;
use super::heap::Heap;
use super::loaders::Loaders;
use super::modules::Modules;
use super::uses::Claim;
use super::value::{Foreign, FrameId, ObjectId, Origin, Role, Text, Value};
use super::{SMALL_FILE_BYTES, Stage};
use crate::child::Job;
use crate::shape;
use crate::summary::{Atom, Summary};

pub const GLOBAL: ObjectId = 0;

/// Steps of repeated work for each file.
const FILE_BUDGET: i64 = 150_000;

/// Libraries spend a bundle's budget before its own code comes. So each new address, up to a number, renews it.
const ADDRESS_BUDGET: i64 = 15_000;
const MAX_RENEWALS: u32 = 200;

pub struct Frame {
    pub first_slot: u32,
    pub parent: FrameId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    On,
    Broken,
    Returned,
}

/// One running function.
#[derive(Clone, Copy)]
pub struct Activation<'a> {
    pub code: &'a Summary,
    pub file: u32,
    pub frame: FrameId,
    pub this: Value<'a>,
    pub callee: Option<ObjectId>,
    pub result: Value<'a>,
    pub flow: Flow,
    /// Conditions on its own variables choose their branch. Otherwise every branch runs.
    pub decides: bool,
    /// It was given a lead.
    pub is_primed: bool,
    /// It is called to learn the name of a chunk's file.
    pub names_chunks: bool,
}

#[derive(Clone, Copy, Default)]
pub struct FunctionState<'a> {
    pub runs: u32,
    pub running: u8,
    /// It has run with every branch taken.
    pub is_explored: bool,
    pub is_queued: bool,
    /// A run of it has made a new address.
    pub is_fruitful: bool,
    pub result: Value<'a>,
}

pub struct Machine<'a> {
    pub job: &'a Job,
    pub summaries: &'a [Arc<Summary>],
    pub heap: Heap<'a>,
    pub frames: Vec<Frame>,
    pub now: Activation<'a>,
    pub functions: Vec<Vec<FunctionState<'a>>>,
    /// Functions to run unasked, each with its `this`: first those that hold a lead, then the others.
    pub queues: [VecDeque<(ObjectId, Value<'a>)>; 2],
    /// What properties of each name have held, for reading from objects that are not known.
    pub fields: HashMap<&'a str, Vec<Value<'a>>>,
    /// Methods that build paths, by name.
    pub path_methods: HashMap<&'a str, Vec<Value<'a>>>,
    /// Elements of the page that hold an address in an attribute.
    pub elements: Vec<ObjectId>,
    /// What scripts have put under foreign names, as into a library's namespace.
    pub foreign_members: HashMap<u64, Value<'a>>,
    pub patterns: HashMap<&'a str, Option<regex_lite::Regex>>,
    pub files: Files<'a>,
    pub modules: Modules<'a>,
    pub loaders: Loaders<'a>,
    /// Addresses and configs that AngularJS is to inject, by name.
    pub injectables: HashMap<&'a str, Value<'a>>,
    pub claims: Vec<Claim<'a>>,
    /// Every distinct lead, in the order of its making.
    pub leads: Vec<&'a Text<'a>>,
    seen_leads: HashSet<&'a str>,
    /// Leads that went on as the start of a longer path, and those that served as its end.
    pub prefixes: HashSet<&'a str>,
    pub suffixes: HashSet<&'a str>,
    /// Strings that a config keeps as a link to metadata, a legend or the like.
    pub mentions: BTreeSet<Origin>,
    /// Library calls, and whether the address of each became known.
    pub uses: BTreeMap<Origin, bool>,
    pub budgets: Vec<i64>,
    renewals: u32,
    /// The file whose budget pays for the work in hand.
    pub payer: usize,
    pub depth: u32,
    /// Counts the reads of leads, by which a loop shows that it is worth going on with.
    pub touches: u32,
    /// A condition has read something that an event may change.
    pub is_shaky: bool,
    /// The site's own code has read the path of the page.
    pub reads_path: bool,
    /// A library call was given an address with an unknown part in its path.
    pub has_open_path: bool,
    /// Addresses that were given to a layer after it was made, and the kind of the first layer that was made.
    pub later_addresses: Vec<Value<'a>>,
    pub layer_kind: Option<Kind>,
    announce: &'a mut dyn FnMut(Stage),
    announced: Option<usize>,
}

impl<'a> Machine<'a> {
    pub fn new(
        job: &'a Job,
        summaries: &'a [Arc<Summary>],
        first: &'a Summary,
        arena: &'a Bump,
        announce: &'a mut dyn FnMut(Stage),
    ) -> Self {
        let mut heap = Heap::new(arena);
        heap.create(Role::Plain);
        let now = Activation {
            code: first,
            file: 0,
            frame: 0,
            this: Value::Unknown,
            callee: None,
            result: Value::Unknown,
            flow: Flow::On,
            decides: false,
            is_primed: false,
            names_chunks: false,
        };
        let mut machine = Self {
            job,
            summaries,
            heap,
            frames: vec![Frame { first_slot: 0, parent: 0 }],
            now,
            functions: summaries.iter().map(|code| vec![FunctionState::default(); code.functions.len()]).collect(),
            queues: Default::default(),
            fields: HashMap::default(),
            path_methods: HashMap::default(),
            elements: Vec::new(),
            foreign_members: HashMap::default(),
            patterns: HashMap::default(),
            files: Files::new(summaries.len()),
            modules: Modules::default(),
            loaders: Loaders::default(),
            injectables: HashMap::default(),
            claims: Vec::new(),
            leads: Vec::new(),
            seen_leads: HashSet::default(),
            prefixes: HashSet::default(),
            suffixes: HashSet::default(),
            mentions: BTreeSet::new(),
            uses: BTreeMap::new(),
            budgets: vec![FILE_BUDGET; summaries.len()],
            renewals: 0,
            payer: 0,
            depth: 0,
            touches: 0,
            is_shaky: false,
            reads_path: false,
            has_open_path: false,
            later_addresses: Vec::new(),
            layer_kind: None,
            announce,
            announced: None,
        };
        machine.furnish_browser();
        machine
    }

    pub fn run(&mut self) {
        let job = self.job;
        // Markup is all there before most scripts look at it.
        let (data, scripts): (Vec<&usize>, Vec<_>) =
            job.entries.iter().partition(|entry| self.summaries[**entry].is_config);
        for &entry in data.into_iter().chain(scripts) {
            self.work_on(entry);
            let value = self.run_file(entry).object();
            self.elements.extend(value.filter(|id| self.heap.own(*id, "tag").is_known()));
        }
        self.load_viewer_files();
        loop {
            self.run_waiting_modules();
            while let Some((function, this)) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
                self.explore(function, this);
            }
            let files_run = self.files.run_count;
            self.load_chunks();
            self.load_by_loaders();
            self.load_named_files();
            if self.files.run_count == files_run {
                return;
            }
        }
    }

    /// Charges what follows to this file, and blames it if the process should die.
    pub fn work_on(&mut self, file: usize) {
        self.payer = file;
        if self.announced.replace(file) != Some(file) {
            (self.announce)(Stage::File(file));
        }
    }

    /// Pays for repeated work, and says whether there was enough.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budgets[self.payer] -= steps as i64;
        self.budgets[self.payer] > 0
    }

    pub fn grant(&mut self, steps: i64) {
        self.budgets[self.payer] = self.budgets[self.payer].max(steps);
    }

    /// A string as the code has it.
    pub fn written(&mut self, atom: &'a Atom, at: u32) -> Value<'a> {
        let known = self.leads.len();
        self.touches += u32::from(atom.is_lead);
        let value = self.literal(&atom.text, self.here(at), atom.is_lead && at > 0);
        if self.leads.len() > known && self.renewals < MAX_RENEWALS && shape::is_promising(&atom.text) {
            self.renewals += 1;
            self.grant(ADDRESS_BUDGET);
        }
        value
    }

    /// Whether the running file is too small to be a bundle of libraries.
    pub fn is_in_own_code(&self) -> bool {
        self.now.code.source.len() < SMALL_FILE_BYTES
    }

    pub fn here(&self, at: u32) -> Origin {
        Origin { file: self.now.file, at }
    }

    pub fn literal(&mut self, text: &'a str, origin: Origin, is_lead: bool) -> Value<'a> {
        let text = &*self.heap.arena.alloc(Text { text, origin, is_lead });
        if is_lead && self.seen_leads.insert(text.text) {
            self.leads.push(text);
        }
        Value::Text(text)
    }

    pub fn computed(&mut self, text: &str, origin: Origin) -> Value<'a> {
        self.spend(text.len() / 16);
        let text = &*self.heap.arena.alloc_str(text);
        self.literal(text, origin, shape::is_lead(text))
    }

    /// A string that is not itself a lead, such as a key or a part of the page's own address.
    pub fn plain(&mut self, text: &'a str) -> Value<'a> {
        self.literal(text, self.here(0), false)
    }

    pub fn foreign(&mut self, owner: Option<&'a Foreign<'a>>, name: &'a str) -> Value<'a> {
        let path = foreign_path(owner, name);
        let stored = self.foreign_members.get(&path).copied();
        stored.unwrap_or_else(|| Value::Foreign(self.heap.arena.alloc(Foreign { name, owner, path })))
    }
}

pub fn foreign_path(owner: Option<&Foreign>, name: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), owner.map_or(0, |owner| owner.path))
}
