use anyhow::Result;
use sites::{PageView, Query, ReviewQuery, SiteView, Sort, Status};

use super::words::{keyword, remarks, word};
use crate::commands::editor::open;
use crate::output::{self, FormArgs};
use crate::settings::{Settings, StoreArgs};

/// Search sites or their pages
#[derive(clap::Args)]
pub struct Args {
    /// Words of the pages, the annotation or the host
    words: Vec<String>,
    /// The start of the host; * stands for any characters
    #[arg(long, value_name = "PATTERN")]
    host: Option<String>,
    /// Only this category and those below it
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
    /// Only the sites of this subscription or import
    #[arg(long, value_name = "NAME")]
    list: Option<String>,
    /// new, classified, approved, unreachable, deleted or unlisted [default: all but the last two]
    #[arg(long, value_parser = keyword::<Status>)]
    status: Option<Status>,
    /// host, address, rating, status, created, changed, surveyed or reported
    #[arg(long, default_value = "host", value_parser = keyword::<Sort>)]
    sort: Sort,
    /// Sort from the highest or latest
    #[arg(long)]
    descending: bool,
    /// List pages instead of sites
    #[arg(long)]
    pages: bool,
    /// List the review queue: verdicts that are held back, then the least sure, then sites that cannot be read
    #[arg(long, conflicts_with_all = ["words", "host", "list", "status", "sort", "descending", "pages"])]
    review: bool,
    /// Only the random sample of `sites accuracy --draw`
    #[arg(long, requires = "review")]
    sample: bool,
    /// How many to list, at most 1000 [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: StoreArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let sites = open(&self.store, settings)?;
        let query = Query {
            q: self.words.join(" "),
            host: self.host.clone().unwrap_or_default(),
            category: self.category.clone().unwrap_or_default(),
            list: self.list.clone().unwrap_or_default(),
            status: self.status,
            sort: self.sort,
            descending: self.descending,
            offset: self.offset,
            limit: self.limit,
            ..Query::default()
        };
        if self.pages {
            let row = |page: PageView| [page.address, page.categories.join(", "), page.title];
            let found = sites.search_pages(&query)?;
            return Ok(output::part(found, self.offset, self.print.form(), ["address", "categories", "title"], row)?);
        }
        let review = ReviewQuery {
            category: query.category.clone(),
            sample: self.sample,
            offset: self.offset,
            limit: self.limit,
        };
        let found = if self.review { sites.review_queue(&review) } else { sites.search_sites(&query) };
        let row = |site: SiteView| {
            let remarks = remarks(&site).join("; ");
            let confidence = site.confidence.map(|it| format!("{it:.2}")).unwrap_or_default();
            let sources = site.counting_sources().join("; ");
            [
                sites::readable_host(&site.host),
                word(&site.status),
                site.categories.join(", "),
                confidence,
                site.pages.to_string(),
                site.rating.to_string(),
                sources,
                remarks,
            ]
        };
        let headings = ["site", "status", "categories", "confidence", "pages", "rating", "from", "remarks"];
        Ok(output::part(found?, self.offset, self.print.form(), headings, row)?)
    }
}
