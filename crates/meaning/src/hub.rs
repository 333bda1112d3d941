//! Gets a model from the Hugging Face hub, in parts, so that an interrupted download goes on where it stopped.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use fetch::{Fetcher, Purpose, Request};
use sha2::{Digest, Sha256};
use url::Url;

use crate::model::{CONFIG_FILE, Description, Model, POOLING_FILE, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::source::USUAL_MODEL;
use crate::{Error, Result};

const USUAL_REVISION: &str = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42";
/// In the order in which they are fetched, each with its SHA-256 in that revision of the usual model.
const FILES: [(&str, &str); 4] = [
    (CONFIG_FILE, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
    (POOLING_FILE, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
    (TOKENIZER_FILE, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    (WEIGHTS_FILE, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
];
const PART_BYTES: u64 = 16 << 20;
const MAX_FILE_BYTES: u64 = 4 << 30;
/// With the usual timeout, a line of 30 KB a second is enough.
const PATIENCE: u32 = 20;

pub struct Download<'a> {
    pub fetcher: &'a Fetcher,
    pub hub: &'a Url,
    pub name: &'a str,
    pub folder: &'a Path,
    /// Is given a file's name, the bytes that have come, and their total.
    pub progress: &'a (dyn Fn(&str, u64, u64) + Sync),
}

pub struct Fetched {
    /// None where the model was whole already.
    pub downloaded_bytes: u64,
    /// Whether its files have the checksums that this program knows, which it does only for the usual model.
    pub is_verified: bool,
}

impl Download<'_> {
    /// Gets the files that are missing or wrong, and makes sure that the model runs.
    pub async fn run(&self) -> Result<Fetched> {
        let is_usual = self.name == USUAL_MODEL;
        let runs = || Description::read(self.folder).and_then(|description| Model::load(&description)).map(drop);
        let is_broken = !is_usual && self.folder.join(WEIGHTS_FILE).exists() && runs().is_err();
        let mut downloaded_bytes = 0;
        for (file, checksum) in FILES {
            let (path, checksum) = (self.folder.join(file), is_usual.then_some(checksum));
            if is_broken || !is_sound(&path, checksum) {
                let failure = |reason| Error::Download { file: file.into(), reason };
                downloaded_bytes += self.get(file, &path, checksum).await.map_err(failure)?;
            }
        }
        runs().map(|()| Fetched { downloaded_bytes, is_verified: is_usual })
    }

    async fn get(&self, file: &str, path: &Path, checksum: Option<&str>) -> Result<u64, String> {
        let revision = if checksum.is_some() { USUAL_REVISION } else { "main" };
        let url = format!("{}/{}/resolve/{revision}/{file}", self.hub.as_str().trim_end_matches('/'), self.name);
        let url: Url = url.parse().map_err(|error| format!("{url} is no address: {error}"))?;
        let partial = path.with_added_extension("part");
        let unwritable =
            |error| format!("cannot write {}: {error}; check its rights and free space", partial.display());
        std::fs::create_dir_all(path.with_file_name("")).map_err(unwritable)?;
        let mut out = File::options().create(true).append(true).open(&partial).map_err(unwritable)?;
        out.try_lock().map_err(|_| "another process is downloading it; wait for that one")?;
        // The last byte is asked for again, so that a file that has all come needs no case of its own.
        let before = out.metadata().map_err(unwritable)?.len().saturating_sub(1);
        let mut length = before;
        loop {
            let (start, total, bytes) = self.part(&url, length).await?;
            out.set_len(start).and_then(|()| out.write_all(&bytes)).map_err(unwritable)?;
            length = start + bytes.len() as u64;
            (self.progress)(file, length, total);
            if length >= total {
                break;
            }
        }
        out.sync_all().map_err(unwritable)?;
        if !is_sound(&partial, checksum) {
            std::fs::remove_file(&partial).map_err(unwritable)?;
            return Err(format!(
                "what {} sent has not the checksum that it must have, and was deleted; try again, or another hub",
                self.hub
            ));
        }
        std::fs::rename(&partial, path).map_err(unwritable)?;
        Ok(length.saturating_sub(before))
    }

    /// Where the part starts, the file's length, and its bytes.
    async fn part(&self, url: &Url, from: u64) -> Result<(u64, u64, Vec<u8>), String> {
        let request = Request {
            range: Some(from..from + PART_BYTES),
            max_bytes: PART_BYTES as usize,
            patience: PATIENCE,
            ..Request::new(url.clone(), Purpose::Configured)
        };
        let hub = secrets::Shown::of(self.hub);
        let unreached = |error| format!("{hub} did not give it: {error}; run this again to go on from there");
        let response = self.fetcher.fetch_patiently(&request).await.map_err(unreached)?;
        if matches!(response.status, 401 | 403 | 404) {
            let (status, name) = (response.status, self.name);
            return Err(format!("{hub} has no such file in {name} (HTTP {status}); check the setting `model`"));
        }
        let response = response.successful().map_err(unreached)?;
        match response.content_range() {
            None => Ok((0, response.body.len() as u64, response.body)),
            Some((_, Some(total))) if total > MAX_FILE_BYTES => {
                Err("it is larger than 4 GiB; name a smaller model".into())
            }
            Some((start, Some(total))) if start == from && !response.body.is_empty() => {
                Ok((start, total, response.body))
            }
            Some(_) => Err(format!("{hub} sent another part of it than was asked for; try another hub")),
        }
    }
}

/// Without a checksum, it only has to be there.
fn is_sound(path: &Path, checksum: Option<&str>) -> bool {
    let Ok(mut file) = File::open(path) else { return false };
    checksum.is_none_or(|checksum| {
        let (mut digest, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
        while let Ok(length @ 1..) = file.read(&mut buffer) {
            digest.update(&buffer[..length]);
        }
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == checksum
    })
}
