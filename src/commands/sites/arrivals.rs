use anyhow::Result;
use sites::{ArrivalQuery, ArrivalState, ArrivalView};

use super::words::{keyword, word};
use crate::commands::editor::open;
use crate::output::{self, FormArgs, PartArgs};
use crate::settings::{Settings, StoreArgs};

/// List the sites that profiles and editors have put into categories, the newest first
#[derive(clap::Args)]
pub struct Args {
    /// Only this category and those below it
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
    /// waiting, given, leaving, approved, added or rejected [default: all but rejected]
    #[arg(long, value_parser = keyword::<ArrivalState>)]
    state: Option<ArrivalState>,
    /// Joined on this day or time or later, such as 2026-03-31
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Joined up to and with this day or time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    #[command(flatten)]
    part: PartArgs,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let PartArgs { offset, limit } = self.part;
        let [category, since, until] = [self.category, self.since, self.until].map(Option::unwrap_or_default);
        let query = ArrivalQuery { category, state: self.state, since, until, offset, limit };
        let found = open(&self.store, settings)?.arrivals(&query)?;
        let row = |it: ArrivalView| {
            let [reviewed, by] = [it.reviewed, it.reviewed_by].map(Option::unwrap_or_default);
            [sites::readable_host(&it.host), it.category, word(&it.state), it.joined, reviewed, by]
        };
        let headings = ["site", "category", "state", "joined", "reviewed", "by"];
        Ok(output::part(found, offset, self.print.form(), headings, row)?)
    }
}
