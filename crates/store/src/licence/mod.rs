//! A layer's licence, who says so, and whether it is open.

mod naming;
mod wording;

use naming::{is_open, licences_in};
use wording::Wording;

use crate::{Statement, StoredLayer, StoredService};

/// Of licences that have no identifier. In lower case, with hyphens for spaces.
const LICENCE_SIGNS: &str =
    "licen lizenz lisens лиценз 许可 creative-commons creativecommons odc- dl-de opendatacommons";
/// What most services write for fees and constraints.
const SILENCE: &str = "none";

pub struct Licence<'a> {
    pub text: &'a str,
    /// `None` where the service itself says it.
    pub statement: Option<&'a Statement>,
}

/// What the words of a licence come to.
#[derive(Default)]
pub struct Rights {
    /// By SPDX, where it has one. Empty for an open licence that other words limit, since it then does not hold.
    pub ids: Vec<String>,
    /// Anyone may use, change and share the data for any purpose.
    pub is_open: bool,
}

/// The identifiers of the licences that a text names.
pub fn licence_ids(text: &str) -> Vec<String> {
    if text.eq_ignore_ascii_case(SILENCE) { Vec::new() } else { licences_in(&Wording::of(text)) }
}

/// Fields for constraints and fees hold licences as often as "none".
pub fn names_a_licence(text: &str) -> bool {
    has_licence_sign(text) || !licence_ids(text).is_empty()
}

fn has_licence_sign(text: &str) -> bool {
    let text = text.to_lowercase().replace(' ', "-");
    LICENCE_SIGNS.split(' ').any(|sign| text.contains(sign))
}

fn terms(service: &StoredService) -> impl Iterator<Item = &String> {
    let all = service.about.access_constraints.iter().chain(&service.about.fees);
    all.filter(|text| !text.eq_ignore_ascii_case(SILENCE))
}

/// The service's own word, else that of the layer's records, else that on which the service's records agree.
pub fn licence_of<'a>(service: &'a StoredService, layer: Option<&'a StoredLayer>) -> Option<Licence<'a>> {
    let stated = layer.and_then(|stored| stored.layer.licence.as_ref()).or(service.about.licence.as_ref());
    let identified = || terms(service).find(|text| !licence_ids(text).is_empty());
    if let Some(text) = stated.or_else(identified).or_else(|| terms(service).find(|text| has_licence_sign(text))) {
        return Some(Licence { text, statement: None });
    }
    let recorded = |it: &'a Statement| Some(Licence { text: it.licence.as_ref()?, statement: Some(it) });
    layer.into_iter().flat_map(|stored| &stored.statements).find_map(recorded).or_else(|| {
        let mut general = service.general_statements().filter_map(recorded);
        general.next().filter(|first| general.all(|other| other.text == first.text))
    })
}

/// An open licence counts only if nothing else that is said of the layer speaks against it.
pub fn rights_of(service: &StoredService, layer: Option<&StoredLayer>) -> Rights {
    let Some(licence) = licence_of(service, layer) else { return Rights::default() };
    let wording = Wording::of(licence.text);
    let ids = licences_in(&wording);
    if ids.is_empty() || !ids.iter().all(|id| is_open(id)) {
        return Rights { ids, is_open: false };
    }
    let names_closed = |wording: &Wording| !licences_in(wording).iter().all(|id| is_open(id));
    let recorded = layer.into_iter().flat_map(|stored| &stored.statements).filter_map(|it| it.licence.as_ref());
    let mut other_terms = terms(service).chain(recorded).filter(|text| *text != licence.text).map(|it| Wording::of(it));
    // An abstract is about much else, so only a licence in it counts.
    let mut notes = layer.into_iter().flat_map(|it| it.layer.description.iter().chain(&it.layer.attribution));
    let is_limited = wording.limits_use()
        || other_terms.any(|terms| terms.limits_use() || names_closed(&terms))
        || notes.any(|note| names_closed(&Wording::of(note)));
    if is_limited { Rights::default() } else { Rights { ids, is_open: true } }
}

impl Licence<'_> {
    pub fn origin(&self) -> &'static str {
        self.statement.map_or("service", |statement| statement.origin.as_str())
    }
}

impl Rights {
    /// As one SPDX expression. Where a text names several licences, it is safe to keep to all.
    pub fn expression(&self) -> Option<String> {
        (!self.ids.is_empty()).then(|| self.ids.join(" AND "))
    }
}
