//! What `crawl`, `run` and `demo` share: the options of a crawl, and its live progress.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use crawl::{Crawler, Focus, Options, Progress, Scope};
use indicatif::ProgressBar;
use serde::Deserialize;
use store::Store;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::Usage;
use crate::output::{self, count};
use crate::settings::Settings;

const CONNECTIONS: usize = 1024;

/// The `[crawl]` table of the settings file, and the flags that override it.
#[derive(Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrawlSettings {
    /// What to steer by: maps, land-cover, a published profile, or none to follow every link [default: maps]
    #[arg(long, env = "DEEPSONDE_TOPIC", value_name = "NAME")]
    topic: Option<String>,
    /// How many hosts are crawled at once [default: 1024]
    #[arg(long, env = "DEEPSONDE_CONNECTIONS", value_name = "N")]
    connections: Option<NonZeroUsize>,
    /// Follow only pages on this host; may be repeated
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',', help_heading = "Scope")]
    hosts: Vec<String>,
    /// Follow only pages in this domain and its subdomains; may be repeated
    #[arg(long = "domain", value_name = "DOMAIN", value_delimiter = ',', help_heading = "Scope")]
    domains: Vec<String>,
    /// Follow only addresses that match this regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", help_heading = "Scope")]
    include: Vec<String>,
    /// Follow no address that matches this regular expression; may be repeated
    #[arg(long, value_name = "PATTERN", help_heading = "Scope")]
    exclude: Vec<String>,
    /// Follow links no further than this from a seed
    #[arg(long, value_name = "N", help_heading = "Scope")]
    max_depth: Option<u32>,
}

impl CrawlSettings {
    pub fn options(&self, settings: &Settings, store: &Store) -> Result<Options> {
        let file = &settings.crawl;
        let topic = self.topic.as_deref().or(file.topic.as_deref()).unwrap_or("maps");
        let unknown = || {
            Usage(format!(
                "there is no topic \"{topic}\"; use maps, land-cover, none, or a published one of `deepsonde profiles list`"
            ))
        };
        Ok(Options {
            focus: Focus::named(store, topic)?.ok_or_else(unknown)?,
            scope: Scope {
                hosts: either(&self.hosts, &file.hosts, host_name)?,
                domains: either(&self.domains, &file.domains, host_name)?,
                include: either(&self.include, &file.include, pattern)?,
                exclude: either(&self.exclude, &file.exclude, pattern)?,
                max_depth: self.max_depth.or(file.max_depth),
            },
            max_pages: None,
            connections: self.connections.or(file.connections).map_or(CONNECTIONS, NonZeroUsize::get),
            continuous: false,
        })
    }
}

fn either<T>(flags: &[String], file: &[String], parse: fn(&str) -> Result<T, Usage>) -> Result<Vec<T>, Usage> {
    if flags.is_empty() { file } else { flags }.iter().map(|text| parse(text)).collect()
}

fn host_name(text: &str) -> Result<String, Usage> {
    let bare = text.split_once("://").map_or(text, |(_, rest)| rest).trim().trim_start_matches(['*', '.']);
    let host = Url::parse(&format!("http://{bare}")).ok().and_then(|url| url.host_str().map(Into::into));
    host.ok_or_else(|| Usage(format!("\"{text}\" is no host name; write it as example.org")))
}

fn pattern(text: &str) -> Result<regex::Regex, Usage> {
    regex::Regex::new(text).map_err(|error| Usage(format!("\"{text}\" is no regular expression: {error}")))
}

pub fn describe(progress: &Progress) -> String {
    format!(
        "{}, {} queued, {}, {}",
        count(progress.pages.load(Relaxed), "page"),
        progress.queued.load(Relaxed),
        count(progress.services.load(Relaxed), "new service"),
        count(progress.errors.load(Relaxed), "error")
    )
}

/// Runs the crawler, printing each new service once it is stored.
pub fn watch(crawler: Crawler, runtime: &Runtime, stop: &CancellationToken, json: bool) -> Result<()> {
    let (progress, spinner) = (crawler.progress(), ProgressBar::new_spinner());
    let is_terminal = std::io::stderr().is_terminal();
    let (running, ended) = channel::<()>();
    let outcome = std::thread::scope(|scope| {
        let spinner = &spinner;
        scope.spawn(move || {
            let (pause, mut shown) = (Duration::from_millis(if is_terminal { 100 } else { 10_000 }), String::new());
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let message = describe(&progress);
                if !is_terminal && message != shown {
                    output::note(&message);
                }
                spinner.set_message(message.clone());
                spinner.tick();
                shown = message;
            }
        });
        let _running = running;
        // What is found is stored whether or not anyone still reads the output.
        crawler.run(runtime.handle(), stop, |found| drop(spinner.suspend(|| print(&found, json))))
    });
    spinner.finish_and_clear();
    Ok(outcome?)
}

fn print(found: &crawl::Found, json: bool) -> std::io::Result<()> {
    if json {
        return output::json(found);
    }
    let (kind, url, title) = (found.endpoint.kind, &found.endpoint.url, found.title.as_deref().unwrap_or_default());
    output::line(format_args!("{:6}  {url}  {title:.100} ({})", kind.as_str(), count(found.layer_count, "layer")))
}
