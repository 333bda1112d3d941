use anyhow::Result;
use sites::audit::{Entry, Order, Query};

use super::editor::open;
use super::sites::keyword;
use crate::output::{self, FormArgs, PartArgs};
use crate::settings::{Settings, StoreArgs};

/// Show who changed what and when, the latest first
#[derive(clap::Args)]
pub struct Args {
    /// Only changes to this site, category, filter or user
    subject: Option<String>,
    /// Only changes by this user
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Only this action, such as site.change
    #[arg(long)]
    action: Option<String>,
    /// From this day or time on, such as 2026-03-31
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Up to and with this day or time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// time, user, action or subject
    #[arg(long, default_value = "time", value_parser = keyword::<Order>)]
    sort: Order,
    /// Sort from the earliest time [default for names]
    #[arg(long, conflicts_with = "descending")]
    ascending: bool,
    /// Sort from the last name [default for times]
    #[arg(long)]
    descending: bool,
    #[command(flatten)]
    part: PartArgs,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let [subject, user, action, since, until] =
            [self.subject, self.user, self.action, self.since, self.until].map(Option::unwrap_or_default);
        let PartArgs { offset, limit } = self.part;
        let descending = (self.ascending || self.descending).then_some(self.descending);
        let query = Query { user, action, subject, since, until, sort: self.sort, descending, offset, limit };
        let found = open(&self.store, settings)?.audit_log(&query)?;
        let shown = |value: serde_json::Value| if value.is_null() { String::new() } else { value.to_string() };
        let row = |it: Entry| {
            [it.at, it.user, it.action, sites::readable_address(&it.subject), shown(it.before), shown(it.after)]
        };
        let headings = ["at", "user", "action", "subject", "before", "after"];
        Ok(output::part(found, offset, self.print.form(), headings, row)?)
    }
}
