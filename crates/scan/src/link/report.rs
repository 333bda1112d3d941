//! From claims and leads to candidates. Rule II is here: an address that no use claims counts by its shape.

use foldhash::HashSet;
use ogc::Kind;

use super::SMALL_FILE_BYTES;
use super::finds::{Doubt, Find, distinct};
use super::machine::Machine;
use super::uses::{Claim, Strength};
use super::value::{ObjectId, Origin, Text, Value};
use crate::knowledge::{stock, viewers, words};
use crate::shape::{self, Address, HOLE, Shape};
use crate::{Candidate, MAX_CANDIDATES, evidence};

const MAX_TAG_BYTES: usize = 400;
const MAX_LINE_BYTES: usize = 300;

impl<'a> Machine<'a> {
    pub fn candidates(&mut self) -> Vec<Candidate> {
        self.find_registries();
        self.notice_objects();
        let unlisted = self.unlisted_registry_entries();
        let mut claims = std::mem::take(&mut self.claims);
        claims.sort_by_key(|claim| std::cmp::Reverse(claim.strength));
        let mut judged = HashSet::default();
        let mut finds = Vec::new();
        for claim in &claims {
            let is_first = judged.insert(claim.address.text);
            let owners = |id: &ObjectId| std::iter::successors(Some(*id), |id| self.heap[*id].owner).take(4);
            let is_offered = !claim.options.iter().flat_map(owners).any(|id| unlisted.contains(&id));
            if is_offered && (is_first || claim.strength >= Strength::Named) {
                finds.extend(self.find(claim));
            }
        }
        for &address in self.leads.iter().filter(|lead| !judged.contains(lead.text)) {
            let claim =
                Claim { address, strength: Strength::Used, kind: None, rule: String::new(), options: Vec::new() };
            finds.extend(self.find(&claim));
        }
        self.with_evidence(distinct(finds))
    }

    /// The entries of a registry whose ids no other config of the portal names.
    fn unlisted_registry_entries(&mut self) -> HashSet<ObjectId> {
        let entries: HashSet<ObjectId> = self
            .files
            .registries
            .iter()
            .flat_map(Value::objects)
            .flat_map(|id| &self.heap[id].items)
            .filter_map(|entry| entry.object())
            .collect();
        let (option, whole) = viewers::WHOLE_REGISTRY;
        if entries.is_empty() || self.field(option).and_then(Value::whole_text) == Some(whole) {
            return HashSet::default();
        }
        let others = self.heap.objects.iter().zip(0..).filter(|(_, id)| !entries.contains(id));
        let values =
            others.flat_map(|(object, _)| object.items.iter().chain(object.properties.iter().map(|(_, value)| value)));
        let in_config = |text: &&Text| self.summaries[text.origin.file as usize].source.len() < 4 * SMALL_FILE_BYTES;
        let listed: HashSet<&str> =
            values.filter_map(|value| value.text().filter(in_config)).map(|text| text.text).collect();
        let is_listed =
            |entry: &ObjectId| self.heap.own(*entry, "id").whole_text().is_some_and(|id| listed.contains(id));
        if entries.iter().any(is_listed) {
            entries.iter().copied().filter(|entry| !is_listed(entry)).collect()
        } else {
            HashSet::default()
        }
    }

    fn find(&self, claim: &Claim<'a>) -> Vec<Find> {
        let text = claim.address.text.trim();
        // A query may hold anything: filters, quotes, markup.
        let place = text.split('?').next().unwrap_or_default();
        if !place.contains(['<', '"', '*', '\n']) && (shape::is_absolute(place) || place.matches(' ').count() <= 2) {
            return Vec::from_iter(self.find_whole(claim, &self.filled(text, &claim.options)));
        }
        // Markup, serialised data and the like. Sample code, which quotes addresses otherwise, does not count.
        let inner = shape::addresses_in(text).filter_map(|(at, address)| {
            let before = text.get(..at)?;
            let is_linked =
                ["=\"", "='"].iter().any(|opening| before.ends_with(opening)) && !before.contains("import ");
            let kind = match before.strip_suffix('*') {
                Some(before) => before.split('*').next().and_then(words::kind_in_name),
                None => kind_of_open_element(before).filter(|_| is_linked),
            };
            let strength = match kind {
                Some(_) => Strength::Shaped,
                None if before.ends_with("\":\"") => Strength::Used,
                None if is_linked => Strength::Against,
                None => return None,
            };
            let claim = Claim { address: claim.address, strength, kind, rule: "embedded".into(), options: Vec::new() };
            self.find_whole(&claim, &address.replace("\\/", "/").replace("\\u0026", "&"))
        });
        inner.collect()
    }

