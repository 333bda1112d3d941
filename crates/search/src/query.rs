//! What someone asks for. Page, route and command all parse it here.

use ogc::Relation;

use crate::{Area, Facet, Period, PlaceChoice, QueryError, syntax};

pub const DEFAULT_LIMIT: usize = 20;
/// The most results on one page.
pub const MAX_LIMIT: usize = 1000;
/// These two bound the work that one address can ask for.
const MAX_FILTERS: usize = 100;
const MAX_VALUE_CHARACTERS: usize = 500;
/// The most that an ordinary search asks for. A word in a phrase counts twice, and a beginning three times.
const USUAL_LIMIT: usize = 100;
const USUAL_OFFSET: usize = 2000;
const USUAL_WORDS: usize = 12;
const NAMES: [&str; 13] = [
    "q",
    "meaning",
    "similar_to",
    "place",
    "bbox",
    "relation",
    "service",
    "first_seen",
    "group",
    "sort",
    "samples",
    "offset",
    "limit",
];

/// What one result stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Layer,
    Service,
    /// One edition and year of a land-cover product. Layers of no known product are left out.
    Product,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Layer, Self::Service, Self::Product];

    pub const fn as_str(self) -> &'static str {
        ["layer", "service", "product"][self as usize]
    }

    /// What results are counted as.
    pub const fn noun(self) -> &'static str {
        ["layer", "service", "product release"][self as usize]
    }
}

/// Which results come first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Best,
    /// By when they were first seen.
    Newest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// `q`: words, `"phrases"`, `-exclusions`, `beginnings*` and `OR`.
    pub words: String,
    /// `meaning=false` leaves out the layers that are only close in meaning.
    pub by_meaning: bool,
    /// `similar_to`: only the layers that are like the one with this id, the likest first.
    pub similar_to: Option<i64>,
    /// `place`
    pub places: PlaceChoice,
    /// `bbox`
    pub area: Option<Area>,
    pub relation: Relation,
    /// A layer needs one of the values of each facet named.
    pub filters: Vec<(Facet, String)>,
    /// `service`: only this service's layers.
    pub service: Option<i64>,
    /// `first_seen`: only the layers that entered the catalogue then.
    pub first_seen: Option<Period>,
    pub group: Group,
    pub sort: Sort,
    /// `samples=true`: also the samples that server software ships with.
    pub with_samples: bool,
    /// Each mirror of a layer is a result of its own. No parameter sets it.
    pub unfolded: bool,
    /// Also the services that are read with the operator's keys. No parameter sets it.
    pub with_private: bool,
    /// Whether layers with only some of the words may stand in when none has them all, and a misspelled word may be
    /// corrected. Off for clients that could not tell their user so.
    pub allows_partial: bool,
    /// Off for clients that show no filters: the results then have no facets and no count of hidden samples.
    pub wants_counts: bool,
    pub offset: usize,
    pub limit: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            words: String::new(),
            by_meaning: true,
            similar_to: None,
            places: PlaceChoice::default(),
            area: None,
            relation: Relation::default(),
            filters: Vec::new(),
            service: None,
            first_seen: None,
            group: Group::Layer,
            sort: Sort::Best,
            with_samples: false,
            unfolded: false,
            with_private: false,
            allows_partial: true,
            wants_counts: true,
            offset: 0,
            limit: DEFAULT_LIMIT,
        }
    }
}

impl Query {
    /// Empty values, as forms send them, are passed over, and so are names that are not among [`Self::names`].
    pub fn from_pairs<N: AsRef<str>, V: AsRef<str>>(
        pairs: impl IntoIterator<Item = (N, V)>,
    ) -> Result<Self, QueryError> {
        let mut query = Self::default();
        for (name, value) in pairs {
            let name = name.as_ref();
            let value = value.as_ref().trim();
            if Self::names().any(|own| own == name) && !value.is_empty() {
                query.set(name, value).map_err(|reason| QueryError::new(name, reason))?;
            }
        }
        syntax::parse(&query.words)?;
        Ok(query)
    }

    /// Whether it takes several times the work of what people usually ask for.
    pub fn is_expensive(&self) -> bool {
        let work = |part: &syntax::Part| match part.role {
            syntax::Role::Phrase | syntax::Role::ExcludedPhrase => 2 * part.words.len(),
            syntax::Role::Words | syntax::Role::ExcludedWord => part.words.len(),
        };
        let words: usize = syntax::parse(&self.words).unwrap_or_default().iter().map(work).sum();
        let beginnings = self.words.matches('*').count();
        self.group == Group::Product
            || self.limit > USUAL_LIMIT
            || self.offset > USUAL_OFFSET
            || words + 2 * beginnings > USUAL_WORDS
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().chain(Facet::ALL.map(Facet::as_str))
    }

    /// The pairs that give this query again; defaults are left out.
    pub fn to_pairs(&self) -> Vec<(&'static str, String)> {
        let before = [
            ("q", (!self.words.is_empty()).then(|| self.words.clone())),
            ("meaning", (!self.by_meaning).then(|| "false".into())),
            ("similar_to", self.similar_to.map(store::public_id)),
            ("bbox", self.area.map(|area| area.to_string())),
            ("relation", (self.relation != Relation::default()).then(|| self.relation.as_str().into())),
        ];
        let filters = self.filters.iter().map(|(facet, value)| (facet.as_str(), Some(value.clone())));
        let filters = self.places.values().map(|value| ("place", Some(value))).chain(filters);
        let after = [
            ("service", self.service.map(store::public_id)),
            ("first_seen", self.first_seen.as_ref().map(Period::to_string)),
            ("sort", (self.sort == Sort::Newest).then(|| "newest".into())),
            ("group", (self.group != Group::Layer).then(|| self.group.as_str().into())),
            ("samples", self.with_samples.then(|| "true".into())),
            ("offset", (self.offset > 0).then(|| self.offset.to_string())),
            ("limit", (self.limit != DEFAULT_LIMIT).then(|| self.limit.to_string())),
        ];
        before.into_iter().chain(filters).chain(after).filter_map(|(name, value)| Some((name, value?))).collect()
    }

