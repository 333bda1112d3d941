//! From the files of a list to its entries, with a word on all that is left out.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use anyhow::{anyhow, bail, ensure};
use foldhash::{HashMap, HashSet};

use super::Progress;
use super::entries::Entries;
use super::line::{self, Line, Unfit};
use super::staging::{Staged, StagedFile};
use crate::editing::start_address;
use crate::tree::{folded, names_in};
use crate::{Error, Host, Result, host, text};

const COLUMNS: [&str; 2] = ["site|domain|host|url", "category"];
/// Of each kind. Enough to see what is wrong with a list of a million lines.
const LINES_NAMED: usize = 10;
const FILES_NAMED: usize = 40;
/// A hosts file may have many names in a line. More of a line than this is not kept.
const MAX_LINE_BYTES: usize = 1 << 20;
/// By this much a file is told to be a table, a list or neither.
const START_BYTES: u64 = 64 << 10;
const LINES_PER_PROGRESS: u64 = 100_000;

/// One of a list's own names for a category.
pub struct Name {
    /// With the folders above it; empty where the list has no names.
    pub path: Vec<String>,
    pub entries: usize,
}

#[derive(Default)]
pub struct Reading {
    pub entries: Entries,
    /// An entry has the number of its name.
    pub names: Vec<Name>,
    /// Files of sites that cannot be read, with the reason.
    pub unreadable: Vec<String>,
    numbers: HashMap<Vec<String>, u16>,
    /// For each kind, how many lines were skipped, and the first of them.
    skipped: BTreeMap<Unfit, (usize, Vec<String>)>,
    unread: Vec<String>,
    /// Names that have a comma or the like in them, as [`folded`] gives them.
    whole_names: HashSet<String>,
    /// The first cell that named several categories.
    parted_cell: Option<String>,
}

/// A line of a file, for messages.
#[derive(Clone, Copy)]
struct Place<'a>(&'a str, u64);

impl Reading {
    /// A list without names is refused unless it `has_category`. A cell that is none of the `whole_names` may list several.
    pub fn of(
        staged: Staged,
        has_category: bool,
        whole_names: HashSet<String>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut reading = Self {
            entries: Entries::for_text_of(staged.bytes),
            unread: unread_files(&staged),
            unreadable: staged.unreadable.clone(),
            whole_names,
            ..Self::default()
        };
        let refusal = |reason: String| Error::Invalid(format!("cannot import {}: {reason}", staged.name));
        if staged.files.is_empty() {
            let advice = "it holds no file CATEGORY/domains; name the folder of the categories, or one file".to_owned();
            return Err(refusal([vec![advice], reading.unreadable, reading.unread].concat().join("; ")));
        }
        for file in &staged.files {
            // The user knows a file by its own name, not by that of its copy.
            let reason = |error| format!("{error:#}").replace(&file.path.display().to_string(), "it");
            match reading.read_file(file, has_category, progress).map_err(reason) {
                Err(reason) if file.folders.is_empty() => return Err(refusal(reason)),
                Err(reason) => reading.unreadable.push(format!("{}: {reason}", file.name)),
                Ok(()) => {}
            }
        }
        Ok(reading)
    }

    pub fn skipped(&self) -> usize {
        self.skipped.values().map(|(count, _)| count).sum()
    }

    /// The lines and files that gave no entry.
    pub fn notes(&self) -> Vec<String> {
        let of_kind = |(kind, (count, named)): (&Unfit, &(usize, Vec<String>))| {
            let more = count - named.len();
            let rest = (more > 0).then(|| format!("{more} more, of which each {}", kind.reason()));
            named.iter().cloned().chain(rest).collect::<Vec<_>>()
        };
        let parted = self.parted_cell.iter().map(|cell| {
            format!(
                "a cell such as {:?} counts as several categories; if it is one, create that first",
                text::start_of(cell, 80)
            )
        });
        self.skipped.iter().flat_map(of_kind).chain(self.unread.iter().cloned()).chain(parted).collect()
    }

    fn read_file(&mut self, file: &StagedFile, has_category: bool, progress: Progress<'_>) -> anyhow::Result<()> {
        let (start, text) = tables::peek(tables::open(&file.path)?, START_BYTES)?;
        let start = String::from_utf8_lossy(&start);
        ensure!(!start.contains('\0'), "it is no text; save it as CSV or plain text");
        ensure!(
            !start.trim_start().starts_with('<'),
            "it is a web page, not a list; use the address of the plain file"
        );
        let header = tables::sniff(&start, &COLUMNS).header.map(|header| header.cells).unwrap_or_default();
        let [has_sites, has_names] = COLUMNS.map(|heading| tables::place_of(heading, &header).is_some());
        let is_table = has_sites && (has_names || header.len() > 1 && !header[0].starts_with(['#', '!']));
        match (file.folders.is_empty(), is_table) {
            (true, true) => self.read_table(file, has_names, has_category),
            (true, false) if !has_category && !start.trim().is_empty() => bail!(
                "it has no column \"site\" beside a column \"category\"; add a header row, or name a category for all of it"
            ),
            _ => self.read_lines(file, text, line::has_rules(&start), progress),
        }
    }

