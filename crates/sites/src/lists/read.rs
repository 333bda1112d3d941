//! Reading a list: a table, or the layout of the Toulouse (UT1) lists, which has a folder for each category.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Lists nest a category in another at most, inside the folder that they unpack to.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Debug)]
pub struct ListedSite {
    /// A host or a URL.
    pub site: String,
    /// Is created if it is new. `none` says that the site belongs to no category.
    pub category: String,
}

/// From a table, from one category's folder, or from a folder of them.
pub fn read_list(path: &Path) -> Result<Vec<ListedSite>> {
    let name = path.display();
    if !path.is_dir() {
        return table_of_sites(&tables::read_text(path)?).with_context(|| format!("cannot import {name}"));
    }
    let folder = path.canonicalize().with_context(|| format!("cannot read {name}"))?;
    let mut list = Vec::new();
    let files = read_folder(&folder, 0, &mut list)?;
    ensure!(files > 0, "{name} holds no file CATEGORY/domains; name the unpacked list's folder");
    Ok(list)
}

pub(crate) fn table_of_sites(text: &str) -> Result<Vec<ListedSite>> {
    let rows = tables::columns(text, ["site|domain|host|url", "category"])?;
    Ok(rows.into_iter().map(|(_, [site, category])| ListedSite { site, category }).collect())
}

/// Gives the number of `domains` files read. Paths in `urls` stand for no whole site, and are not read.
fn read_folder(folder: &Path, depth: usize, list: &mut Vec<ListedSite>) -> Result<usize> {
    let domains = folder.join("domains");
    let mut files = 0;
    if domains.is_file() {
        let text = tables::read_text(&domains)?;
        let category = folder.file_name().unwrap_or_default().to_string_lossy();
        let names = text.split(['\r', '\n']).filter_map(|line| line.split('#').next()).map(str::trim);
        let listed = |name: &str| ListedSite { site: name.into(), category: category.to_string() };
        list.extend(names.filter(|name| !name.is_empty()).map(listed));
        files += 1;
    }
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    // The lists give some categories a second name by a link, which is not followed.
    for entry in entries.iter().filter(|entry| depth < MAX_DEPTH && entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        files += read_folder(&entry.path(), depth + 1, list)?;
    }
    Ok(files)
}
