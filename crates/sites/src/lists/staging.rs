//! The files of a list, unpacked into a private folder. So its size is known before any of it is held in memory.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tables::{Scratch, is_packed, peek, unpacked};

use super::layout;
use crate::{Error, Result};

const MAX_BYTES: u64 = 1 << 30;
const MAX_FILES: usize = 50_000;
/// Far more than lists nest, and the end of any circle of links.
const MAX_DEPTH: usize = 8;
/// The tar reader holds a file's name and attributes in memory.
const MAX_TAR_HEADER_BYTES: u64 = 1 << 20;
const TAR_MAGIC_AT: usize = 257;

/// Where a list comes from.
pub enum Source<'a> {
    /// A file, a folder, or `-` for standard input.
    Path(&'a Path),
    /// An upload or a download, with what people call it.
    Sent { name: &'a str, content: Box<dyn Read + 'a> },
}

pub struct StagedFile {
    /// For messages.
    pub name: String,
    /// The folders that name its category, from the top; none for a list that is one file.
    pub folders: Vec<String>,
    pub path: PathBuf,
}

pub struct Staged {
    pub name: String,
    pub files: Vec<StagedFile>,
    pub bytes: u64,
    /// Files that hold no sites, by their name, each with the first path and the number of its namesakes.
    pub unread: BTreeMap<String, (String, usize)>,
    /// Second names of folders, as "name (target)".
    pub links: Vec<String>,
    /// Files of sites that cannot be read, with the reason.
    pub unreadable: Vec<String>,
    seen: usize,
    scratch: Scratch,
}

/// Ends a stream when its allowance, which the reader's owner can renew, is used up.
struct Rationed<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let left = self.1.get().checked_sub(length as u64);
        self.1.set(left.ok_or_else(|| io::Error::other("a header in it is too long"))?);
        Ok(length)
    }
}

impl Source<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Sent { name, .. } => (*name).into(),
        }
    }
}

impl Staged {
    /// The files are kept below `folder` until this is dropped.
    pub fn of(source: Source<'_>, folder: &Path) -> Result<Self> {
        let mut staged = Self {
            name: source.name(),
            files: Vec::new(),
            bytes: 0,
            unread: BTreeMap::new(),
            links: Vec::new(),
            unreadable: Vec::new(),
            seen: 0,
            scratch: Scratch::within(folder).map_err(Error::writing(folder))?,
        };
        let outcome = match source {
            Source::Path(path) if path.is_dir() => staged.take_tree(path),
            Source::Path(path) if path == Path::new("-") => staged.take_stream(io::stdin()),
            Source::Path(path) => staged.open(path).and_then(|file| staged.take_stream(file)),
            Source::Sent { content, .. } => staged.take_stream(content),
        };
        outcome.map_err(|reason| Error::Invalid(format!("cannot read {}: {}", staged.name, explained(&reason))))?;
        Ok(staged)
    }

