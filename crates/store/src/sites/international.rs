//! Hosts in other letters than ASCII. They are stored in punycode, of which a part says nothing.

use super::Site;
use super::postings::{PAGE_SLOTS, Refiling};
use crate::{Db, Result};

pub(super) const PUNYCODE: &str = "xn--";

/// A host as people write it.
pub fn unicode_name(host: &str) -> String {
    if !host.contains(PUNYCODE) {
        return host.into();
    }
    let (name, outcome) = idna::domain_to_unicode(host);
    outcome.map_or_else(|_| host.into(), |()| name)
}

impl Db {
    /// Format 1 filed these sites under the words of their punycode alone.
    pub(crate) fn file_international_names(&self) -> Result<()> {
        self.walk("sites", "host LIKE '%xn--%'", |rows| {
            let mut refiling = Refiling::default();
            for mut row in rows {
                let words = Site::words_of_name(&unicode_name(&row.get::<String>("host")?));
                refiling.change(row.get::<i64>("id")? * PAGE_SLOTS, &Default::default(), &words);
            }
            refiling.write(self)
        })
    }
}
