//! All hosts once more, many to a row, for the search inside names. No index serves that search, and a database reads
//! the same bytes several times faster in few rows than in one for each site.
//!
//! A site keeps its host and is never removed, and ids have no gaps, so the place of a line gives its site's id.

use super::Site;
use super::international::{PUNYCODE, unicode_name};
use super::listing::like;
use crate::sql::values;
use crate::{Db, Result};

/// Few enough that a block fits into a page of either database.
const HOSTS_PER_BLOCK: i64 = 64;

fn block_of(site: &Site) -> i64 {
    (site.id - 1) / HOSTS_PER_BLOCK
}

fn holds_in_order(host: &str, parts: &[&str]) -> bool {
    parts.iter().try_fold(host, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

impl Db {
    /// The ids of the sites whose international name starts like `pattern`, in which `*` stands for any characters.
    pub(super) fn international_sites_like(&self, pattern: &str) -> Result<Vec<i64>> {
        let (start, rest) = pattern.split_once('*').unwrap_or((pattern, ""));
        let parts: Vec<&str> = rest.split('*').collect();
        let fits = |host: &str| unicode_name(host).strip_prefix(start).is_some_and(|rest| holds_in_order(rest, &parts));
        let mut ids = Vec::new();
        self.walk("host_blocks", "hosts LIKE '%xn--%'", |blocks| {
            for mut row in blocks {
                let (block, hosts): (i64, String) = (row.get("id")?, row.get("hosts")?);
                let sites = (block * HOSTS_PER_BLOCK + 1..).zip(hosts.lines());
                ids.extend(sites.filter(|(_, host)| host.contains(PUNYCODE) && fits(host)).map(|(id, _)| id));
            }
            Ok(())
        })?;
        Ok(ids)
    }

    /// Takes new sites in the order of their ids.
    pub(super) fn append_hosts(&self, sites: &[&Site]) -> Result<()> {
        let row = |block: &[&Site]| {
            values![block_of(block[0]), block.iter().flat_map(|site| [site.host.as_str(), "\n"]).collect::<String>()]
        };
        let sql = "INSERT INTO host_blocks VALUES {rows}
                   ON CONFLICT (id) DO UPDATE SET hosts = host_blocks.hosts || excluded.hosts";
        self.in_bulk(sql, sites.chunk_by(|a, b| block_of(a) == block_of(b)).map(row)).map(drop)
    }

    /// The ids of the sites whose host holds the parts of `pattern` between its stars, in their order. `None` if there
    /// are more than `most`.
    pub(super) fn sites_holding(&self, pattern: &str, most: usize) -> Result<Option<Vec<i64>>> {
        let parts: Vec<&str> = pattern.split('*').filter(|part| !part.is_empty()).collect();
        let Some(longest) = parts.iter().max_by_key(|part| part.len()) else { return Ok(None) };
        let sql = "SELECT id, hosts FROM host_blocks WHERE hosts LIKE $1 ESCAPE '!' LIMIT $2";
        let blocks = self.rows(sql, &values![like(&format!("*{longest}")), most + 1])?;
        if blocks.len() > most {
            return Ok(None);
        }
        let holds_parts = |host: &str| host.contains(longest) && holds_in_order(host, &parts);
        let mut ids = Vec::new();
        for mut row in blocks {
            let block: i64 = row.get("id")?;
            let hosts: String = row.get("hosts")?;
            let sites = (block * HOSTS_PER_BLOCK + 1..).zip(hosts.lines());
            ids.extend(sites.filter(|(_, host)| holds_parts(host)).map(|(id, _)| id));
            if ids.len() > most {
                return Ok(None);
            }
        }
        Ok(Some(ids))
    }
}
