//! Format 1 kept every check, and counted failures where format 2 times them.

use url::Url;

use crate::sql::{Row, json, values};
use crate::{Check, Db, Health, Result};

pub fn sum_up_history(db: &Db) -> Result<()> {
    db.walk("services", "TRUE", |rows| rows.into_iter().try_for_each(|mut row| convert(db, &mut row)))
}

/// The checks themselves stay until the service's next one.
fn convert(db: &Db, service: &mut Row) -> Result<()> {
    let id: i64 = service.get("id")?;
    let checks = db.list("SELECT * FROM checks WHERE service = $1 ORDER BY id", &values![id], Check::read)?;
    let mut before = None;
    for check in &checks {
        db.count_check(id, before.replace(check), check)?;
    }
    let mut health: Health = service.json("health")?;
    let failed = checks.iter().rev().take_while(|check| !check.state.is_reachable());
    health.failing_since = failed.last().map(|first| first.at).filter(|_| health.failures > 0);
    let url: Url = service.get("url")?;
    let sql = "UPDATE services SET host = $2, state = $3, health = $4, is_private = $5 WHERE id = $1";
    db.execute(
        sql,
        &values![id, url.host_str(), health.state.as_str(), json(&health), secrets::key_in_path(url.path()).is_some()],
    )
}
