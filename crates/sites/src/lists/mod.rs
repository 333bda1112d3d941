//! Lists of sites, coming in and going out.

mod export;
mod import;
mod read;

pub use export::{Format, List};
pub use import::{Import, Imported};
pub(crate) use read::table_of_sites;
pub use read::{ListedSite, read_list};
