//! A page, script or config read into text, links and service candidates, each with its evidence.
//!
//! [`read_page`] reads the HTML. A [`PageScan`] then asks its caller for the files that the page loads and,
//! if a byte search shows that they can hold a map, has a child process *summarise* each file and *link*
//! the summaries into candidates. `docs/scanning.md` describes the method.

mod archive;
mod charset;
mod child;
mod engine;
mod evidence;
mod folder;
mod knowledge;
mod link;
mod page;
mod page_scan;
mod scanner;
mod shape;
mod source;
mod summary;

use serde::{Deserialize, Serialize};
use url::Url;

pub use archive::{ArchiveScan, Archived, is_archive};
pub use child::run_worker;
pub use folder::{scan_folder, scan_with};
pub use page::{Link, Links, Page, read_page};
pub use page_scan::{PageScan, Step};
pub use scanner::Scanner;

/// For a page's markup, and again for its scripts.
const MAX_CANDIDATES: usize = 3000;

/// An address that is probably a service, and why.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub endpoint: ogc::Endpoint,
    pub rule: String,
    /// The address of the file that holds it.
    pub found_in: String,
    pub line: u32,
    pub code: String,
    /// The layers that the page asks for.
    pub layers: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub candidates: Vec<Candidate>,
    pub is_map: bool,
    pub libraries: Vec<String>,
    /// Limits that were hit, in words for the user.
    pub problems: Vec<String>,
}

/// A file that a [`PageScan`] asked for.
#[derive(Clone)]
pub struct File {
    /// After redirects.
    pub url: Url,
    pub content_type: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    /// Whether it is a script or config. Its name counts first, since servers label those as anything.
    fn is_code(&self) -> bool {
        let by_type = |media: &String| knowledge::occurs("script json", media);
        shape::loaded_extension(self.url.path()).is_some() || self.content_type.as_ref().is_some_and(by_type)
    }
}
