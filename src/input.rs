//! Arguments that name a file or a web address.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use ogc::Service;
use url::Url;

#[derive(Clone)]
pub enum FileOrUrl {
    File(PathBuf),
    Url(Url),
}

impl FromStr for FileOrUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // `maps.zip` and `app.py` are host names too, so an address needs a scheme or a path to count as one.
        let may_be_address = text.contains('/') || text.starts_with("www.");
        match crawl::parse_typed(text).filter(|_| may_be_address && !Path::new(text).exists()) {
            Some(url) => Ok(Self::Url(url)),
            None if text.contains("://") => Err("only http and https addresses can be read".into()),
            None => Ok(Self::File(text.into())),
        }
    }
}

impl fmt::Display for FileOrUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}

pub fn address(text: &str) -> Result<Url, String> {
    crawl::parse_typed(text).ok_or_else(|| "write a web address such as https://example.org/maps".into())
}

pub fn saved_description(path: &Path) -> Result<Service> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the reader to refuse it.
    let read = |file: std::fs::File| file.take(ogc::MAX_DESCRIPTION_BYTES as u64 + 1).read_to_end(&mut bytes);
    std::fs::File::open(path).and_then(read).context("cannot read the file")?;
    Ok(ogc::read(&bytes, None)?)
}
