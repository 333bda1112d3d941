use anyhow::Result;
use sites::audit::{Entry, Query};

use super::sites::open;
use crate::output;
use crate::settings::{Settings, StoreArgs};

/// Show who changed what and when, the latest first
#[derive(clap::Args)]
pub struct Args {
    /// Only changes to this site, category or filter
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
    /// How many to list, at most 1000 [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let [subject, user, action, since, until] =
            [self.subject, self.user, self.action, self.since, self.until].map(Option::unwrap_or_default);
        let query = Query { user, action, subject, since, until, offset: 0, limit: self.limit };
        let found = open(&self.store, settings)?.audit_log(&query)?;
        let shown = |value: serde_json::Value| if value.is_null() { String::new() } else { value.to_string() };
        let row = |it: Entry| [it.at, it.user, it.action, it.subject, shown(it.before), shown(it.after)];
        match found.items.is_empty() {
            true => output::note("Nothing matches."),
            false if self.json => found.items.iter().try_for_each(output::json)?,
            false => {
                output::table(["at", "user", "action", "subject", "before", "after"], found.items.into_iter().map(row))?
            }
        }
        if found.more {
            output::note("There is more: raise --limit, or go back with --until.");
        }
        Ok(())
    }
}
