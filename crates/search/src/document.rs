//! A layer as the index holds it: its terms weighted by BM25F, its box and its facet values.

use std::rc::Rc;

use foldhash::HashMap;
use ogc::{Country, Reach};
use store::{StoredLayer, StoredService};
use tantivy::TantivyDocument;
use topics::Languages;
use topics::land_cover::{Role, concepts};

use crate::language::TextLanguage;
use crate::meanings::{NO_KEY, text_of};
use crate::schema::{
    Fields, LEVELS, NO_COUNTRY, PRIVATE_SLOT, RELEASE_YEARS_SLOT, SAMPLE_SLOT, SLOTS, TOUCHES_SLOT, VALUE_SEPARATOR,
    concept_term, country_term, pair_term, push_weighted,
};
use crate::{Attribute, Facet};

/// BM25's `k1`: the weight at which a term gets half of its full share.
const HALF_SHARE_AT: f32 = 2.0;
/// BM25's `b`: how much a long text dilutes its words.
const DILUTION: f32 = 0.6;
/// A stem or the part of a compound, beside the word as written.
const DERIVED_FORM: f32 = 0.75;
/// Groups further up say what the service is about, as its own title does.
const GROUPS_ABOVE: usize = 3;

/// How one kind of text counts. Usual lengths are fixed, so that a layer's weights do not depend on other layers.
struct Weighting {
    weight: f32,
    usual_words: f32,
    /// The rest of a longer text is not searchable.
    max_bytes: usize,
    /// Whether neighbouring words are filed as pairs too.
    has_pairs: bool,
}

const TITLE: Weighting = Weighting { weight: 3.0, usual_words: 5.0, max_bytes: 1000, has_pairs: true };
const NAME: Weighting = Weighting { weight: 1.0, usual_words: 4.0, max_bytes: 500, has_pairs: true };
const KEYWORDS: Weighting = Weighting { weight: 1.0, usual_words: 8.0, max_bytes: 4000, has_pairs: true };
const ABSTRACT: Weighting = Weighting { weight: 0.7, usual_words: 40.0, max_bytes: 20_000, has_pairs: false };
/// A record's title counts nearly as the layer's own.
const RECORD_TITLE: Weighting = Weighting { weight: 2.0, ..TITLE };
const TAGS: Weighting = Weighting { weight: 1.0, usual_words: 3.0, max_bytes: 1000, has_pairs: false };
const GROUP: Weighting = Weighting { weight: 0.4, usual_words: 5.0, max_bytes: 300, has_pairs: false };
const SERVICE_TITLE: Weighting = Weighting { weight: 0.4, usual_words: 5.0, max_bytes: 300, has_pairs: false };
const SERVICE_TEXT: Weighting = Weighting { weight: 0.15, usual_words: 30.0, max_bytes: 2000, has_pairs: false };
const ADDRESS: Weighting = Weighting { weight: 0.3, usual_words: 8.0, max_bytes: 300, has_pairs: false };
/// The weight of "land cover" in a layer that is tagged as such a map, whatever its own words.
const TAGGED_AS_MAP: f32 = 1.0;
/// The weight of the term that says which country a layer lies in. Only its presence counts.
const LIES_IN_COUNTRY: f32 = 1.5;

#[derive(Default)]
struct Terms {
    /// Each term's weight, and the languages in which it stands for a word of the layer.
    weights: HashMap<String, (f32, Languages)>,
    /// The folded words of each text, between spaces.
    passages: Vec<String>,
}

impl Terms {
    fn add_text(&mut self, text: &str, language: TextLanguage<'_>, weighting: &Weighting) {
        let text = text.get(..text.floor_char_boundary(weighting.max_bytes)).unwrap_or_default();
        if text.is_empty() {
            return;
        }
        let mut words = String::new();
        let mut forms = String::new();
        let mut kinds = Vec::new();
        let mut last = None;
        topics::index_terms_in(text, language.likeliest, language.possible(), |term| {
            let is_derived = last.replace(term.position) == Some(term.position);
            if !is_derived {
                words.extend([term.text, " "]);
            }
            forms.extend([term.text, " "]);
            kinds.push((if is_derived { DERIVED_FORM } else { 1.0 }, term.languages));
        });
        let length = last.map_or(0.0, |position| position as f32 + 1.0);
        let weight = weighting.weight / (1.0 - DILUTION + DILUTION * length / weighting.usual_words);
        for (form, (share, languages)) in forms.split_terminator(' ').zip(kinds) {
            self.add_in(form, languages, weight * share);
        }
        concepts(text).into_iter().for_each(|(_, id)| self.add(&concept_term(id), weight));
        if weighting.has_pairs {
            let pairs = words.split_terminator(' ').zip(words.split_terminator(' ').skip(1));
            pairs.for_each(|(first, second)| self.add(&pair_term(first, second), weight));
        }
        self.passages.push(words);
    }

