//! Recent answers, for the revisits and redirects that come later and lead to them.

use std::rc::Rc;

use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use url::Url;

use crate::file::File;

const KEPT_BYTES: u64 = 64 << 20;
/// Each answer has up to three: its address, its record's id and its digest.
const KEPT_NAMES: usize = 100_000;

pub struct Earlier {
    /// By a hash of each name, since names may be long.
    numbers: Cache<u128, u64>,
    files: Cache<u64, Rc<File>, ByLength>,
}

#[derive(Clone)]
struct ByLength;

impl Weighter<u64, Rc<File>> for ByLength {
    fn weight(&self, _: &u64, file: &Rc<File>) -> u64 {
        (size_of::<File>() + file.url.as_str().len() + file.bytes.capacity()) as u64
    }
}

impl Earlier {
    pub fn new() -> Self {
        Self { numbers: Cache::new(KEPT_NAMES), files: Cache::with_weighter(KEPT_NAMES / 10, KEPT_BYTES, ByLength) }
    }

    /// `number` is that of its record.
    pub fn keep(&mut self, number: u64, file: Rc<File>, names: &[String]) {
        keys(names, &file.url).for_each(|key| self.numbers.insert(key, number));
        self.files.insert(number, file);
    }

    /// By any of these names, else by its address.
    pub fn find(&self, names: &[String], url: &Url) -> Option<Rc<File>> {
        keys(names, url).find_map(|key| self.files.get(self.numbers.get(&key)?).cloned())
    }
}

fn keys<'a>(names: &'a [String], url: &'a Url) -> impl Iterator<Item = u128> {
    names.iter().map(String::as_str).chain([url.as_str()]).map(|name| xxhash_rust::xxh3::xxh3_128(name.as_bytes()))
}
