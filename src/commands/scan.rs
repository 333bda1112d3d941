use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fetch::{Purpose, Request, Response};
use scan::{Candidate, Findings};
use serde_json::json;
use url::Url;

use crate::input::{self, FileOrUrl};
use crate::settings::{NetworkArgs, Settings};
use crate::{output, process};

/// Show the services that one page names, and where, without asking them
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "FILE|URL")]
    page: FileOrUrl,
    /// The folder that stands for the site [default: the file's folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The address at which that folder is served
    #[arg(long, value_name = "URL", value_parser = input::address, default_value = "http://localhost/")]
    base_url: Url,
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    network: NetworkArgs,
}

impl Args {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let findings = self.scan(settings).with_context(|| format!("cannot scan {}", self.page))?;
        findings.problems.iter().for_each(|problem| output::note(format_args!("warning: {problem}")));
        if findings.candidates.is_empty() {
            output::note("The page names no service.");
        }
        for Candidate { endpoint, rule, found_in, line, code, layers } in findings.candidates {
            let (url, kind) = (endpoint.url, endpoint.kind);
            if self.json {
                output::json(&json!({
                    "url": url, "kind": kind, "rule": rule, "found_in": found_in, "line": line, "code": code, "layers": layers
                }))?;
            } else {
                output::line(format_args!("{kind} {url}\n  {found_in}:{line} ({rule})\n  {code}"))?;
            }
        }
        Ok(())
    }

    fn scan(&self, settings: &Settings) -> Result<Findings> {
        let scanner = process::scanner()?;
        match &self.page {
            FileOrUrl::File(file) => {
                let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
                Ok(scan::scan_folder(&scanner, file, self.root.as_deref().unwrap_or(folder), &self.base_url)?)
            }
            FileOrUrl::Url(url) => {
                let (runtime, fetcher) = (process::runtime()?, self.network.fetcher(settings)?);
                let get = |url: &Url| {
                    let request = Request { retries: 1, ..Request::new(url.clone(), Purpose::Crawl) };
                    runtime.block_on(fetcher.fetch(&request)).and_then(Response::successful)
                };
                let answer = get(url)?;
                let page = scan::read_page(&answer.url, &answer.body, answer.content_type());
                Ok(scan::scan_with(&scanner, page, |url| get(url).ok().map(crawl::as_file)))
            }
        }
    }
}
