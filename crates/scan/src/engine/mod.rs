//! The last resort for an address that the interpreter cannot work out: the page's scripts really run, in
//! QuickJS, which has neither network nor files. What they hand to the stand-in browser is judged by the same rules.

mod replay;
mod sandbox;

pub use replay::{finds, is_packed, runnable};
