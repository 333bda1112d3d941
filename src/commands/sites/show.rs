use anyhow::Result;
use sites::{CategoryEvidence, SourceView};

use super::words::summary;
use crate::commands::editor::open;
use crate::output;
use crate::settings::{Settings, StoreArgs};

const TERMS_SHOWN: usize = 6;

/// Show a site with its pages, and why it has its categories
#[derive(clap::Args)]
pub struct Args {
    /// A host name or an address
    site: String,
    /// Print it all as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let explained = open(&self.store, settings)?.explain_site(&self.site)?;
        if self.json {
            return Ok(output::json(&explained)?);
        }
        if let Some(subdomain) = &explained.covers {
            output::line(format_args!("{subdomain} is covered by {}.", sites::readable_host(&explained.site.host)))?;
        }
        output::line(summary(&explained.site))?;
        if !explained.site.annotation.is_empty() {
            output::line(&explained.site.annotation)?;
        }
        if !explained.site.sources.is_empty() {
            let row = |it: &SourceView| {
                let categories = if it.categories.is_empty() { "none".into() } else { it.categories.join(", ") };
                [
                    it.name(),
                    it.site.clone(),
                    categories,
                    it.reason.as_ref().map_or("yes".into(), |it| format!("no: {it}")),
                ]
            };
            output::line("")?;
            output::table(["source", "site", "categories", "counts"], explained.site.sources.iter().map(row))?;
        }
        if !explained.evidence.is_empty() {
            let row = |it: CategoryEvidence| {
                let terms: Vec<String> = it.terms.into_iter().take(TERMS_SHOWN).map(|it| it.term).collect();
                [it.category, it.pages.to_string(), it.near.to_string(), it.needed.to_string(), terms.join(", ")]
            };
            output::line("")?;
            output::table(
                ["category", "pages", "near (half)", "needed", "terms"],
                explained.evidence.into_iter().map(row),
            )?;
        }
        if !explained.pages.is_empty() {
            let rows = explained.pages.into_iter().map(|page| [page.address, page.categories.join(", "), page.title]);
            output::line("")?;
            output::table(["page", "categories", "title"], rows)?;
        }
        Ok(())
    }
}
