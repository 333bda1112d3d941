//! The text of a robots.txt, read as RFC 9309 has it. Each rule keeps its line, so that a refusal can name it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What an address cannot hold unescaped, besides letters outside ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Agent,
    Allow,
    Disallow,
    Delay,
    Sitemap,
}

/// With the misspellings that search engines forgive, and that sites therefore keep.
const FIELDS: [(Field, &[&str]); 5] = [
    (Field::Agent, &["user-agent", "user agent", "useragent"]),
    (Field::Allow, &["allow"]),
    (Field::Disallow, &["disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]),
    (Field::Delay, &["crawl-delay", "crawl delay", "crawldelay"]),
    (Field::Sitemap, &["sitemap", "site-map", "site map"]),
];

#[derive(Clone, Copy)]
struct Line<'t> {
    number: usize,
    field: Field,
    value: &'t str,
}

pub(super) struct Rule {
    pub line_number: usize,
    pub pattern: String,
    allows: bool,
}

/// What a file says to one crawler.
#[derive(Default)]
pub(super) struct RobotsFile {
    /// The strongest first: the longest pattern, and of two as long the one that allows.
    rules: Vec<Rule>,
    /// Whether a group names the crawler itself.
    pub names_agent: bool,
    pub delay_seconds: Option<f32>,
    pub sitemaps: Vec<String>,
}

impl RobotsFile {
    pub fn read(text: &str, agent: &str) -> Self {
        let lines = lines(text);
        let (sitemaps, grouped): (Vec<Line<'_>>, Vec<_>) = lines.iter().partition(|line| line.field == Field::Sitemap);
        let own = lines_for(&grouped, agent);
        let mut rules: Vec<Rule> = own.iter().filter_map(Rule::of).collect();
        rules.sort_by_key(|rule| std::cmp::Reverse((rule.pattern.len(), rule.allows)));
        // Many sites put the delay above all groups, and mean it for all.
        let above_groups = grouped.iter().take_while(|line| line.field != Field::Agent);
        let mut delays = own.iter().chain(above_groups).filter(|line| line.field == Field::Delay);
        Self {
            rules,
            names_agent: grouped.iter().any(|line| names(line, agent)),
            delay_seconds: delays.find_map(|line| line.value.parse().ok().filter(|seconds| *seconds >= 0.0)),
            sitemaps: sitemaps.iter().map(|line| line.value.to_owned()).collect(),
        }
    }

    /// The rule that bars a path with its query, if one does.
    pub fn barring(&self, target: &str) -> Option<&Rule> {
        let target = normalise_escapes(target);
        let strongest = self.rules.iter().find(|rule| matches(&rule.pattern, &target))?;
        (!strongest.allows && target != "/robots.txt").then_some(strongest)
    }
}

impl Rule {
    fn of(line: &Line<'_>) -> Option<Self> {
        let is_rule = matches!(line.field, Field::Allow | Field::Disallow) && !line.value.is_empty();
        is_rule.then(|| Self {
            line_number: line.number,
            pattern: utf8_percent_encode(&normalise_escapes(line.value), ESCAPED).to_string(),
            allows: line.field == Field::Allow,
        })
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let pieces = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split(['\r', '\0']));
    pieces.zip(1..).filter_map(|(text, number)| line(text, number)).collect()
}

fn line(text: &str, number: usize) -> Option<Line<'_>> {
    let text = text.split('#').next()?.trim();
    let value_after = |name: &&str| {
        let (start, rest) = text.split_at_checked(name.len())?;
        let is_named = start.eq_ignore_ascii_case(name) && rest.starts_with([':', ' ', '\t']);
        is_named.then(|| rest.trim_start().trim_start_matches(':').trim_start())
    };
    FIELDS.iter().find_map(|&(field, names)| Some(Line { number, field, value: names.iter().find_map(value_after)? }))
}

fn names(line: &Line<'_>, agent: &str) -> bool {
    line.field == Field::Agent && line.value.split('/').next().unwrap_or_default().trim().eq_ignore_ascii_case(agent)
}

/// The lines of the groups that name the agent; failing those, of the groups for `*`; failing any group, all.
fn lines_for<'t>(lines: &[Line<'t>], agent: &str) -> Vec<Line<'t>> {
    let agent = if lines.iter().any(|line| names(line, agent)) { agent } else { "*" };
    let mut applies = lines.iter().all(|line| line.field != Field::Agent);
    let mut own = Vec::new();
    for run in lines.chunk_by(|a, b| (a.field == Field::Agent) == (b.field == Field::Agent)) {
        if run[0].field == Field::Agent {
            applies = run.iter().any(|line| names(line, agent));
        } else if applies {
            own.extend(run);
        }
    }
    own
}

