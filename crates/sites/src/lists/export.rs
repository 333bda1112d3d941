//! Lists that filters load as they are. An entry that a broader one covers is left out, since it stops Squid and
//! silently unblocks sites in the others.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use foldhash::HashSet;
use serde::Deserialize;
use tables::replace;

use crate::tree::Tree;
use crate::{Error, Host, Result, Sites, host};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// For an ACL of the type `dstdomain`.
    Squid,
    /// A DNS response policy zone.
    Rpz,
    Hosts,
    /// The `domains` file of one folder in the UT1 layout.
    Ut1,
}

/// The hosts of some categories, ready to write.
pub struct List {
    format: Format,
    hosts: Vec<String>,
}

impl List {
    pub fn entries(&self) -> usize {
        self.hosts.len()
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.format == Format::Rpz {
            let serial = store::now() / 1000 % (1 << 32);
            writeln!(out, "$TTL 300\n@ SOA localhost. root.localhost. {serial} 3600 600 86400 300\n@ NS localhost.")?;
        }
        for name in &self.hosts {
            match (self.format, is_domain(name)) {
                (Format::Squid, true) => writeln!(out, ".{name}"),
                (Format::Squid | Format::Ut1, _) => writeln!(out, "{name}"),
                (Format::Rpz, true) => writeln!(out, "{name} CNAME .\n*.{name} CNAME ."),
                (Format::Rpz, false) => writeln!(out, "{name} CNAME ."),
                (Format::Hosts, _) => writeln!(out, "0.0.0.0 {name}\n:: {name}"),
            }?;
        }
        Ok(())
    }
}

/// Whether the entry stands for its subdomains too.
fn is_domain(name: &str) -> bool {
    name.contains('.') && host::address(name).is_none()
}

fn without_covered(hosts: Vec<String>) -> Vec<String> {
    let listed: HashSet<&str> = hosts.iter().map(String::as_str).collect();
    let is_covered = |name: &str| {
        let mut above = name.match_indices('.').filter_map(|(dot, _)| name.get(dot + 1..));
        above.any(|parent| listed.contains(parent) && is_domain(parent))
    };
    hosts.iter().filter(|name| !is_covered(name)).cloned().collect()
}

/// A name for a category's folder that stays inside the export, and needs no quoting in a filter's settings.
fn folder_name(category: &str) -> String {
    category
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

impl Sites {
    /// One list of the sites in any of the categories, or in those below them.
    pub fn export(&self, format: Format, categories: &[String]) -> Result<List> {
        self.adopt_profiles()?;
        let mut hosts = self.read(|db| {
            let tree = Tree::load(db)?;
            let mut hosts = Vec::new();
            for id in tree.ids(categories)?.into_iter().flat_map(|id| tree.branch(id)).collect::<BTreeSet<_>>() {
                hosts.extend(db.hosts_in(id)?);
                if format == Format::Hosts {
                    hosts.extend(db.page_addresses_in(id)?.iter().filter_map(|it| Some(Host::parse(it)?.to_string())));
                }
            }
            Ok(hosts)
        })?;
        match format {
            // DNS knows nothing of addresses that are typed as numbers.
            Format::Rpz | Format::Hosts => hosts.retain(|name| host::address(name).is_none()),
            Format::Squid => hosts.retain(|name| !name.starts_with('[')),
            // There, a name without a dot would stand for a whole top-level domain.
            Format::Ut1 => hosts.retain(|name| name.contains('.')),
        }
        if format == Format::Hosts {
            // Such a file has no wildcards.
            let bare = hosts.iter().filter(|name| is_domain(name) && !name.starts_with("www."));
            hosts.extend(bare.map(|name| format!("www.{name}")).collect::<Vec<_>>());
        }
        hosts.sort_unstable();
        hosts.dedup();
        Ok(List { format, hosts: if format == Format::Hosts { hosts } else { without_covered(hosts) } })
    }

    /// Writes a folder for each of the categories, or without any for all, and gives each folder with its entries.
    pub fn export_ut1(&self, categories: &[String], folder: &Path) -> Result<Vec<(String, usize)>> {
        self.adopt_profiles()?;
        let tree = self.store.read(Tree::load)?;
        let names = tree.names(if categories.is_empty() {
            tree.live().map(|it| it.id).collect()
        } else {
            tree.ids(categories)?
        });
        let mut folders = BTreeSet::new();
        if let Some(name) = names.iter().find(|name| !folders.insert(folder_name(name).to_lowercase())) {
            return Err(Error::Invalid(format!(
                "{name:?} would share its folder with another category; export them apart"
            )));
        }
        let export = |name: &String| {
            let list = self.export(Format::Ut1, std::slice::from_ref(name))?;
            let own = folder.join(folder_name(name));
            std::fs::create_dir_all(&own).map_err(Error::writing(&own))?;
            // Without this file squidGuard ignores the domains too. One that the operator has filled is kept.
            let urls = own.join("urls");
            if !urls.exists() {
                replace::with_bytes(&urls, |_| Ok(())).map_err(Error::writing(&urls))?;
            }
            let domains = own.join("domains");
            replace::with_bytes(&domains, |out| list.write_to(out)).map_err(Error::writing(&domains))?;
            Ok((folder_name(name), list.entries()))
        };
        let mut written = names.iter().map(export).collect::<Result<Vec<_>>>()?;
        // A filter may still name a deleted category's folder, so that stays, with nothing in it.
        for deleted in self.store.read(store::Db::categories)?.iter().filter(|it| it.deleted && categories.is_empty()) {
            let name = folder_name(&deleted.name);
            let domains = folder.join(&name).join("domains");
            if domains.is_file() && folders.insert(name.to_lowercase()) {
                replace::with_bytes(&domains, |_| Ok(())).map_err(Error::writing(&domains))?;
                written.push((name, 0));
            }
        }
        Ok(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_a_broader_one_covers_is_left_out() {
        let hosts = ["a.example.org", "example.org", "intranet", "myexample.org", "wiki.intranet"].map(String::from);
        assert_eq!(without_covered(hosts.into()), ["example.org", "intranet", "myexample.org", "wiki.intranet"]);
    }

    #[test]
    fn a_folder_stays_inside_the_export() {
        assert_eq!(folder_name("../Games & toys/on-line"), "Games_toys_on-line");
    }
}
