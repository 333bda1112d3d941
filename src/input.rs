//! Arguments that name a file or a web address, and secrets that are typed.

use std::fmt;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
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
    Ok(std::fs::File::open(path).and_then(catalogue::describe_file).context("cannot read the file")??)
}

/// Never a flag, which other users of the machine and the shell's history would see.
pub fn secret(noun: &str) -> Result<String> {
    if !io::stdin().is_terminal() {
        let line = io::stdin()
            .lines()
            .next()
            .with_context(|| format!("standard input holds no {noun}; send it as one line"))?;
        let line = line.with_context(|| format!("cannot read the {noun} from standard input"))?;
        return Ok(line.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned());
    }
    let terminal = console::Term::stderr();
    let ask = |prompt: &str| terminal.write_str(prompt).and_then(|()| terminal.read_secure_line());
    let typed = ask(&format!("The {noun}: "))?;
    ensure!(typed == ask("The same again: ")?, "the two {noun}s differ; try again");
    Ok(typed)
}
