//! Weighs what a layer's texts say. The title decides if it can, then the name. The texts around them are often copied
//! from layer to layer, so the more the title says of its own, the more of them have to agree.

use super::{
    LayerText, Product, Role, Tag,
    editions::edition_in,
    labels::classes_of_legend,
    reading::{CLASSES_OF_A_MAP, Reading, Remainder, Subject, Verdict},
    vocabulary::{Hit, Kind, class_names},
};
use crate::start_of;

/// No title is longer; a description says what the layer is before that, and goes on to sources and uses.
pub const MAX_TEXT_BYTES: usize = 240;
/// How much of a map's description is searched for its product and classes.
pub const MAX_DETAIL_BYTES: usize = 1500;
/// Bounds the work on a layer with hundreds of keywords or styles.
const MAX_LIST_ITEMS: usize = 24;

/// What one of the texts around the title says.
struct Witness<'a> {
    place: &'static str,
    weight: u32,
    subject: Subject<'a>,
}

pub fn judge(layer: &LayerText<'_>) -> Tag {
    // A workspace is shared by layers of any subject.
    let name = layer.name.split_once(':').map_or(layer.name, |(_, name)| name);
    let has_title = !layer.title.trim().is_empty() && layer.title != layer.name && layer.title != name;
    let fields = [("title", layer.title), ("name", name)];
    let own: Vec<_> = fields[usize::from(!has_title)..].iter().map(|&(place, text)| (place, read(text))).collect();

    let remainder = own[0].1.remainder();
    let mut ambiguous = None;
    let mut folder = None;
    for (place, reading) in &own {
        match reading.verdict() {
            // In `landcover.roads` the term names a folder, and the title has said what the layer is.
            Verdict::Cover(subject)
                if has_title && *place == "name" && remainder == Remainder::Words && !subject.is_last =>
            {
                folder = Some(Witness { place, weight: 1, subject });
            }
            Verdict::Cover(subject) => {
                if let Some(word) = own.get(1).and_then(|(_, name)| name.companion_word()) {
                    let reason = format!("the {place} says “{}”, but the name says “{word}”", subject.term);
                    return Tag { reason: Some(reason), ..Tag::default() };
                }
                return describe(layer, &own, subject, format!("the {place} says “{}”", subject.term));
            }
            Verdict::Other { subject, despite } => {
                let reason = despite.map(|term| format!("the {place} says “{term}”, but is about “{subject}”"));
                return Tag { reason, ..Tag::default() };
            }
            Verdict::Perhaps(subject) => ambiguous = ambiguous.or(Some((place, subject))),
            Verdict::Nothing => {}
        }
    }
    if classes_of_legend(layer.legend).count_ones() >= CLASSES_OF_A_MAP {
        let subject = Subject {
            role: Role::Map,
            classes: 0,
            term: "",
            is_ambiguous: false,
            ruled_out_by: Some(Kind::Plan),
            is_last: true,
        };
        return describe(layer, &own, subject, "its legend has several classes of cover".into());
    }
    let Some(mut witnesses) = witnesses(layer) else { return Tag::default() };
    witnesses.extend(folder);
    // An ambiguous word that is merely repeated, as keywords often do, is none the clearer.
    let confirms = |witness: &Subject<'_>, subject: &Subject<'_>| {
        !witness.is_ambiguous && (agree(witness, subject) || witness.role == Role::Map && remainder < Remainder::Words)
    };
    if let Some((place, subject)) = ambiguous
        && let Some(witness) = witnesses.iter().find(|it| confirms(&it.subject, &subject))
    {
        let reason = format!("the {place} says “{}”, and {}", subject.term, witness.quote());
        return describe(layer, &own, subject, reason);
    }
    let needed = match remainder {
        Remainder::None => 1,
        Remainder::Codes => 2,
        Remainder::Words => 3,
    };
    for witness in &witnesses {
        let agreeing: Vec<_> = witnesses.iter().filter(|other| agree(&other.subject, &witness.subject)).collect();
        if agreeing.iter().map(|it| it.weight).sum::<u32>() >= needed {
            let quotes: Vec<_> = agreeing.iter().map(|it| it.quote()).collect();
            return describe(layer, &own, witness.subject, quotes.join(", and "));
        }
    }
    Tag::default()
}