    fn add(&mut self, term: &str, weight: f32) {
        self.add_in(term, Languages::AS_WRITTEN, weight);
    }

    fn add_in(&mut self, term: &str, languages: Languages, weight: f32) {
        match self.weights.get_mut(term) {
            Some((sum, known)) => (*sum, *known) = (*sum + weight, *known | languages),
            None => drop(self.weights.insert(term.into(), (weight, languages))),
        }
    }

    /// These terms and `shared` in the form that the index reads.
    fn weighted_with(&self, shared: &Self) -> String {
        let own = self.weights.iter().map(|(term, &(weight, languages))| {
            let (shared_weight, shared_languages) = shared.weights.get(term).copied().unwrap_or_default();
            (term, (weight + shared_weight, languages | shared_languages))
        });
        let rest = shared.weights.iter().filter(|(term, _)| !self.weights.contains_key(*term));
        let mut text = String::new();
        for (term, (weight, languages)) in own.chain(rest.map(|(term, entry)| (term, *entry))) {
            let level = (f32::from(LEVELS) * weight / (weight + HALF_SHARE_AT)).round() as u8;
            push_weighted(&mut text, term, languages, level.max(1));
        }
        text
    }
}

/// What all layers of a service share, worked out once.
pub struct ServiceDocuments<'a> {
    service: &'a StoredService,
    layers: &'a [StoredLayer],
    terms: Terms,
    language: TextLanguage<'a>,
    provider: Option<&'static Country>,
    /// By the bits of their boxes. Most layers of a service share a few.
    places: HashMap<[u64; 4], Rc<Place>>,
}

/// Where a box is.
struct Place {
    lies_in: Vec<&'static Country>,
    /// The entries of the columns that depend on nothing else.
    entries: [Option<String>; SLOTS],
}

impl Place {
    fn new(reach: Reach) -> Self {
        let countries = |slot: usize| match Facet::ALL.get(slot) {
            Some(facet) => facet.countries_in(&reach),
            None => (slot == usize::from(TOUCHES_SLOT)).then(|| reach.touches.clone()),
        };
        let entries = std::array::from_fn(|slot| Some(entry(countries(slot)?.iter().map(|it| it.code).collect())));
        Self { lies_in: reach.lies_in, entries }
    }
}

/// A set of values as a facet's column holds it.
fn entry(mut values: Vec<impl AsRef<str> + Ord>) -> String {
    values.sort_unstable();
    values.dedup();
    let mut text = String::new();
    for value in values {
        text.extend(
            value.as_ref().chars().map(|it| if it == VALUE_SEPARATOR { ' ' } else { it }).chain([VALUE_SEPARATOR]),
        );
    }
    text
}

impl<'a> ServiceDocuments<'a> {
    pub fn new(service: &'a StoredService, layers: &'a [StoredLayer]) -> Self {
        let about = &service.about;
        let [title, description] = [&about.title, &about.description].map(|it| it.as_deref().unwrap_or_default());
        let language = TextLanguage::of_service(service, &format!("{title}. {description}"), layers);
        let address = percent_encoding::percent_decode_str(service.endpoint.url.as_str()).decode_utf8_lossy();
        let mut terms = Terms::default();
        terms.add_text(title, language, &SERVICE_TITLE);
        terms.add_text(description, language, &SERVICE_TEXT);
        terms.add_text(&about.keywords.join(", "), language, &SERVICE_TEXT);
        terms.add_text(about.contact.organisation.as_deref().unwrap_or_default(), language, &SERVICE_TEXT);
        for record in service.general_statements() {
            terms.add_text(record.title.as_deref().unwrap_or_default(), language, &SERVICE_TITLE);
            terms.add_text(record.description.as_deref().unwrap_or_default(), language, &SERVICE_TEXT);
            terms.add_text(&record.keywords.join(", "), language, &SERVICE_TEXT);
        }
        terms.add_text(&format!("{} {address}", service.endpoint.kind.label()), language, &ADDRESS);
        Self { service, layers, terms, language, provider: service.provider_country(), places: HashMap::default() }
    }

