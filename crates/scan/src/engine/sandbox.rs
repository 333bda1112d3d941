//! QuickJS under limits. The few built-ins that ignore them are ended with the child process.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use base64::Engine;
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Runtime};
use url::Url;

use crate::page_address::{URL_PARTS, url_part};

const MEMORY_BYTES: usize = 64 << 20;
const STACK_BYTES: usize = 1 << 20;

/// QuickJS asks whether to go on after every 10,000 calls or jumps. Counting those makes results repeatable.
const SCRIPT_TICKS: u32 = 50;
const HANDLER_TICKS: u32 = 3;
const PAGE_TICKS: u32 = 120;
const MAX_HANDLERS: usize = 2000;
const MAX_RECORDS: usize = 5000;
const MAX_RECORD_BYTES: usize = 20_000;

const FILE_PREFIX: &str = "script-";

/// Something given to a stand-in, as one line of code, and the place that gave it. All count from 0.
pub struct Record {
    pub code: String,
    pub file: usize,
    pub line: usize,
    pub column: usize,
}

#[derive(Default)]
struct Clock {
    ticks: Cell<u32>,
    deadline: Cell<u32>,
}

impl Clock {
    /// Gives the next script or handler its share, and says whether any time is left.
    fn wind(&self, share: u32) -> bool {
        self.deadline.set(PAGE_TICKS.min(self.ticks.get() + share));
        self.ticks.get() < PAGE_TICKS
    }

    fn tick_is_late(&self) -> bool {
        self.ticks.set(self.ticks.get() + 1);
        self.ticks.get() > self.deadline.get()
    }
}

/// Runs numbered scripts in their order, and then every handler that they leave behind.
pub fn run<'s>(page: &Url, scripts: impl Iterator<Item = (usize, &'s str)>) -> Vec<Record> {
    let records = Rc::default();
    let clock = Rc::new(Clock::default());
    let Ok(runtime) = Runtime::new() else { return Vec::new() };
    runtime.set_memory_limit(MEMORY_BYTES);
    runtime.set_max_stack_size(STACK_BYTES);
    let watched = Rc::clone(&clock);
    runtime.set_interrupt_handler(Some(Box::new(move || watched.tick_is_late())));
    let Ok(context) = Context::full(&runtime) else { return Vec::new() };
    clock.wind(SCRIPT_TICKS);
    context.with(|context| {
        let Ok(next_handler) = furnish(&context, page, Rc::clone(&records)) else { return };
        for (file, source) in scripts.take_while(|_| clock.wind(SCRIPT_TICKS)) {
            let mut options = EvalOptions::default();
            options.strict = false;
            options.filename = Some(format!("{FILE_PREFIX}{file}"));
            // As in a browser, an exception ends only the script that throws it.
            let _ = context.eval_with_options::<(), _>(source, options);
        }
        for _ in (0..MAX_HANDLERS).take_while(|_| clock.wind(HANDLER_TICKS)) {
            if context.drain_jobs().is_ok() && matches!(next_handler.call(()), Ok(false)) {
                break;
            }
        }
    });
    records.take()
}

fn furnish<'js>(context: &Ctx<'js>, page: &Url, records: Rc<RefCell<Vec<Record>>>) -> rquickjs::Result<Function<'js>> {
    let report = move |code: String, stack: String| {
        let mut records = records.borrow_mut();
        let has_room = records.len() < MAX_RECORDS && code.len() <= MAX_RECORD_BYTES;
        records.extend(place_in(&stack).filter(|_| has_room).map(|[file, line, column]| Record {
            code,
            file,
            line: line.saturating_sub(1),
            column: column.saturating_sub(1),
        }));
    };
    let decode_base64 = |encoded: String| -> String {
        let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        bytes.unwrap_or_default().into_iter().map(char::from).collect()
    };
    let address: HashMap<_, _> = URL_PARTS.iter().map(|name| (*name, url_part(page, name))).collect();
    let furnish: Function = context.eval(concat!("(\n", include_str!("stand_ins.js"), ")"))?;
    furnish.call((address, Function::new(context.clone(), report)?, Function::new(context.clone(), decode_base64)?))
}

/// The file, line and column of the innermost frame that lies in one of the page's scripts.
fn place_in(stack: &str) -> Option<[usize; 3]> {
    // A script can write its own stack.
    let plausible = |number: &str| number.parse().ok().filter(|number| *number < 1 << 24);
    let mut numbers = stack.split_once(FILE_PREFIX)?.1.split([':', ')', '\n']).map(plausible);
    Some([numbers.next()??, numbers.next().flatten().unwrap_or(1), numbers.next().flatten().unwrap_or(1)])
}