    fn open(&mut self, path: &Path) -> io::Result<File> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_BYTES {
            self.count(MAX_BYTES + 1)?;
        }
        Ok(file)
    }

    fn count(&mut self, bytes: u64) -> io::Result<()> {
        self.bytes += bytes;
        match self.bytes > MAX_BYTES {
            true => Err(io::Error::other("it is over the limit of 1 GiB; split it")),
            false => Ok(()),
        }
    }

    fn count_file(&mut self) -> io::Result<()> {
        self.seen += 1;
        match self.seen > MAX_FILES {
            true => Err(io::Error::other(format!("it is over the limit of {MAX_FILES} files; split it"))),
            false => Ok(()),
        }
    }

    fn copy(&mut self, content: impl Read, target: &mut impl io::Write) -> io::Result<()> {
        let allowed = MAX_BYTES + 1 - self.bytes;
        let mut content = content.take(allowed);
        let copied = io::copy(&mut content, target);
        self.count(allowed - content.limit()).and(copied.map(drop))
    }

    fn keep(&mut self, name: String, folders: &[String], content: impl Read) -> io::Result<()> {
        // Its reader would unpack it once more, past the limit that is counted here.
        let (start, content) = peek(content, 512)?;
        if is_packed(&start) {
            return Err(io::Error::other("it is packed twice; unpack it once"));
        }
        let path = self.scratch.path().join(self.files.len().to_string());
        self.copy(content, &mut File::create(&path)?)?;
        self.files.push(StagedFile { name, folders: folders.to_vec(), path });
        Ok(())
    }

    fn take_stream(&mut self, stream: impl Read) -> io::Result<()> {
        let (start, content) = peek(unpacked(stream)?, 512)?;
        match start.get(TAR_MAGIC_AT..).is_some_and(|rest| rest.starts_with(b"ustar")) {
            true => self.take_archive(content),
            false => self.keep(self.name.clone(), &[], content),
        }
    }

    /// A fault in one file of sites spoils only that file.
    fn take_member(&mut self, folders: &[String], file: &str, content: io::Result<impl Read>) -> io::Result<()> {
        let name = folders.iter().map(String::as_str).chain([file]).collect::<Vec<_>>().join("/");
        if !layout::holds_sites(file) {
            self.unread.entry(file.into()).or_insert((name, 0)).1 += 1;
            return Ok(());
        }
        let kept = content.and_then(unpacked).and_then(|content| self.keep(name.clone(), folders, content));
        self.unreadable.extend(kept.err().map(|reason| format!("{name}: {}", explained(&reason))));
        self.count(0)
    }

    fn take_archive(&mut self, stream: impl Read) -> io::Result<()> {
        let allowance = Cell::new(MAX_TAR_HEADER_BYTES);
        let mut archive = tar::Archive::new(Rationed(stream, &allowance));
        for member in archive.entries()? {
            let mut member = member?;
            allowance.set(u64::MAX);
            self.count_file()?;
            let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            let mut parts: Vec<String> =
                path.split('/').filter(|it| !matches!(*it, "" | ".")).map(Into::into).collect();
            let kind = member.header().entry_type();
            let is_wanted = !parts.iter().any(|part| layout::is_litter(part));
            match (parts.pop().filter(|_| is_wanted), member.link_name_bytes()) {
                (Some(_), Some(target)) => self.links.push(format!("{path} ({})", String::from_utf8_lossy(&target))),
                (Some(file), None) if kind.is_file() => self.take_member(&parts, &file, Ok(&mut member))?,
                _ => {}
            }
            self.copy(member, &mut io::sink())?;
            allowance.set(MAX_TAR_HEADER_BYTES);
        }
        // The checksum of the compression stands at the very end. An archive that was cut between two files lacks the
        // second of its closing blocks.
        allowance.set(u64::MAX);
        let before = self.bytes;
        self.copy(archive.into_inner(), &mut io::sink())?;
        if self.bytes == before {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.unwrap_folders(true);
        Ok(())
    }

    fn take_tree(&mut self, folder: &Path) -> io::Result<()> {
        let root = folder.canonicalize()?;
        self.take_folder(&root, &root, &[])?;
        // With sites of its own, the folder is a category itself.
        if self.files.iter().any(|file| file.folders.is_empty()) {
            let own = root.file_name().unwrap_or_default().to_string_lossy();
            self.files.iter_mut().for_each(|file| file.folders.insert(0, own.to_string()));
        }
        self.unwrap_folders(false);
        Ok(())
    }

    fn take_folder(&mut self, root: &Path, folder: &Path, above: &[String]) -> io::Result<()> {
        let mut entries = std::fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries {
            self.count_file()?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let below = [above, std::slice::from_ref(&name)].concat();
            if layout::is_litter(&name) {
                continue;
            } else if !path.is_dir() {
                // Opening a pipe would wait for ever.
                let no_file = || Err(io::Error::other("it is no ordinary file"));
                let file = if layout::holds_sites(&name) && path.is_file() { self.open(&path) } else { no_file() };
                self.take_member(above, &name, file)?;
            } else if let Some(target) = path.canonicalize()?.strip_prefix(root).ok().filter(|_| path.is_symlink()) {
                self.links.push(format!("{} ({})", below.join("/"), target.display()));
            } else if below.len() > MAX_DEPTH {
                self.unreadable.push(format!("{}: it lies more than {MAX_DEPTH} folders deep", below.join("/")));
            } else {
                self.take_folder(root, &path, &below)?;
            }
        }
        Ok(())
    }

    fn unwrap_folders(&mut self, is_archive: bool) {
        let folders: Vec<&[String]> = self.files.iter().map(|file| file.folders.as_slice()).collect();
        let wrappers = layout::wrappers(&folders, is_archive);
        self.files.iter_mut().for_each(|file| drop(file.folders.drain(..wrappers)));
    }
}

fn explained(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "it ends too early; fetch it again".into(),
        _ => error.to_string(),
    }
}
