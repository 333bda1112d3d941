//! A catalogue for others: its public services as JSON lines, with no user, key, site or history.
//!
//! The first line names the format. Each further one holds a service's address, its description and its layers.

use std::io::{self, BufRead, BufReader, Read, Write};

use catalogue::{Described, Entry, Tagger};
use fetch::{Fetcher, Purpose, Request};
use ogc::{Endpoint, Layer, Service};
use secrets::{Shown, mask_addresses};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sites::{Error, Result, audit};
use store::{Audience, Db, Evidence, Store};
use url::Url;

const FORMAT: u32 = 1;
/// As much as the largest description that is read.
const MAX_LINE_BYTES: u64 = ogc::MAX_DESCRIPTION_BYTES as u64;
/// Packed, this holds some ten million layers.
const MAX_DOWNLOAD_BYTES: usize = 1 << 30;
/// Unpacked. A small file can unpack to any size.
const MAX_BYTES: u64 = 32 << 30;
/// In one transaction, between which other writers get their turn.
const BYTES_AT_ONCE: usize = 4 << 20;
/// A large file takes many times the timeout of a request.
const PATIENCE: u32 = 60;

#[derive(Serialize, Deserialize)]
struct Heading {
    deepsonde_catalogue: u32,
}

#[derive(Serialize, Deserialize)]
struct Shared {
    url: Url,
    description: Service,
    layers: Vec<Layer>,
}

/// Gives the number of services. Titles and boxes are those that editors have corrected.
pub fn export(store: &Store, out: &mut dyn Write) -> io::Result<usize> {
    writeln!(out, "{}", json!(Heading { deepsonde_catalogue: FORMAT }))?;
    let mut count = 0;
    for id in store.read(|db| db.service_ids(Audience::Public)).map_err(io::Error::other)? {
        let (service, layers) = store.snapshot(|db| Ok((db.service(id)?, db.layers(id)?))).map_err(io::Error::other)?;
        let Some(service) = service else { continue };
        let layers = layers.into_iter().map(|stored| stored.layer).collect();
        let shared = Shared { url: service.endpoint.url, description: service.about, layers };
        // A description may name legends and metadata by addresses with keys in them.
        writeln!(out, "{}", mask_addresses(&serde_json::to_string(&shared)?))?;
        count += 1;
    }
    Ok(count)
}

pub fn export_packed(store: &Store, out: &mut dyn Write) -> io::Result<usize> {
    let mut packer = flate2::write::GzEncoder::new(out, flate2::Compression::default());
    let count = export(store, &mut io::BufWriter::new(&mut packer))?;
    packer.finish().map(|_| count)
}

pub async fn download(fetcher: &Fetcher, url: &Url) -> Result<Vec<u8>, fetch::FetchError> {
    let request =
        Request { max_bytes: MAX_DOWNLOAD_BYTES, patience: PATIENCE, ..Request::new(url.clone(), Purpose::Configured) };
    Ok(fetcher.fetch_patiently(&request).await?.successful()?.body)
}

#[derive(Default, Serialize)]
pub struct Merged {
    pub added: usize,
    /// These keep the record that they have here.
    pub known: usize,
    /// These stay out.
    pub removed: usize,
}

/// Adds the services that are not here yet, as untried. `origin` says where the file is from. What came before a line
/// that cannot be read stays.
pub fn merge(
    store: &Store,
    user: &str,
    file: impl Read,
    origin: &Shown,
    mut progress: impl FnMut(&Merged),
) -> Result<Merged> {
    let mut lines = Lines::open(file)?;
    match lines.next()?.and_then(|line| serde_json::from_slice::<Heading>(&line).ok()) {
        Some(Heading { deepsonde_catalogue: FORMAT }) => {}
        Some(_) => return Err(Error::Invalid("a newer deepsonde has written it; install one".into())),
        None => {
            return Err(Error::Invalid("it is no shared catalogue; `deepsonde export catalogue` writes one".into()));
        }
    }
    let tagger = store.read(Tagger::load)?;
    let evidence =
        Evidence { page: origin.clone(), rule: "merge".into(), source: "merge".into(), ..Evidence::default() };
    let mut merged = Merged::default();
    let ended = loop {
        let (entries, rest) = lines.entries(&tagger);
        let part = store.write(|db| add_new(db, &entries, &evidence))?;
        merged = Merged {
            added: merged.added + part.added,
            known: merged.known + part.known,
            removed: merged.removed + part.removed,
        };
        progress(&merged);
        if let Some(ended) = rest {
            break ended;
        }
    };
    store.write(|db| audit::record(db, user, "catalogue.merge", origin, (), &merged))?;
    ended.map(|()| merged)
}

