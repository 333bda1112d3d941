use anyhow::Result;
use sites::{SiteChange, SiteView, Sites};

use super::words::print_site;
use crate::Usage;
use crate::commands::editor::{EditArgs, open, user};
use crate::output::{self, FormArgs};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Named {
    /// A host name or an address
    site: String,
    #[command(flatten)]
    print: FormArgs,
    #[command(flatten)]
    store: EditArgs,
}

#[derive(clap::Args)]
pub struct Details {
    /// Approve the site in this category, or in `none`, and make it a training example; may be repeated
    #[arg(long = "category", value_name = "NAME")]
    categories: Vec<String>,
    /// A note for editors
    #[arg(long, value_name = "TEXT")]
    annotation: Option<String>,
    /// Where a survey starts
    #[arg(long, value_name = "URL")]
    address: Option<String>,
    #[command(flatten)]
    named: Named,
}

impl Named {
    pub fn run(self, settings: &Settings, act: impl Fn(&Sites, &str, &str) -> sites::Result<SiteView>) -> Result<()> {
        let site = act(&open(&self.store, settings)?, &user(), &self.site)?;
        print_site(&site, self.print.form())?;
        for above in site.sources.iter().filter(|it| it.site != site.host && it.counts && !it.categories.is_empty()) {
            output::note(format_args!(
                "note: filters also count it as {}, through {}; `deepsonde policies` can allow it all the same",
                above.categories.join(", "),
                above.site
            ));
        }
        Ok(())
    }
}

impl Details {
    pub fn run(
        self,
        settings: &Settings,
        act: fn(&Sites, &str, &str, &SiteChange) -> sites::Result<SiteView>,
    ) -> Result<()> {
        let categories = match self.categories.iter().any(|name| name.eq_ignore_ascii_case(topics::NO_CATEGORY)) {
            true if self.categories.len() > 1 => return Err(Usage("give either `none` or categories".into()).into()),
            true => Some(Vec::new()),
            false => Some(self.categories).filter(|names| !names.is_empty()),
        };
        let change = SiteChange { annotation: self.annotation, address: self.address, categories };
        self.named.run(settings, |sites, user, site| act(sites, user, site, &change))
    }
}