    pub fn document(&mut self, stored: &StoredLayer, fields: &Fields) -> TantivyDocument {
        let bbox = stored.layer.bbox;
        let edges = bbox.map_or([f64::NAN; 4], Into::into).map(f64::to_bits);
        let place =
            self.places.entry(edges).or_insert_with(|| Place::new(Reach::of(bbox, self.provider)).into()).clone();
        let own = self.own_terms(stored, &place.lies_in);
        let mut document = TantivyDocument::new();
        document.add_text(fields.terms, own.weighted_with(&self.terms));
        own.passages.iter().chain(&self.terms.passages).for_each(|passage| document.add_text(fields.words, passage));
        document.add_u64(fields.service, self.service.id as u64);
        document.add_u64(fields.id, stored.id as u64);
        document.add_u64(fields.position, stored.position as u64);
        document.add_u64(fields.fold, stored.fold as u64);
        document.add_u64(fields.text, text_of(stored).map_or(NO_KEY, |text| text.key()));
        document.add_u64(fields.first_seen, self.service.first_seen_of(stored) as u64);
        for (field, edge) in fields.edges.into_iter().zip(edges) {
            document.add_u64(field, edge);
        }
        for ((slot, field), of_place) in (0..).zip(fields.facets).zip(&place.entries) {
            match of_place {
                Some(entry) => document.add_text(field, entry),
                None => document.add_text(field, self.entry(slot, stored)),
            }
        }
        for (field, attribute) in fields.attributes.into_iter().zip(Attribute::ALL) {
            attribute.indexed_values(self.service, stored).iter().for_each(|value| document.add_text(field, value));
        }
        document
    }

    fn own_terms(&self, stored: &StoredLayer, lies_in: &[&Country]) -> Terms {
        let layer = &stored.layer;
        let cover = &stored.tags.cover;
        let title = layer.title.as_deref().or(layer.name.as_deref()).unwrap_or_default();
        let description = layer.description.as_deref().filter(|text| *text != title).unwrap_or_default();
        let [language, of_abstract] = self.language.of_layer(title, description, lies_in.first().copied());
        let mut terms = Terms::default();
        terms.add_text(title, language, &TITLE);
        terms.add_text(layer.name.as_deref().unwrap_or_default(), language, &NAME);
        terms.add_text(&layer.keywords.join(", "), language, &KEYWORDS);
        terms.add_text(description, of_abstract, &ABSTRACT);
        for record in &stored.statements {
            // What only repeats the layer's words must not count twice.
            let [heading, text] = [(&record.title, title), (&record.description, description)]
                .map(|(said, own)| said.as_deref().filter(|said| *said != own).unwrap_or_default());
            let [language, of_abstract] = self.language.of_layer(heading, text, lies_in.first().copied());
            terms.add_text(heading, language, &RECORD_TITLE);
            terms.add_text(&record.keywords.join(", "), language, &KEYWORDS);
            terms.add_text(text, of_abstract, &ABSTRACT);
        }
        let parent = |below: &&StoredLayer| self.layers.get(below.layer.parent?);
        for group in std::iter::successors(parent(&stored), parent).take(GROUPS_ABOVE) {
            let title = group.layer.title.as_deref().filter(|_| group.layer.title != self.service.about.title);
            terms.add_text(title.unwrap_or_default(), self.language, &GROUP);
        }

        let years = cover.years.iter().map(u16::to_string).collect::<Vec<_>>().join(", ");
        // A map has every class of its legend, and is about none of them.
        let classes = if cover.land_cover == Some(Role::Related) { cover.classes.join(", ") } else { String::new() };
        for tags in [&years, &classes, cover.product.as_deref().unwrap_or_default(), &stored.tags.themes.join(", ")] {
            terms.add_text(tags, TextLanguage::ENGLISH, &TAGS);
        }
        if cover.land_cover == Some(Role::Map) {
            terms.add(&concept_term("land_cover"), TAGGED_AS_MAP);
        }
        for code in lies_in.iter().map(|country| country.code).chain(lies_in.is_empty().then_some(NO_COUNTRY)) {
            terms.add(&country_term(code), LIES_IN_COUNTRY);
        }
        terms
    }

    fn entry(&self, slot: u8, stored: &StoredLayer) -> String {
        let mark = |is_marked: bool| entry(if is_marked { vec![""] } else { Vec::new() });
        match Facet::ALL.get(usize::from(slot)) {
            Some(facet) => entry(facet.values_of(self.service, stored)),
            None if slot == RELEASE_YEARS_SLOT && stored.tags.cover.product.is_some() => {
                entry(stored.tags.cover.years.iter().map(u16::to_string).collect())
            }
            None if slot == SAMPLE_SLOT => mark(stored.tags.sample),
            None => mark(slot == PRIVATE_SLOT && self.service.is_private),
        }
    }
}
