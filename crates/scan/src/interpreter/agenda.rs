//! What is known of each function's runs, and the functions that wait to be run unasked.

use std::collections::VecDeque;

use super::value::{ObjectId, Value};
use crate::program::Program;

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

pub struct Waiting<'a> {
    pub function: ObjectId,
    /// Its `this`, if it waits as a method of one object.
    pub instance: Value<'a>,
}

pub struct Agenda<'a> {
    /// By file and function.
    states: Vec<Vec<FunctionState<'a>>>,
    /// Functions that hold a lead run first, so that the others find what they leave.
    first: VecDeque<Waiting<'a>>,
    later: VecDeque<Waiting<'a>>,
}

impl<'a> Agenda<'a> {
    pub fn new(program: &Program) -> Self {
        let states = program.files.iter().map(|file| vec![FunctionState::default(); file.code.functions.len()]);
        Self { states: states.collect(), first: VecDeque::new(), later: VecDeque::new() }
    }

    pub fn state(&mut self, file: u32, function: u32) -> &mut FunctionState<'a> {
        &mut self.states[file as usize][function as usize]
    }

    /// Notes that a function has been met, and says whether that is the first time.
    pub fn meet(&mut self, file: u32, function: u32) -> bool {
        !std::mem::replace(&mut self.state(file, function).is_queued, true)
    }

    pub fn run_first(&mut self, function: ObjectId) {
        self.first.push_back(Waiting { function, instance: Value::Unknown });
    }

    pub fn run_later(&mut self, function: ObjectId, instance: Value<'a>) {
        self.later.push_back(Waiting { function, instance });
    }

    pub fn next(&mut self) -> Option<Waiting<'a>> {
        self.first.pop_front().or_else(|| self.later.pop_front())
    }
}
