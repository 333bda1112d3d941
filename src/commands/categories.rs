use anyhow::Result;
use clap::Subcommand;
use sites::{CategoryChange, CategoryView, Sites};

use super::editor::{EditArgs, open, user};
use super::lists::with_progress;
use crate::output;
use crate::settings::Settings;

/// The tree of site categories
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the tree, with the number of sites and examples
    List(Common),
    /// Create a category
    Add(Details),
    /// Change a category
    Set(Details),
    /// Give a category another name; filters and policies that use the old one go on blocking it
    Rename {
        #[command(flatten)]
        named: Named,
        /// Its name from now on
        new_name: String,
    },
    /// Move a category's sites, examples and name into another; this cannot be undone
    Merge {
        #[command(flatten)]
        named: Named,
        /// The category that remains
        into: String,
    },
    /// Delete a category softly: filters forget it, and its sites and examples are kept
    Delete(Named),
    /// Bring a deleted category back
    Restore(Named),
    /// Show which sites would gain or lose a category if its draft were published
    Preview(Named),
    /// Show every draft with its authors and edits, and what publishing all of them would do to sites
    Drafts(Common),
}

#[derive(clap::Args)]
struct Common {
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: EditArgs,
}

#[derive(clap::Args)]
struct Named {
    /// The category's name
    name: String,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Details {
    /// The category above it; "" puts it at the top
    #[arg(long, value_name = "NAME")]
    parent: Option<String>,
    /// What belongs to it, for editors
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The percentage of a site's pages that gives the site this category
    #[arg(long, value_name = "PERCENT")]
    share: Option<u32>,
    /// The least number of such pages; 0 asks for two, unless the site has only one
    #[arg(long, value_name = "N")]
    least_pages: Option<u32>,
    #[command(flatten)]
    named: Named,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self.command {
            Command::List(common) => common.print(open(&common.store, settings)?.categories()?),
            Command::Add(details) => details.run(settings, Sites::create_category),
            Command::Set(details) => details.run(settings, Sites::change_category),
            Command::Rename { named, new_name } => {
                named.run(settings, |sites, user, name| sites.rename_category(user, name, &new_name))
            }
            Command::Merge { named, into } => named.run(settings, |sites, user, name| {
                let merged = with_progress(|progress| sites.merge_category(user, name, &into, progress))?;
                merged.reasons.iter().for_each(|reason| output::note(format_args!("note: {reason}")));
                Ok(merged.category)
            }),
            Command::Delete(named) => named.run(settings, Sites::delete_category),
            Command::Restore(named) => named.run(settings, Sites::restore_category),
            Command::Drafts(common) => common.drafts(settings),
            Command::Preview(named) => named.preview(settings),
        }
    }
}

impl Details {
    fn run(
        self,
        settings: &Settings,
        act: fn(&Sites, &str, &str, &CategoryChange) -> sites::Result<CategoryView>,
    ) -> Result<()> {
        let change = CategoryChange {
            description: self.description,
            parent: self.parent,
            share: self.share,
            least_pages: self.least_pages,
        };
        self.named.run(settings, |sites, user, name| act(sites, user, name, &change))
    }
}

impl Named {
    fn run(self, settings: &Settings, act: impl Fn(&Sites, &str, &str) -> sites::Result<CategoryView>) -> Result<()> {
        self.common.print(vec![act(&open(&self.common.store, settings)?, &user(), &self.name)?])
    }

    fn preview(self, settings: &Settings) -> Result<()> {
        let preview = open(&self.common.store, settings)?.preview(&self.name)?;
        if self.common.json {
            return Ok(output::json(&preview)?);
        }
        Ok(super::profiles::print_preview(preview)?)
    }
}

impl Common {
    fn drafts(&self, settings: &Settings) -> Result<()> {
        let sites = open(&self.store, settings)?;
        let preview = crate::progress::during("Trying the drafts on surveyed sites", |_| sites.preview_drafts())?;
        if self.json {
            return Ok(output::json(&preview)?);
        }
        let drafts = preview.drafts.into_iter().map(|it| [it.category, it.authors.join(", "), it.changes.join("; ")]);
        output::table(["draft", "authors", "changes"], drafts)?;
        output::line(format_args!("\nTogether, on {}:", output::count(preview.sites_checked, "surveyed site")))?;
        let effects =
            preview.effects.into_iter().map(|it| [it.category, it.gained.len().to_string(), it.lost.len().to_string()]);
        Ok(output::table(["category", "would gain it", "would lose it"], effects)?)
    }

    fn print(&self, categories: Vec<CategoryView>) -> Result<()> {
        if categories.is_empty() {
            output::note("There are no categories yet; `deepsonde train` and `deepsonde sites import` create them.");
            return Ok(());
        }
        if self.json {
            return Ok(categories.iter().try_for_each(output::json)?);
        }
        let row = |it: CategoryView| {
            let aliases =
                if it.aliases.is_empty() { String::new() } else { format!(" (also {})", it.aliases.join(", ")) };
            let name =
                format!("{}{}{aliases}{}", "· ".repeat(it.level), it.name, if it.deleted { " (deleted)" } else { "" });
            let stages = [(it.published, "published"), (it.draft, "draft")];
            let profile: Vec<&str> = stages.into_iter().filter_map(|(has, stage)| has.then_some(stage)).collect();
            [
                name,
                it.all_sites.to_string(),
                it.examples.to_string(),
                profile.join(", "),
                format!("{} %", it.share),
                it.description,
            ]
        };
        Ok(output::table(
            ["category", "sites", "examples", "profile", "share", "description"],
            categories.into_iter().map(row),
        )?)
    }
}
