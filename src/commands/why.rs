use std::io;

use anyhow::Result;
use crawl::why::{self, Account, Explanation, Fact, Subject};

use crate::output;
use crate::settings::{Settings, StoreArgs};

/// Say what became of an address or a host: how it was reached, what it answered, and what stopped it
#[derive(clap::Args)]
pub struct Args {
    /// A page, script, service or catalogue, or a whole host
    #[arg(value_name = "URL|HOST")]
    subject: Subject,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let explanation = self.store.open(settings)?.snapshot(|db| why::explain(db, &self.subject))?;
        Ok(if self.json { output::json(&explanation) } else { print(&explanation) }?)
    }
}

fn print(explanation: &Explanation) -> io::Result<()> {
    let title = |account: &Account| format!("{}, as {}", account.url, account.role());
    let mut blocks: Vec<String> = explanation.summary.iter().cloned().collect();
    blocks.extend(
        explanation.nearest.iter().map(|it| block(format!("The nearest address is {}", title(it)), it.facts())),
    );
    blocks.extend(explanation.host.iter().map(|host| block(format!("The host {}", host.name), host.facts())));
    blocks.extend(explanation.addresses.iter().map(|account| block(title(account), account.facts())));
    if !explanation.unread.is_empty() {
        blocks.push(block(
            "The whole crawl, where any of these may name it".into(),
            why::unread_facts(&explanation.unread),
        ));
    }
    output::line(blocks.join("\n\n"))
}

fn block(title: String, facts: Vec<Fact>) -> String {
    let mut text = title;
    for Fact { label, lines } in facts {
        for (number, line) in lines.iter().enumerate() {
            text += &format!("\n  {:12}  {}", if number == 0 { label } else { "" }, line.replace('\n', " "));
        }
    }
    text
}
