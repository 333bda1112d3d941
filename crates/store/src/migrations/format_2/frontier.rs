//! Tasks that format 1 kept as text, with their payloads in whichever column was free.

use url::Url;

use crate::sql::{Row, json, values};
use crate::{Db, Error, Harvest, Paging, Result, Task};

/// Format 1 added this to a harvest's depth for each listing that led to another.
const DEPTH_OF_NESTING: u32 = 2000;

pub fn type_tasks(db: &Db) -> Result<()> {
    db.walk("addresses", "task <> 'page'", |rows| rows.into_iter().try_for_each(|mut row| retype(db, &mut row)))
}

fn retype(db: &Db, row: &mut Row) -> Result<()> {
    let id: i64 = row.get("id")?;
    let text: String = row.get("task")?;
    let source: String = row.get("source")?;
    let depth: u32 = row.get("depth")?;
    let unknown = || Error::Damaged(format!("an address has the task \"{text}\""));
    let Some((name, detail)) = text.split_once(' ') else {
        let site = source.parse().map_err(|_| unknown())?;
        let sql = "UPDATE addresses SET details = $2, site = $3, source = '' WHERE id = $1";
        return db.execute(sql, &values![id, json(&Task::Survey { site }), site]);
    };
    let mut url: Url = row.get("url")?;
    let task = match name {
        "service" => Task::Service(detail.parse().map_err(|_| unknown())?),
        "sibling" => Task::Sibling { kind: detail.parse().map_err(|_| unknown())?, steps: depth },
        _ => {
            let harvest = Harvest::ALL.into_iter().find(|harvest| harvest.as_str() == detail).ok_or_else(unknown)?;
            let paging = Paging {
                page: depth % DEPTH_OF_NESTING,
                nesting: depth / DEPTH_OF_NESTING,
                stepped_over: row.get("detour")?,
                previous: url.fragment().and_then(|fingerprint| i64::from_str_radix(fingerprint, 16).ok()),
                ..Paging::default()
            };
            url.set_fragment(None);
            Task::Harvest(harvest, paging)
        }
    };
    let sql = "UPDATE addresses SET task = $2, details = $3, url = $4, depth = 0, detour = 0 WHERE id = $1";
    db.execute(sql, &values![id, task.name(), json(&task), url.as_str()])
}

/// Format 1 kept the time of the next check with the service.
pub fn plan_checks(db: &Db) -> Result<()> {
    db.walk("services", "TRUE", |rows| {
        for mut row in rows {
            let url: Url = row.get("url")?;
            db.plan_check(row.get("id")?, &url, row.get("due_at")?)?;
            db.credit_answer(&url, &row.json("health")?)?;
        }
        Ok(())
    })
}