    pub fn to_query_string(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(self.to_pairs()).finish()
    }

    pub fn has_filter(&self, facet: Facet, value: &str) -> bool {
        self.filters.iter().any(|(own, chosen)| *own == facet && chosen.eq_ignore_ascii_case(value))
    }

    /// The first page of this query with a filter value put on, or taken off if it is on.
    pub fn toggled(&self, facet: Facet, value: &str) -> Self {
        let mut query = self.at_offset(0);
        query.filters.retain(|(own, chosen)| *own != facet || !chosen.eq_ignore_ascii_case(value));
        if query.filters.len() == self.filters.len() {
            query.filters.push((facet, value.into()));
        }
        query
    }

    /// Allows only these of the values that the facet allows so far.
    pub fn narrow(&mut self, facet: Facet, values: impl IntoIterator<Item = String>) {
        let is_open = self.filters.iter().all(|(own, _)| *own != facet);
        let mut kept: Vec<String> =
            values.into_iter().filter(|value| is_open || self.has_filter(facet, value)).collect();
        if kept.is_empty() {
            // A value that no layer has.
            kept.push(String::new());
        }
        self.filters.retain(|(own, _)| *own != facet);
        self.filters.extend(kept.into_iter().map(|value| (facet, value)));
    }

    pub fn at_offset(&self, offset: usize) -> Self {
        Self { offset, ..self.clone() }
    }

    /// The page after this one, if `total` results reach so far.
    pub fn next_page(&self, total: usize) -> Option<Self> {
        let end = self.offset.saturating_add(self.limit);
        (self.limit > 0 && end < total).then(|| self.at_offset(end))
    }

    pub fn previous_page(&self) -> Option<Self> {
        (self.offset > 0 && self.limit > 0).then(|| self.at_offset(self.offset.saturating_sub(self.limit)))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        if value.chars().count() > MAX_VALUE_CHARACTERS {
            return Err(format!("it is longer than {MAX_VALUE_CHARACTERS} characters; shorten it"));
        }
        let number = || value.parse::<usize>().map_err(|_| format!("\"{value}\" is no whole number of 0 or more"));
        let id = |of: &str| {
            store::parse_public_id(value)
                .ok_or_else(|| format!("\"{value}\" is no {of}'s id; that is 16 hexadecimal digits"))
        };
        match (name, value.to_ascii_lowercase().as_str()) {
            ("q", _) => self.words = format!("{} {value}", self.words).trim_start().into(),
            ("place", _) => self.places.add(value)?,
            ("bbox", _) => self.area = Some(value.parse()?),
            ("relation", _) => self.relation = value.parse()?,
            ("service", _) => self.service = Some(id("service")?),
            ("similar_to", _) => self.similar_to = Some(id("layer")?),
            ("group", choice) => {
                let refusal = || format!("\"{value}\" is not one of layer, service, product");
                self.group = Group::ALL.into_iter().find(|group| group.as_str() == choice).ok_or_else(refusal)?;
            }
            ("first_seen", _) => self.first_seen = Some(value.parse()?),
            ("sort", "best") => self.sort = Sort::Best,
            ("sort", "newest") => self.sort = Sort::Newest,
            ("sort", _) => return Err(format!("\"{value}\" is not one of best, newest")),
            ("samples", choice @ ("true" | "false")) => self.with_samples = choice == "true",
            ("meaning", choice @ ("true" | "false")) => self.by_meaning = choice == "true",
            ("samples" | "meaning", _) => return Err(format!("\"{value}\" is not one of true, false")),
            ("offset", _) => self.offset = number()?,
            ("limit", _) if number()? > MAX_LIMIT => {
                return Err(format!("a page holds at most {MAX_LIMIT} results; ask for the rest with offset"));
            }
            ("limit", _) => self.limit = number()?,
            _ => return Facet::named(name).map_or(Ok(()), |facet| self.add_filters(facet, value)),
        }
        Ok(())
    }

    fn add_filters(&mut self, facet: Facet, text: &str) -> Result<(), String> {
        for value in facet.parse_values(text)? {
            if self.filters.len() == MAX_FILTERS {
                return Err(format!("a search takes at most {MAX_FILTERS} filter values"));
            }
            if !self.has_filter(facet, &value) {
                self.filters.push((facet, value));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_comes_back_from_its_own_pairs() {
        let pairs = [("q", "soil -map"), ("bbox", "Kenya"), ("kind", "wms"), ("group", "service"), ("offset", "40")];
        let query = Query::from_pairs(pairs).unwrap();
        assert_eq!(Query::from_pairs(query.to_pairs()).unwrap(), query);
        assert!(Query::default().to_pairs().is_empty());
    }

    #[test]
    fn narrowing_never_lets_more_through() {
        let mut query = Query::from_pairs([("kind", "wms"), ("kind", "wfs")]).unwrap();
        query.narrow(Facet::Kind, ["wfs".into(), "csw".into()]);
        assert_eq!(query.filters, [(Facet::Kind, "wfs".into())]);
        query.narrow(Facet::Kind, ["csw".into()]);
        assert_eq!(query.filters, [(Facet::Kind, String::new())]);
    }
}
