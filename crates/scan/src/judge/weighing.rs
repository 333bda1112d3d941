//! What an address says by itself, weighed against what its use says.

use ogc::Kind;

use crate::knowledge::stock;
use crate::observation::{Origin, Pieces, Strength, Usage};
use crate::program::Program;
use crate::shape::{self, Address, Shape};
use crate::summary::BUNDLE_BYTES;

/// No person writes a line this long.
const MINIFIED_LINE_BYTES: usize = 300;

pub struct Case<'a> {
    /// As the code has it.
    pub text: &'a str,
    pub address: &'a Address,
    /// It names its host, if only within a proxy's address.
    pub is_absolute: bool,
    pub usage: &'a Usage,
    pub origin: Origin,
}

/// Whether the address is a candidate.
pub fn counts(case: &Case, pieces: &Pieces, program: &Program) -> bool {
    let Case { text, address, is_absolute, usage, origin } = *case;
    if is_ruled_out(case, program) {
        return false;
    }
    let is_stem = pieces.prefixes.contains(text.trim_end_matches('/'));
    let is_suffix = !is_absolute && (pieces.suffixes.contains(text) || usage.rule.is_empty());
    let is_bare_path = !is_absolute && !text.starts_with(['/', '.']) && !text.contains('?');
    match (address.shape, usage.strength) {
        (Shape::Request(_), _) => {
            let is_in_library = program.code(origin.file).is_bundle();
            !is_suffix || !is_in_library && !pieces.suffixes.contains(text) && !text.starts_with(['?', '&'])
        }
        (Shape::Silent, _) if pieces.mentions.contains(&origin) => false,
        (_, Strength::Called) => true,
        (Shape::Path(Kind::ArcGis), _) => !is_suffix,
        // Its tiles are most often given to a layer for plain ones.
        (Shape::Path(Kind::Wmts), _) if address.is_template => is_absolute,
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
        (Shape::Hint(_), _) => !is_stem && is_absolute && program.signs.may_be_map(),
        (_, Strength::Named) => {
            !is_stem && !is_suffix && (is_absolute || address.is_on_server() || shape::is_program(address.url.path()))
        }
        _ => false,
    }
}

/// Whether it is the page itself, or something that libraries and servers bring along.
fn is_ruled_out(case: &Case, program: &Program) -> bool {
    let url = &case.address.url;
    let is_page = !case.is_absolute && program.page.has_path(url.path()) || program.page.is(url);
    let is_default = stock::is_built_in(url) && (case.address.is_template || is_among_libraries(case.origin, program));
    let is_stand_in = case.usage.strength < Strength::Named && stock::is_stand_in_host(url);
    is_page || is_default || is_stand_in || stock::is_geocoder(url)
}

/// Whether its file may hold a library: a very large one, a large one that is minified, a module with a licence,
/// or one with a library's own list of base maps.
fn is_among_libraries(origin: Origin, program: &Program) -> bool {
    let source = program.code(origin.file).source.as_bytes();
    let following = source.get(origin.at as usize..).unwrap_or_default();
    let is_minified = !following.iter().take(MINIFIED_LINE_BYTES).any(|byte| *byte == b'\n');
    let is_module = !program.entries.contains(&(origin.file as usize));
    source.len() > BUNDLE_BYTES * if is_minified { 1 } else { 2 }
        || is_module && stock::has_licence(source)
        || stock::lists_base_maps(source)
}
