//! Which scripts the engine runs, and the candidates in the record of what they did.

use bumpalo::Bump;

use super::sandbox::{self, Record};
use crate::evidence;
use crate::interpreter::interpret;
use crate::job::{Found, Spot};
use crate::judge::judge;
use crate::knowledge::files::PACKING_SIGNS;
use crate::loader::Loader;
use crate::program::Program;
use crate::summary::{Reading, Summary, summarise};

/// Larger scripts are bundles of libraries, which need a real browser to get anywhere.
const MAX_SCRIPT_BYTES: usize = 200_000;
const MAX_PAGE_BYTES: usize = 600_000;

/// The scripts that the engine can run, in their order.
pub fn runnable(program: &Program) -> Vec<usize> {
    let mut bytes = 0;
    let fits = |file: &usize| {
        let code = program.files[*file].code;
        let is_script = code.is_classic() && code.source.len() <= MAX_SCRIPT_BYTES;
        bytes += if is_script { code.source.len() } else { 0 };
        is_script && bytes <= MAX_PAGE_BYTES
    };
    program.entries.iter().copied().filter(fits).collect()
}

pub fn is_packed(code: &Summary) -> bool {
    PACKING_SIGNS.iter().any(|sign| memchr::memmem::find(code.source.as_bytes(), sign.as_bytes()).is_some())
}

/// The services that these scripts are seen to use when they run.
pub fn finds(program: &Program, scripts: &[usize]) -> Vec<Found> {
    let sources = scripts.iter().map(|file| (*file, program.files[*file].code.source.as_str()));
    let records = sandbox::run(program.page.whole(), sources);
    let lines: Vec<&str> = records.iter().map(|record| record.code.as_str()).collect();
    let code = summarise(lines.join("\n"), Reading::Parsed);
    let replay = Program::of_code(program.page, program.signs, &code);
    let arena = Bump::new();
    let mut announce = |_| {};
    let (observations, _) = interpret(&replay, Loader::new(&replay), &arena, &mut announce);
    let with_real_spot = |found: Found| {
        let &Record { file, line, column, .. } = records.get(found.spot.line as usize)?;
        let source = &program.files.get(file)?.code.source;
        let line_start: usize = source.split_inclusive('\n').take(line).map(str::len).sum();
        Some(Found {
            rule: format!("run {}", found.rule.replace("window.", "")),
            spot: Spot { file, line: line as u32, code: evidence::excerpt(source, line_start + column) },
            ..found
        })
    };
    judge(&observations, &replay).found.into_iter().filter_map(with_real_spot).collect()
}
