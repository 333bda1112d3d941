//! The manual against the binary, so that neither drifts from the other.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = [root, &root.join("docs")].map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = files.into_iter().flatten().map(|file| file.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The help of the command that these words start with.
fn help(deepsonde: &Deepsonde, words: &[&str]) -> String {
    let mut help = deepsonde.ok(&["--help"]).stdout;
    for depth in 1..=words.len() {
        if !help.contains("\nCommands:") || !words[depth - 1].starts_with(|c: char| c.is_ascii_lowercase()) {
            break;
        }
        help = deepsonde.ok(&[&words[..depth], &["--help"]].concat()).stdout;
    }
    help
}

#[test]
fn every_command_and_flag_in_an_example_exists() {
    let (deepsonde, call) = (Deepsonde::on_sqlite(), Regex::new(r"(?m)(?:^|`)deepsonde ([^`#|>\n]+)").unwrap());
    let (code, mut checked) = (Regex::new(r"(?s)```sh.*?```|`[^`\n]+`").unwrap(), 0);
    for (page, text) in pages() {
        for example in code.find_iter(&text).flat_map(|code| call.captures_iter(code.as_str())) {
            let words: Vec<&str> = example[1].split_whitespace().collect();
            let help = help(&deepsonde, &words);
            for flag in words.iter().filter(|word| word.starts_with("--")).filter_map(|word| word.split('=').next()) {
                let is_listed = help.split([' ', '[', '\n']).any(|word| word == flag);
                assert!(is_listed, "{}: `deepsonde {}` has no {flag}", page.display(), &example[1]);
                checked += 1;
            }
        }
    }
    assert!(checked > 20, "only {checked} flags were found in the manual");
}

#[test]
fn every_example_of_settings_is_accepted_also_with_its_optional_keys() {
    let (block, optional) = (Regex::new(r"(?s)```toml\n(.*?)```").unwrap(), Regex::new(r"(?m)^# (\w+ = )").unwrap());
    let (pages, deepsonde) = (pages(), Deepsonde::on_sqlite());
    let examples: Vec<_> = pages.iter().flat_map(|(_, text)| block.captures_iter(text)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        deepsonde.settings(&optional.replace_all(&example[1], "$1"));
        deepsonde.ok(&["completions", "bash"]);
    }
}

/// As GitHub makes it: punctuation is dropped.
fn anchor_of(heading: &str) -> String {
    heading.replace(' ', "-").chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            assert!(target.exists(), "{} links to {}", page.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let target = std::fs::read_to_string(target).unwrap().to_lowercase();
                let mut headings = target.lines().filter_map(|line| Some(line.strip_prefix('#')?.split_once(' ')?.1));
                let is_there = headings.any(|heading| anchor_of(heading) == anchor.as_str());
                assert!(is_there, "{} links to {}", page.display(), &found[0]);
            }
        }
    }
}