    fn read_table(&mut self, file: &StagedFile, has_names: bool, has_category: bool) -> anyhow::Result<()> {
        let text = tables::read_text(&file.path)?;
        let mut take = |line, site: &str, category: &str| {
            let place = Place(&file.name, line);
            let mut names = names_in(category);
            if names.len() > 1 && self.whole_names.contains(&folded(category)) {
                names = vec![category];
            } else if names.len() > 1 {
                self.parted_cell.get_or_insert_with(|| category.into());
            }
            if names.is_empty() && !has_category {
                self.skip_line(place, site, Unfit::NoCategory);
                return Ok(());
            }
            let skipped = self.skipped();
            for at in 0..names.len().max(1) {
                let name = self.number(names.get(at).map(|name| (*name).to_owned()).as_slice())?;
                self.take_site(place, name, site)?;
                if self.skipped() > skipped {
                    break;
                }
            }
            Ok(())
        };
        match has_names || !has_category {
            true => tables::each_row(&text, COLUMNS, |line, [site, category]| take(line, site, category)),
            false => tables::each_row(&text, [COLUMNS[0]], |line, [site]| take(line, site, "")),
        }
    }

    fn read_lines(
        &mut self,
        file: &StagedFile,
        text: impl Read,
        has_rules: bool,
        progress: Progress<'_>,
    ) -> anyhow::Result<()> {
        let name = self.number(&file.folders)?;
        let first = self.entries.len();
        let mut exceptions = HashSet::default();
        let mut text = BufReader::with_capacity(START_BYTES as usize, text);
        let mut line = Vec::new();
        let mut place = Place(&file.name, 0);
        while next_line(&mut text, &mut line)? {
            place.1 += 1;
            if place.1.is_multiple_of(LINES_PER_PROGRESS) {
                progress(&format!("{}, line {}", place.0, place.1));
            }
            let line = String::from_utf8_lossy(&line);
            match line::parse(&line, has_rules) {
                Line::Nothing => {}
                Line::Site(site) => self.take_site(place, name, site)?,
                Line::Sites(sites) => sites.into_iter().try_for_each(|site| self.take_site(place, name, site))?,
                Line::Exception(site) => {
                    exceptions.extend(Host::of_typed(site).map(|host| host.to_string()));
                    self.skip_line(place, &line, Unfit::Exception);
                }
                Line::Unfit(kind) => self.skip_line(place, &line, kind),
            }
        }
        if !exceptions.is_empty() {
            let before = self.entries.len();
            self.entries.retain_from(first, |entry| !host::lineage(entry.host()).any(|it| exceptions.contains(it)));
            self.names[usize::from(name)].entries -= before - self.entries.len();
        }
        Ok(())
    }

    fn take_site(&mut self, place: Place<'_>, name: u16, site: &str) -> anyhow::Result<()> {
        match Host::of_whole_site(site) {
            Err(reason) => self.skip(place, Unfit::NoSite, || reason.to_string()),
            Ok(host) => {
                let address = start_address(site, host.as_str());
                ensure!(self.entries.push(name, &host, address.as_deref()), "it has too many entries; split it");
                self.names[usize::from(name)].entries += 1;
            }
        }
        Ok(())
    }

    fn number(&mut self, path: &[String]) -> anyhow::Result<u16> {
        if let Some(number) = self.numbers.get(path) {
            return Ok(*number);
        }
        let too_many = |_| anyhow!("it names more than {} categories; check its columns", u16::MAX);
        let number = self.names.len().try_into().map_err(too_many)?;
        self.names.push(Name { path: path.to_vec(), entries: 0 });
        self.numbers.insert(path.to_vec(), number);
        Ok(number)
    }

    fn skip_line(&mut self, place: Place<'_>, line: &str, kind: Unfit) {
        self.skip(place, kind, || format!("{:?} {}", text::start_of(line.trim(), 80), kind.reason()));
    }

    fn skip(&mut self, Place(file, line): Place<'_>, kind: Unfit, reason: impl Fn() -> String) {
        let (count, named) = self.skipped.entry(kind).or_default();
        *count += 1;
        if named.len() < LINES_NAMED {
            named.push(format!("{file}, line {line}: {}", reason()));
        }
    }
}

/// A line ends with either of CR and LF, or with both. False at the end of the text.
fn next_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> std::io::Result<bool> {
    line.clear();
    loop {
        let buffer = text.fill_buf()?;
        if buffer.is_empty() {
            return Ok(!line.is_empty());
        }
        let length = buffer.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(buffer.len());
        let ending = buffer.get(length).copied();
        line.extend(&buffer[..length.min(MAX_LINE_BYTES - line.len())]);
        text.consume(length + usize::from(ending.is_some()));
        if ending == Some(b'\r') && text.fill_buf()?.first() == Some(&b'\n') {
            text.consume(1);
        }
        if ending.is_some() {
            return Ok(true);
        }
    }
}

fn unread_files(staged: &Staged) -> Vec<String> {
    let named = |(first, count): &(String, usize)| match count {
        1 => first.clone(),
        _ => format!("{first} and {} of the same name", count - 1),
    };
    let groups = [
        ("files that are no lists of whole sites", staged.unread.values().map(named).collect()),
        ("links, whose sites stand under the name in brackets", staged.links.clone()),
    ];
    let note = |(what, names): (&str, Vec<String>)| {
        let more = names.len().saturating_sub(FILES_NAMED);
        let rest = if more > 0 { format!(", and {more} more") } else { String::new() };
        let names: Vec<&str> = names.iter().take(FILES_NAMED).map(|name| text::start_of(name, 200)).collect();
        (!names.is_empty()).then(|| format!("{what}: {}{rest}", names.join(", ")))
    };
    groups.into_iter().filter_map(note).collect()
}
