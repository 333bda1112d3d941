//! Lists of sites, coming in and going out.

mod export;
mod import;
mod read;

use std::io::Write;
use std::path::Path;

pub use export::{Format, List};
pub use import::{Import, Imported};
pub(crate) use read::table_of_sites;
pub use read::{ListedSite, read_list};

use crate::{Error, Result};

pub(crate) fn replace(file: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    tables::replace::with_bytes(file, write).map_err(Error::writing(file))
}
