//! The order in which a page's code runs.

use bumpalo::Bump;

use super::machine::Machine;
use crate::loader::Loader;
use crate::observation::Observations;
use crate::program::Program;

/// Runs all that can be run. `announce` is told each file before it is worked on.
pub fn interpret<'a>(
    program: &'a Program<'a>,
    loader: Loader<'a>,
    arena: &'a Bump,
    announce: &'a mut dyn FnMut(usize),
) -> (Observations<'a>, Loader<'a>) {
    let mut machine = Machine::new(program, loader, arena, announce);
    machine.furnish_browser();
    machine.run_entries();
    machine.load_viewer_files();
    machine.run_the_rest();
    (machine.observations(), machine.loader)
}

impl Machine<'_> {
    fn run_entries(&mut self) {
        let program = self.program;
        // Markup is all there before most scripts look at it.
        let entries = program.entries.iter().map(|entry| *entry as u32);
        let (data, scripts): (Vec<_>, Vec<_>) = entries.partition(|entry| program.code(*entry).is_config);
        for entry in data.into_iter().chain(scripts) {
            self.budget.work_on(entry);
            let value = self.run_file(entry).object();
            self.names.elements.extend(value.filter(|id| self.heap.own(*id, "tag").is_known()));
        }
    }

    /// Runs what nothing has called, and the files that this names, until no further file turns up.
    fn run_the_rest(&mut self) {
        loop {
            self.run_waiting_modules();
            while let Some(waiting) = self.agenda.next() {
                self.explore(waiting.function, waiting.instance);
            }
            let files_run = self.linkage.files.run_count;
            self.load_chunks();
            self.load_by_loaders();
            self.load_named_files();
            if self.linkage.files.run_count == files_run {
                return;
            }
        }
    }
}