/// The texts around the title that name a cover, most trusted first; none if the description rules land cover out.
fn witnesses<'a>(layer: &LayerText<'a>) -> Option<Vec<Witness<'a>>> {
    let cover = |text: &'a str| match read(text).verdict() {
        Verdict::Cover(subject) => Some(subject),
        _ => None,
    };
    let description = Some(layer.description).filter(|&text| text != layer.service_description && text != layer.title);
    let described = match description.map(|text| read(first_sentence(text)).verdict()) {
        Some(Verdict::Other { despite: Some(_), .. }) => return None,
        Some(Verdict::Cover(subject)) => Some(subject),
        _ => None,
    };
    let list = |items: &'a [String]| {
        items.iter().take(MAX_LIST_ITEMS).filter_map(|item| cover(item)).min_by_key(|it| it.role != Role::Map)
    };
    let groups = layer.parent_titles.iter().take(MAX_LIST_ITEMS).filter(|&&title| title != layer.service_title);
    let said = [
        ("description", 2, described),
        ("group", 1, groups.filter_map(|title| cover(title)).min_by_key(|it| it.role == Role::Map)),
        ("style", 1, list(layer.styles)),
        ("keyword", 1, list(layer.keywords)),
        ("service's title", 1, cover(layer.service_title)),
    ];
    Some(
        said.into_iter()
            .filter_map(|(place, weight, subject)| Some(Witness { place, weight, subject: subject? }))
            .collect(),
    )
}

impl Witness<'_> {
    fn quote(&self) -> String {
        format!("the {} says “{}”", self.place, self.subject.term)
    }
}

fn agree(a: &Subject<'_>, b: &Subject<'_>) -> bool {
    a.role == b.role && (a.role == Role::Map || a.classes & b.classes != 0)
}

/// Adds the product and the classes to a decision, unless the layer's group or service overturns it.
fn describe(layer: &LayerText<'_>, own: &[(&str, Reading<'_>)], subject: Subject<'_>, reason: String) -> Tag {
    let groups: Vec<_> = layer.parent_titles.iter().take(MAX_LIST_ITEMS).map(|title| read(title)).collect();
    let service = read(layer.service_title);
    let objection = |kind| groups.iter().chain([&service]).find_map(|reading| reading.term(kind));
    if let Some(term) = subject.ruled_out_by.and_then(objection) {
        return Tag { reason: Some(format!("{reason}, but the layer stands under “{term}”")), ..Tag::default() };
    }
    let summary = read(first_sentence(layer.description));
    let fits = |hit: &&Hit| match hit.value.meaning.kind {
        Kind::Theme => subject.role == Role::Related && hit.value.meaning.classes & subject.classes != 0,
        _ => true,
    };
    // An ambiguous acronym can be believed in the title of a layer that is known to be land cover.
    let own_products = own.iter().flat_map(|(_, reading)| reading.products());
    // The description of one cover names a map as its source.
    let described =
        summary.only_product().filter(|it| subject.role == Role::Map || it.value.meaning.kind == Kind::Theme);
    let outer_products = groups.iter().filter_map(Reading::only_product).chain(described).chain(service.only_product());
    let product = own_products.chain(outer_products).find(fits).map(|hit| hit.value.meaning);
    let names_product = |reading: &&Reading<'_>| {
        reading.products().any(|hit| product.is_some_and(|own| own.concept == hit.value.meaning.concept))
    };
    // Elsewhere a version is that of a service or of a source.
    let outer_texts = groups.iter().chain([&summary, &service]).filter(names_product).map(Reading::text);
    let edition = [layer.title, layer.name].into_iter().chain(outer_texts).find_map(edition_in);
    let own_legend = Some(classes_of_legend(layer.legend)).filter(|classes| classes.count_ones() > 1);
    let legend = own_legend.or_else(|| Product::with_id(product?.concept?).map(Product::classes));
    let classes = match (subject.role, legend.unwrap_or(0)) {
        (Role::Related, _) => subject.classes,
        (Role::Map, 0) => {
            let details = Reading::new(start_of(layer.description, MAX_DETAIL_BYTES));
            let listed = layer.keywords.iter().chain(layer.styles).take(MAX_LIST_ITEMS);
            listed.fold(subject.classes | details.classes(), |all, item| all | read(item).classes())
        }
        (Role::Map, legend) => legend,
    };
    Tag {
        land_cover: Some(subject.role),
        classes: class_names(classes),
        product: product.and_then(|it| it.product).map(str::to_owned),
        edition,
        reason: Some(reason),
        ..Tag::default()
    }
}

fn read(text: &str) -> Reading<'_> {
    Reading::new(start_of(text, MAX_TEXT_BYTES))
}

fn first_sentence(text: &str) -> &str {
    let start = start_of(text.trim_start(), MAX_TEXT_BYTES);
    start.split(". ").next().and_then(|sentence| sentence.split('。').next()).unwrap_or(start)
}
