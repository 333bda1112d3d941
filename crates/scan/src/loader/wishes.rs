//! The files that are asked for, within the budget for guesses.

use foldhash::HashSet;
use url::Url;

use super::places::import_address;
use crate::job::{Need, Wishes};
use crate::knowledge::{files, stock};
use crate::program::Program;
use crate::shape;
use crate::warning::{Limit, MAX_FILES, MAX_GUESSES};

pub struct Loader<'a> {
    program: &'a Program<'a>,
    pub wishes: Wishes,
    asked: HashSet<Url>,
    guesses: usize,
    /// The limit that kept a file from being asked for.
    pub limit: Option<Limit>,
}

impl<'a> Loader<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self { program, wishes: Wishes::default(), asked: HashSet::default(), guesses: 0, limit: None }
    }

    /// Static imports are known without running anything, so all of them are brought first. Says if any is wanted.
    pub fn want_imports(&mut self) -> bool {
        let program = self.program;
        for (file, number) in program.files.iter().zip(0..) {
            for specifier in &file.code.imports {
                self.first_of(import_address(program, number, file.code.text(*specifier)), Need::Loaded);
            }
        }
        self.wishes.has_fallbacks = !self.wishes.wanted.is_empty();
        self.wishes.has_fallbacks
    }

    /// The first of these files that exists. One that has not been asked for yet is wanted.
    pub fn first_of(&mut self, places: impl IntoIterator<Item = Url>, need: Need) -> Option<u32> {
        let mut places = places.into_iter().filter(|url| url.scheme().starts_with("http"));
        let mut first_tried = None;
        while let Some(mut url) = places.next() {
            url.set_fragment(None);
            match self.program.addresses.get(&url) {
                Some(Some(file)) => return Some(*file as u32),
                Some(None) => first_tried = first_tried.or(Some(url)),
                None if stock::by_address(&url).is_some() || stock::is_idle_file(&url) => return None,
                None => {
                    if self.asked.insert(url.clone()) {
                        self.wishes.wanted.push((url.clone(), need));
                    }
                    if places.any(|other| other != url) {
                        self.wishes.has_fallbacks = true;
                        return None;
                    }
                    first_tried = first_tried.or(Some(url));
                }
            }
        }
        let is_news = |url: &Url| need == Need::Loaded && !self.wishes.missing.contains(url);
        let missing = first_tried.filter(|url| self.wishes.missing.len() < MAX_FILES && is_news(url));
        self.wishes.missing.extend(missing);
        None
    }

    /// Whether a string that ends like the name of a script or config is worth a request. If so, it counts as a guess.
    pub fn may_guess(&mut self, name: &str, extension: &str, named_in: u32) -> bool {
        let code = self.program.code(named_in);
        // A bundle's bare "three.js" is a word, and data files name more data than layers.
        let is_word = extension.ends_with("js") && !name.contains('/') && code.is_bundle();
        let is_foreign = shape::is_absolute(name) && !name.contains(self.program.page.authority());
        let is_foreign_data =
            is_foreign && (code.is_config || extension == "xml") && !files::may_be_shared_config(name);
        let is_data_table = matches!(extension, "csv" | "tsv") && !files::may_list_layers(name);
        if is_word || is_foreign_data || is_data_table {
            return false;
        }
        if self.guesses == MAX_GUESSES {
            self.limit = Some(Limit::Guesses);
            return false;
        }
        self.guesses += 1;
        true
    }
}
