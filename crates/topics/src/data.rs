//! The format that all files under `data/` share: `[heading]` lines, each followed by entries between commas.

/// Every entry of a file with the heading that it stands under. Lines that start with `#` are comments.
pub fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut heading = "";
    file.lines().map(str::trim).filter(|line| !line.starts_with('#')).flat_map(move |line| {
        let mut rest = line;
        if let Some(split) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (heading, rest) = split;
        }
        let heading = heading;
        rest.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(move |entry| (heading, entry))
    })
}

/// Writes out the choices of an entry: `uso(|s) del suelo` stands for two phrases. A word with an umlaut also gets
/// the spelling that identifiers use (`Gewaesser`).
pub fn spellings(entry: &str) -> Vec<String> {
    if let Some((before, rest)) = entry.split_once('(')
        && let Some((choices, after)) = rest.split_once(')')
    {
        return choices.split('|').flat_map(|choice| spellings(&format!("{before}{choice}{after}"))).collect();
    }
    let mut all = vec![entry.to_owned()];
    if entry.contains(['ä', 'ö', 'ü']) {
        all.push(entry.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue"));
    }
    all
}
