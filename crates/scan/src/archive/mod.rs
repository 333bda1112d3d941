//! The pages and services of a web archive, scanned in one pass.
//!
//! `reader` gives the `answers` in the `records` of each WARC file, whatever its packing. Pages go to `pages`, where
//! they may wait for their scripts. `services` tells the answers of map services, and `earlier` keeps answers for the
//! revisits that stand for them.

mod answers;
mod earlier;
mod head;
mod pages;
mod reader;
mod records;
mod services;
mod wacz;

use std::io::{self, BufRead, BufReader};
use std::rc::Rc;
use std::sync::Arc;

use quick_cache::unsync::Cache;
use url::Url;

use crate::file::File;
use crate::findings::{Candidate, Findings};
use crate::scanner::Scanner;
use answers::Answer;
use earlier::Earlier;
use pages::Pages;
use reader::Reader;
pub use reader::is_archive;

/// A redirect's target is archived soon after it, and a map's tiles stand together.
const KNOWN_REDIRECTS: usize = 10_000;
const KNOWN_SERVICES: usize = 10_000;

pub enum Archived {
    Page {
        url: String,
        findings: Findings,
    },
    /// One that answered the archiver.
    Service(Candidate),
    /// A fault of the archive that did not end it, in words for the user.
    Warning(String),
}

/// An iterator over what an archive holds. A damaged archive ends with an error, after all that could be read.
pub struct ArchiveScan<'a> {
    reader: Reader<'a>,
    pages: Pages,
    /// Apart, so that the many pages do not push the scripts out.
    earlier_pages: Earlier,
    earlier_files: Earlier,
    /// From an address that has not come yet to the one that a redirect or a revisit had it stand for.
    redirects: Cache<Url, Url>,
    /// By their identity.
    told_services: Cache<String, ()>,
    service: Option<Candidate>,
}

impl<'a> ArchiveScan<'a> {
    /// The input is a WARC file, plain or packed with gzip, xz or Zstandard, or a WACZ.
    pub fn new(scanner: &Arc<Scanner>, input: impl BufRead + 'a) -> io::Result<Self> {
        Ok(Self::reading(scanner, Reader::of_stream(input)?))
    }

    /// As [`ArchiveScan::new`], which has to copy a WACZ before it can read it.
    pub fn of_file(scanner: &Arc<Scanner>, mut input: BufReader<std::fs::File>) -> io::Result<Self> {
        if input.fill_buf()?.starts_with(reader::ZIP_MAGIC) && input.get_ref().metadata()?.is_file() {
            return Ok(Self::reading(scanner, Reader::of_zip(input.into_inner())?));
        }
        Self::new(scanner, input)
    }

    fn reading(scanner: &Arc<Scanner>, reader: Reader<'a>) -> Self {
        Self {
            reader,
            pages: Pages::new(Arc::clone(scanner)),
            earlier_pages: Earlier::new(),
            earlier_files: Earlier::new(),
            redirects: Cache::new(KNOWN_REDIRECTS),
            told_services: Cache::new(KNOWN_SERVICES),
            service: None,
        }
    }

    fn take(&mut self, answer: Answer) {
        match answer {
            Answer::Text { file, names } => {
                let file = Rc::new(file);
                let earlier = if is_page(&file) { &mut self.earlier_pages } else { &mut self.earlier_files };
                earlier.keep(self.reader.records, Rc::clone(&file), &names);
                self.take_text(&file);
            }
            Answer::Other { url, media_type } => self.tell(services::asked_by(&url, &media_type)),
            Answer::Revisit { url, original, names } => {
                match self.earlier_files.find(&names, &original).or_else(|| self.earlier_pages.find(&names, &original))
                {
                    Some(same) if same.url == url => {}
                    Some(same) => self.take_text(&File { url, ..File::clone(&same) }),
                    None if original == url => {}
                    None => self.redirects.insert(original, url),
                }
            }
            Answer::Redirect { from, to } => {
                let asked = self.redirects.remove(&from).map_or(from, |(_, asked)| asked);
                match self.earlier_files.find(&[], &to) {
                    Some(target) => self.pages.arrive(&asked, Some(File::clone(&target))),
                    None => self.redirects.insert(to, asked),
                }
            }
            Answer::Missing(url) => self.pages.arrive(&url, None),
        }
    }

    fn take_text(&mut self, file: &File) {
        if is_page(file) {
            return self.pages.start(self.reader.records, file);
        }
        let asked = || services::asked_by(&file.url, file.content_type.as_deref().unwrap_or_default());
        self.tell(services::described_by(file).or_else(asked));
        if let Some((_, asked)) = self.redirects.remove(&file.url) {
            self.pages.arrive(&asked, Some(file.clone()));
        }
        self.pages.arrive(&file.url, Some(file.clone()));
    }

    fn tell(&mut self, service: Option<Candidate>) {
        let Some(service) = service else { return };
        let identity = service.endpoint.identity();
        if self.told_services.get(&identity).is_none() {
            self.told_services.insert(identity, ());
            self.service = Some(service);
        }
    }

    fn next_fault(&mut self) -> Option<io::Result<Archived>> {
        match std::mem::take(&mut self.reader.wrong_lengths) {
            0 => self.reader.damage.take().map(Err),
            count => Some(Ok(Archived::Warning(format!(
                "{count} of the records state a wrong length; each was read up to the start of the next"
            )))),
        }
    }
}

impl Iterator for ArchiveScan<'_> {
    type Item = io::Result<Archived>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(service) = self.service.take() {
                return Some(Ok(Archived::Service(service)));
            }
            if let Some((url, findings)) = self.pages.done.pop() {
                return Some(Ok(Archived::Page { url, findings }));
            }
            let answer = if self.pages.are_too_many() { None } else { self.reader.next_answer() };
            match answer {
                Some(answer) => self.take(answer),
                None if self.pages.finish_oldest() => {}
                None => return self.next_fault(),
            }
        }
    }
}

fn is_page(file: &File) -> bool {
    let is_html = file.content_type.as_ref().map(|media| media.contains("html"));
    is_html.unwrap_or_else(|| crate::scanner::is_page(&file.bytes)) && !file.is_code()
}