fn add_new(db: &Db, entries: &[Entry], evidence: &Evidence) -> store::Result<Merged> {
    let mut merged = Merged::default();
    for entry in entries {
        if db.removal_of(&entry.endpoint.url)?.is_some() {
            merged.removed += 1;
        } else if db.service_at(&entry.endpoint)?.is_some() {
            merged.known += 1;
        } else {
            catalogue::register(db, entry)?;
            db.add_evidence(&entry.endpoint, evidence)?;
            merged.added += 1;
        }
    }
    Ok(merged)
}

struct Lines<'a> {
    text: io::Take<BufReader<Box<dyn Read + 'a>>>,
    number: usize,
}

impl<'a> Lines<'a> {
    fn open(file: impl Read + 'a) -> Result<Self> {
        let text = tables::unpacked(file).map_err(|error| Error::Invalid(error.to_string()))?;
        Ok(Self { text: BufReader::new(text).take(MAX_BYTES), number: 0 })
    }

    fn mistake(&self, what: impl std::fmt::Display) -> Error {
        Error::Invalid(format!(
            "line {} cannot be read ({what}); the services before it are merged, so get the file again and repeat this",
            self.number
        ))
    }

    /// The next one that is not empty.
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        loop {
            self.number += 1;
            let mut line = Vec::new();
            let length = (&mut self.text)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .map_err(|error| self.mistake(error))?;
            if length as u64 == MAX_LINE_BYTES || self.text.limit() == 0 {
                return Err(self.mistake(format!(
                    "the limit is {} MiB for a line and {} GiB in all",
                    MAX_LINE_BYTES >> 20,
                    MAX_BYTES >> 30
                )));
            }
            match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                _ if length == 0 => return Ok(None),
                [] => {}
                text => return Ok(Some(text.into())),
            }
        }
    }

    /// Some services, and how the file has ended if it has.
    fn entries(&mut self, tagger: &Tagger) -> (Vec<Entry>, Option<Result<()>>) {
        let mut entries = Vec::new();
        let mut bytes = 0;
        while bytes < BYTES_AT_ONCE {
            let line = match self.next() {
                Ok(Some(line)) => line,
                ended => return (entries, Some(ended.map(drop))),
            };
            bytes += line.len();
            match described(&line) {
                Ok(described) => entries.push(Entry::new(described, tagger)),
                Err(what) => return (entries, Some(Err(self.mistake(what)))),
            }
        }
        (entries, None)
    }
}

/// The file is a stranger's, so it gets the repairs and limits that a reader gives a description.
fn described(line: &[u8]) -> Result<Described, String> {
    let Shared { url, description, mut layers } = serde_json::from_slice(line).map_err(|error| error.to_string())?;
    ogc::check_layer_count(layers.len()).map_err(|error| error.to_string())?;
    let repaired = |bbox: Option<ogc::BBox>| ogc::BBox::repaired(bbox?.into());
    for (position, layer) in layers.iter_mut().enumerate() {
        layer.parent = layer.parent.filter(|parent| *parent < position);
        layer.bbox = repaired(layer.bbox);
    }
    let endpoint = Endpoint::new(description.kind, &url).ok_or("its address is not HTTP or HTTPS")?;
    Ok(Described::untried(endpoint, Service { layers, bbox: repaired(description.bbox), ..description }))
}
