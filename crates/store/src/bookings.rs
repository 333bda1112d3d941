//! Until when each host is taken by a request or its pause. These single statements wait for no writer's turn.

use ogc::stable_id;

use crate::sql::values;
use crate::{Result, Store};

impl Store {
    /// Takes the host if it is free; else gives the time until which it is taken.
    pub fn book_host(&self, host: &str, now: i64, until: i64) -> Result<Option<i64>> {
        let sql = "INSERT INTO bookings VALUES ($1, $3) ON CONFLICT (id) DO UPDATE SET free_at = $3
                   WHERE bookings.free_at <= $2 RETURNING id";
        self.read(|db| match db.rows(sql, &values![stable_id(host), now, until])?.is_empty() {
            true => db.number("SELECT free_at FROM bookings WHERE id = $1", &values![stable_id(host)]).map(Some),
            false => Ok(None),
        })
    }

    pub fn keep_host(&self, host: &str, until: i64) -> Result<()> {
        let sql = "INSERT INTO bookings VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET free_at = $2";
        self.read(|db| db.execute(sql, &values![stable_id(host), until]))
    }

    pub fn forget_old_bookings(&self, now: i64) -> Result<()> {
        let sql =
            "DELETE FROM bookings WHERE id IN (SELECT id FROM bookings WHERE free_at <= $1 FOR UPDATE SKIP LOCKED)";
        if self.is_shared() { self.read(|db| db.execute(sql, &values![now])) } else { Ok(()) }
    }
}
