//! The stages of an analysis in their order: load, interpret, judge, and at last run.

use bumpalo::Bump;

use crate::interpreter::interpret;
use crate::job::{Outcome, Stage};
use crate::loader::Loader;
use crate::program::Program;
use crate::{engine, judge};

pub fn analyse(program: &Program, announce: &mut dyn FnMut(Stage)) -> Outcome {
    let mut loader = Loader::new(program);
    if loader.want_imports() {
        return Outcome { wishes: loader.wishes, is_partial: true, ..Outcome::default() };
    }
    let arena = Bump::new();
    let mut announce_file = |file| announce(Stage::File(file));
    let (observations, loader) = interpret(program, loader, &arena, &mut announce_file);
    let mut outcome = judge::judge(&observations, program);
    outcome.limits.extend(loader.limit);
    outcome.wishes = loader.wishes;
    let open_files = observations.open_files;

    let scripts = engine::runnable(program);
    let is_dark = |file: &usize| open_files.contains(file) || engine::is_packed(program.files[*file].code);
    if !program.signs.may_be_map() || !scripts.iter().any(is_dark) {
        return outcome;
    }
    if !outcome.wishes.wanted.is_empty() {
        // The wanted files may settle it.
        outcome.wishes.has_fallbacks = true;
        return outcome;
    }
    announce(Stage::Engine(Box::new(outcome.clone())));
    let mut seen = engine::finds(program, &scripts);
    seen.retain(|seen| outcome.found.iter().all(|known| known.endpoint.url != seen.endpoint.url));
    outcome.found.append(&mut seen);
    outcome
}
