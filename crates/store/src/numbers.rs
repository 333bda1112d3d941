//! Numbers that people see, and that stand in the audit log, in addresses and on open pages. One that has been given
//! out never names anything else, even after its row is gone.

use crate::{Db, Result};

fn fact(table: &str) -> String {
    format!("last number of {table}")
}

impl Db {
    /// The first of `count` ids that no row of the table has ever had.
    pub(crate) fn take_numbers(&self, table: &str, count: usize) -> Result<i64> {
        let first = self.next_id(table)?.max(self.numeric_fact(&fact(table))? + 1);
        self.spend_numbers(table, first + count as i64 - 1).map(|()| first)
    }

    /// No id up to `last` is given out from now on.
    pub(crate) fn spend_numbers(&self, table: &str, last: i64) -> Result<()> {
        self.set_fact(&fact(table), &last.to_string())
    }
}
