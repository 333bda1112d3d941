//! Lists of sites, coming in and going out.

mod export;
mod import;
mod ut1;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

pub use export::{Format, List};
pub use import::{Import, Imported, ListedSite};
pub use ut1::read_ut1;

use crate::{Error, Result};

/// Writes beside `path` and renames, so that a reader finds the old file or the new one, and never a part.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    let attempt = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if path.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(std::io::Error::other("it is no ordinary file; name one"));
        }
        // An ordinary new file can be read by the filter's user, which the usual temporary one cannot.
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            #[cfg(unix)]
            keep_owner(file.as_file(), &old)?;
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::new(&mut file);
        write(&mut out)?;
        out.into_inner()?.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    attempt().map_err(Error::writing(path))
}

/// Only root can give a file away. Others keep its group, through which a filter may be reading it.
#[cfg(unix)]
fn keep_owner(file: &File, old: &std::fs::Metadata) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let kept = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    let only_its_group_reads = old.mode() & 0o044 == 0o040;
    if kept.is_err() && only_its_group_reads {
        return Err(std::io::Error::other("its group could no longer read it; run this as a member of that group"));
    }
    Ok(())
}
