//! The layout of the Toulouse (UT1) lists: a folder for each category, with the files `domains` and `urls`.

use std::path::Path;

use super::ListedSite;
use crate::{Error, Result};

const MAX_DEPTH: usize = 3;

/// Reads one category's folder, or a folder of them. Paths in `urls` stand for no whole site, and are not read.
pub fn read_ut1(folder: &Path) -> Result<Vec<ListedSite>> {
    let mut list = Vec::new();
    let folder = folder.canonicalize().map_err(Error::reading(folder))?;
    let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
    if read_folder(&folder, &own_name, 0, &mut list)? == 0 {
        let folder = folder.display();
        return Err(Error::Invalid(format!(
            "{folder} holds no file CATEGORY/domains; name the unpacked list's folder"
        )));
    }
    Ok(list)
}

/// Gives the number of `domains` files read.
fn read_folder(folder: &Path, category: &str, depth: usize, list: &mut Vec<ListedSite>) -> Result<usize> {
    let (domains, mut files) = (folder.join("domains"), 0);
    if domains.is_file() {
        let bytes = std::fs::read(&domains).map_err(Error::reading(&domains))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let names =
            text.lines().filter_map(|line| line.split('#').next()).map(str::trim).filter(|name| !name.is_empty());
        list.extend(names.map(|name| ListedSite { site: name.into(), category: category.into() }));
        files += 1;
    }
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(Error::reading(folder))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    // The lists give some categories a second name by a link, which is not followed.
    for entry in entries.iter().filter(|entry| depth < MAX_DEPTH && entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        files += read_folder(&entry.path(), &entry.file_name().to_string_lossy(), depth + 1, list)?;
    }
    Ok(files)
}