    /// Fills `{s}` and a config's own placeholders, such as `{baseUrl}`, from the options around.
    fn filled(&self, text: &str, options: &[ObjectId]) -> String {
        let mut filled = text.to_owned();
        let path = text.split('?').next().unwrap_or_default();
        for name in path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).take(4) {
            let option = if name == "s" { "subdomains" } else { name };
            let around =
                options.iter().flat_map(|id| std::iter::successors(Some(*id), |id| self.heap[*id].owner).take(12));
            let value =
                around.flat_map(|id| &self.heap[id].properties).find(|(key, _)| *key == option && key.len() > 1);
            let value = match value.map(|(_, value)| *value) {
                Some(Value::Object(list)) if name == "s" => {
                    self.heap[list].items.first().and_then(|first| self.key_name(*first))
                }
                Some(value) if name == "s" => value.whole_text().and_then(|letters| letters.get(..1)),
                other => other.and_then(Value::whole_text),
            };
            if let Some(value) = value {
                for placeholder in [format!("${{{name}}}"), format!("{{{name}}}")] {
                    filled = filled.replacen(&placeholder, value, 1);
                }
            }
        }
        filled
    }

    fn find_whole(&self, claim: &Claim<'a>, text: &str) -> Option<Find> {
        let mut address = Address::read(text, &self.job.base)?;
        let strength = claim.strength;
        let is_absolute = shape::is_absolute(text) || address.url.host() != self.job.base.host();
        if !self.counts(claim, text, &address, is_absolute) || !is_absolute && text.starts_with(HOLE) {
            return None;
        }
        let layers = self.apply_options(claim, &mut address);
        let endpoint = address.endpoint(claim.kind)?;
        let rule = match address.shape {
            _ if strength >= Strength::Named => claim.rule.clone(),
            Shape::Request(_) => "request".into(),
            _ => "address".into(),
        };
        let is_kind_sure = strength >= Strength::Shaped || matches!(address.shape, Shape::Request(_));
        let doubt = match address.shape {
            _ if !is_absolute => Doubt::Host,
            _ if text.split('?').next().is_some_and(|path| path.ends_with(HOLE)) => Doubt::Ending,
            Shape::Hint(_) if strength < Strength::Shaped => Doubt::Hinted,
            _ => Doubt::None,
        };
        let origin = claim.address.origin;
        let code = self.summaries[origin.file as usize].source.get(origin.at as usize + 1..);
        let is_written = code.is_some_and(|code| code.starts_with(text));
        Some(Find { endpoint, strength, is_kind_sure, is_written, doubt, rule, origin, layers })
    }

    /// Weighs what an address says by itself against what its use says.
    fn counts(&self, claim: &Claim<'a>, text: &str, address: &Address, is_absolute: bool) -> bool {
        let is_stem = self.prefixes.contains(text.trim_end_matches('/'));
        let is_suffix = !is_absolute && (self.suffixes.contains(text) || claim.rule.is_empty());
        let is_bare_path = !is_absolute && !text.starts_with(['/', '.']) && !text.contains('?');
        let is_in_library = self.summaries[claim.address.origin.file as usize].source.len() > SMALL_FILE_BYTES;
        match (address.shape, claim.strength) {
            _ if address.url.path() == self.job.page.path() && !is_absolute || address.url == self.job.page => false,
            _ if stock::is_built_in(&address.url)
                && (address.is_template || self.is_among_libraries(claim.address)) =>
            {
                false
            }
            _ if stock::is_geocoder(&address.url) => false,
            // GeoServer's name for itself within requests.
            _ if claim.strength < Strength::Named && address.url.host_str() == Some("geoserver") => false,
            (Shape::Request(_), _) => {
                !is_suffix || !is_in_library && !self.suffixes.contains(text) && !text.starts_with(['?', '&'])
            }
            (Shape::Silent, _) if self.mentions.contains(&claim.address.origin) => false,
            (_, Strength::Called) => true,
            (Shape::Path(Kind::ArcGis), _) => !is_suffix,
            // Such an API is most often read as a plain source of GeoJSON.
            (Shape::Path(Kind::OgcApi), Strength::Against) if text.contains("/items") => is_absolute,
            (Shape::Path(_), Strength::Against) => is_absolute && !is_stem && address.is_on_server(),
            (Shape::Path(_), Strength::Linked) => !is_stem && !is_suffix && (is_absolute || address.is_on_server()),
            (Shape::Hint(_), Strength::Linked) => is_absolute && text.ends_with('?'),
            (_, Strength::Against) => false,
            // `modules/wms` is the name of a folder more often than an address.
            (Shape::Path(_), Strength::Used) if is_bare_path && !address.is_on_server() => false,
            (Shape::Path(_), _) => !is_suffix && (!is_stem || address.is_on_server() && !text.ends_with('/')),
            _ if address.is_neighbour() => false,
            (_, Strength::Shaped) => !is_stem && !is_suffix,
            (Shape::Hint(_), _) => !is_stem && is_absolute && self.job.signs.may_be_map(),
            (_, Strength::Named) => {
                !is_stem
                    && !is_suffix
                    && (is_absolute || address.is_on_server() || shape::is_program(address.url.path()))
            }
            _ => false,
        }
    }

    /// Whether its file may hold a library: a very large one, a large one that is minified, or a module with a licence.
    fn is_among_libraries(&self, address: &Text) -> bool {
        let source = self.summaries[address.origin.file as usize].source.as_bytes();
        let around = source.get(address.origin.at as usize..).unwrap_or_default();
        let is_minified = !around.iter().take(MAX_LINE_BYTES).any(|byte| *byte == b'\n');
        let is_module = !self.job.entries.contains(&(address.origin.file as usize));
        source.len() > SMALL_FILE_BYTES * if is_minified { 1 } else { 2 } || is_module && stock::has_licence(source)
    }

    /// Adds MapServer's `map` to the address if it stands among the options, and gives the layers that are asked for.
    fn apply_options(&self, claim: &Claim<'a>, address: &mut Address) -> Vec<String> {
        let mut layers = address.layers();
        for (name, value) in claim.options.iter().flat_map(|id| self.options_of(*id)) {
            if words::LAYER_OPTIONS.has(name) {
                let listed = value.objects().flat_map(|id| &self.heap[id].items).filter_map(|item| item.text());
                layers.extend(value.texts().chain(listed).flat_map(|names| shape::layer_names(names.text)));
            } else if let Some(file) =
                value.whole_text().filter(|file| name == "MAP" || name == "map" && file.contains(['.', '/']))
                && !address.url.query_pairs().any(|(name, _)| name.eq_ignore_ascii_case("map"))
            {
                let query = address.url.query().map_or(format!("map={file}"), |query| format!("map={file}&{query}"));
                address.url.set_query(Some(&query));
            }
        }
        layers
    }

    fn with_evidence(&self, mut finds: Vec<Find>) -> Vec<Candidate> {
        finds.truncate(MAX_CANDIDATES);
        finds.sort_by_key(|find| find.origin);
        let (mut counted, mut lines) = (Origin::default(), 0);
        let candidate = |find: Find| {
            let (file, source) =
                (&self.job.files[find.origin.file as usize], &self.summaries[find.origin.file as usize].source);
            if counted.file != find.origin.file {
                (counted.at, lines) = (0, 0);
            }
            let passed = source.as_bytes().get(counted.at as usize..find.origin.at as usize).unwrap_or_default();
            lines += memchr::memchr_iter(b'\n', passed).count() as u32;
            counted = find.origin;
            Candidate {
                endpoint: find.endpoint,
                rule: find.rule.chars().take(80).collect(),
                found_in: evidence::without_secrets(file.url.as_str()),
                line: file.line.unwrap_or(1) + lines,
                code: evidence::excerpt(source, find.origin.at as usize),
                layers: find.layers,
            }
        };
        finds.into_iter().map(candidate).collect()
    }
}

/// The kind that a component's name states, where a template breaks off at its address: `<wms-layer url="`.
fn kind_of_open_element(markup: &str) -> Option<Kind> {
    let markup = markup.get(markup.ceil_char_boundary(markup.len().saturating_sub(MAX_TAG_BYTES))..)?;
    let (name, attributes) = markup.rsplit_once('<')?.1.split_once(char::is_whitespace)?;
    let is_address = attributes.trim_end_matches(['=', '"', '\'']).ends_with("url");
    words::kind_in_name(name).filter(|_| is_address && !name.contains(':') && !attributes.contains('>'))
}