/// `*` stands for any text, and a final `$` for the end. Taking each piece where it first fits needs no backtracking.
fn matches(pattern: &str, target: &str) -> bool {
    let to_the_end = pattern.strip_suffix('$');
    let mut pieces = to_the_end.unwrap_or(pattern).split('*');
    let Some(rest) = target.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return to_the_end.is_none() || rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|rest| if to_the_end.is_some() { rest.ends_with(last) } else { rest.contains(last) })
}

/// Decodes the percent-escapes that need none (`%7E`), and writes the others in capitals.
pub fn normalise_escapes(text: &str) -> Cow<'_, str> {
    let Some((start, escapes)) = text.split_once('%') else { return Cow::Borrowed(text) };
    let mut normal = start.to_owned();
    for piece in escapes.split('%') {
        let digits =
            piece.split_at_checked(2).filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match digits.and_then(|(digits, rest)| Some((u8::from_str_radix(digits, 16).ok()?, rest))) {
            Some((byte, rest)) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                normal += &format!("{}{rest}", char::from(byte));
            }
            Some((byte, rest)) => normal += &format!("%{byte:02X}{rest}"),
            None => normal += &format!("%25{piece}"),
        }
    }
    Cow::Owned(normal)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn barring_line(text: &str, target: &str) -> Option<usize> {
        RobotsFile::read(text, "deepsonde").barring(target).map(|rule| rule.line_number)
    }

    #[test]
    fn the_longest_rule_of_our_own_groups_decides() {
        let text = "User-agent: *\r\nDisallow: /\r\n\r\nUser-agent: other\nUser-agent: DeepSonde/1\nDisallow: /a\n\
                    Allow: /a/b # open\nUser-agent: other\nDisallow: /c\nUser-agent: deepsonde\nDisalow /a/b/c";
        let lines = ["/", "/a/x", "/a/b", "/c", "/a/b/c"].map(|target| barring_line(text, target));
        assert_eq!(lines, [None, Some(6), None, None, Some(11)]);
    }

    #[test]
    fn a_tie_an_empty_rule_and_the_file_itself_are_allowed() {
        assert_eq!(barring_line("User-agent: *\nDisallow: /a\nAllow: /a", "/a"), None);
        assert_eq!(barring_line("User-agent: *\nDisallow:", "/a"), None);
        assert_eq!(barring_line("\u{feff}User-agent: *\nDisallow: /", "/robots.txt"), None);
        assert_eq!(barring_line("\u{feff}User-agent: *\nDisallow: /", "/a"), Some(2));
    }

    #[test]
    fn escapes_are_compared_in_one_spelling() {
        assert_eq!(barring_line("Disallow: /%7eann", "/~ann"), Some(1));
        assert_eq!(barring_line("Disallow: /über", "/%c3%bcber"), Some(1));
    }

    #[test]
    fn patterns_have_wildcards_and_an_end() {
        for (pattern, target) in [("/*.php$", "/a.php.php"), ("/a$", "/a"), ("*?x=", "/a?x=1"), ("/a*b*c", "/abbcd")] {
            assert!(matches(pattern, target), "{pattern} {target}");
        }
        for (pattern, target) in [("/*.php$", "/a.php?x"), ("/a$", "/ab"), ("/ab*b$", "/ab"), ("/a*c*b", "/abc")] {
            assert!(!matches(pattern, target), "{pattern} {target}");
        }
    }

    #[test]
    fn a_delay_above_all_groups_yields_to_our_own() {
        let delay = |text| RobotsFile::read(text, "deepsonde").delay_seconds;
        assert_eq!(delay("Crawl-delay: 5\nUser-agent: *\nDisallow: /a"), Some(5.0));
        assert_eq!(delay("Crawl-delay: 5\nUser-agent: *\nCrawl-delay: 0.5"), Some(0.5));
        assert_eq!(delay("User-agent: other\nCrawl-delay: 5\nUser-agent: *\nCrawl-delay: soon"), None);
    }
}
