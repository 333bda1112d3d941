//! Strings that pass for an address, and are none.

/// An address as it is written, with `{}` for its unknown parts.
pub struct Written<'a> {
    /// All before the query.
    pub place: &'a str,
    pub query: &'a str,
}

const NO_ADDRESS: &[fn(&Written) -> bool] = &[
    // The catalogue of leaflet-providers has one pattern for all the base maps of a provider.
    |written| written.place.contains("{variant}") || written.query.contains("{variant}"),
    // Markup or a selector.
    |written| written.place.contains(['<', '>', '"', '\n', '[']),
    // What the repair of a script has put in the place of a server's template tag.
    |written| written.place.contains("$_"),
    // A format string that is yet to be filled in.
    |written| written.place.contains("%s"),
    // A proxy that is yet to be given its target.
    |written| written.query.eq_ignore_ascii_case("url="),
    // MapServer is another service for each map file, and this one's name is not complete.
    |written| map_files(written.query).any(|file| file.contains(['{', '[']) || file.ends_with('/')),
    // A label: the address, and words after it. The name of an ArcGIS service may hold anything, but does not come last.
    |written| runs_into_words(written.place.rsplit('/').next().unwrap_or_default()) || written.place.contains(" http"),
    |written| map_files(written.query).any(|file| runs_into_words(file) || goes_on_after_extension(file)),
];

/// Patterns by which frameworks turn `camelCase` into `camel-case`, for whatever they are given: addresses too.
const HYPHENATING_PATTERNS: [&str; 1] = ["([A-Z])"];

fn map_files(query: &str) -> impl Iterator<Item = &str> {
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.filter(|(name, _)| name.eq_ignore_ascii_case("map")).map(|(_, file)| file)
}

fn runs_into_words(name: &str) -> bool {
    [": ", ", ", "; ", " | ", " http"].iter().any(|mark| name.contains(mark))
}

fn goes_on_after_extension(file: &str) -> bool {
    let mut rests = [".map", ".qgs", ".qgz"].into_iter().filter_map(|extension| Some(file.rsplit_once(extension)?.1));
    rests.any(|rest| rest.starts_with([' ', ':', ',', '(']) || rest.contains(' ') && !rest.contains('.'))
}

pub fn is_no_address(written: &Written) -> bool {
    NO_ADDRESS.iter().any(|applies| applies(written))
}

pub fn hyphenates(pattern: &str) -> bool {
    HYPHENATING_PATTERNS.iter().any(|known| pattern.contains(known))
}
