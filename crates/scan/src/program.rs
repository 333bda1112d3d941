//! All that an analysis may look at: the summaries of a page's files, and the page's address.

use std::collections::BTreeMap;

use url::Url;

use crate::knowledge::signs::Signs;
use crate::page_address::{PageAddress, folder_of};
use crate::shape::Base;
use crate::summary::Summary;

pub struct ProgramFile<'a> {
    /// `None` for code within the page.
    pub url: Option<&'a Url>,
    pub code: &'a Summary,
}

pub struct Program<'a> {
    pub page: &'a PageAddress<'a>,
    pub signs: Signs,
    /// There is at least one.
    pub files: Vec<ProgramFile<'a>>,
    /// The files that the page runs itself, in order.
    pub entries: Vec<usize>,
    /// Every address that was asked for, and its file if there is one.
    pub addresses: &'a BTreeMap<Url, Option<usize>>,
}

impl<'a> Program<'a> {
    /// A page that holds this code, and loads nothing.
    pub fn of_code(page: &'a PageAddress<'a>, signs: Signs, code: &'a Summary) -> Self {
        static NO_ADDRESSES: BTreeMap<Url, Option<usize>> = BTreeMap::new();
        Self { page, signs, files: vec![ProgramFile { url: None, code }], entries: vec![0], addresses: &NO_ADDRESSES }
    }

    pub fn code(&self, file: u32) -> &'a Summary {
        self.files[file as usize].code
    }

    pub fn address_of(&self, file: u32) -> &'a Url {
        self.files[file as usize].url.unwrap_or_else(|| self.page.whole_base())
    }

    pub fn folder_of(&self, file: u32) -> &'a str {
        self.files[file as usize].url.map_or_else(|| self.page.folder(), folder_of)
    }

    /// Resolves a reference as a module does, against the address of its own file.
    pub fn beside(&self, file: u32, reference: &str) -> Option<Url> {
        match self.files[file as usize].url {
            Some(url) => url.resolve(reference),
            None => self.page.resolve(reference),
        }
    }
}
