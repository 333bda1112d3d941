use anyhow::{Context, Result, ensure};
use catalogue::{Described, Entry, Tagger};
use serde_json::json;

use crate::input::{self, FileOrUrl};
use crate::output::{self, count};
use crate::process;
use crate::settings::{NetworkArgs, Settings, StoreArgs};

/// Put services in the catalogue, by address or from saved descriptions
#[derive(clap::Args)]
pub struct Args {
    /// A saved description goes under the address that it names, with no request made
    #[arg(value_name = "FILE|URL", required = true)]
    services: Vec<FileOrUrl>,
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let (store, fetcher) = self.network.fetcher_with(&self.store, settings)?;
        let (tagger, runtime) = (store.read(Tagger::load)?, process::runtime()?);
        let describe = |service: &FileOrUrl| {
            let described = match service {
                FileOrUrl::Url(url) => runtime.block_on(catalogue::describe_address(&fetcher, url))?,
                FileOrUrl::File(path) => Described::saved(input::saved_description(path)?)
                    .context("it names no address of its own; give the service's address instead")?,
            };
            ensure!(!described.service.is_listing, "it only lists other services; `deepsonde crawl` follows them");
            Ok(described)
        };
        let mut failures = 0;
        for service in &self.services {
            let entry = match describe(service) {
                Ok(described) => Entry::new(described, &tagger),
                Err(error) => {
                    output::note(format_args!("cannot add {service}: {error:#}"));
                    failures += 1;
                    continue;
                }
            };
            let registered = store.write(|db| catalogue::register(db, &entry))?;
            // A reader that has gone must not keep the rest from being added.
            let _ = self.report(&entry, &registered);
        }
        ensure!(failures == 0, "{failures} of {} could not be added", self.services.len());
        Ok(())
    }

    fn report(&self, entry: &Entry, registered: &catalogue::Registered) -> std::io::Result<()> {
        let (url, kind, layers) = (&entry.endpoint.url, entry.endpoint.kind, registered.layer_count);
        if self.json {
            let (title, new) = (&entry.about.title, registered.is_new);
            return output::json(&json!({"url": url, "kind": kind, "title": title, "layer_count": layers, "new": new}));
        }
        let outcome = if registered.is_new { "added" } else { "known" };
        output::line(format_args!("{outcome}  {:6}  {url} ({})", kind.as_str(), count(layers, "layer")))
    }
}
