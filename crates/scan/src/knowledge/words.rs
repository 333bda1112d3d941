//! What the names of calls, options and variables say about the addresses that they hold.

use ogc::Kind;

use super::lists::{Words, lists, occurs};

/// Words of a name (`addWmsLayer`, `OGC:WFS`, `wmts_url`) that state a kind.
const KIND_WORDS: &[(&str, Kind)] = &[
    ("wmts", Kind::Wmts),
    ("wms", Kind::Wms),
    ("wmsc", Kind::Wms),
    ("wmst", Kind::Wms),
    ("wfs", Kind::Wfs),
    ("wfst", Kind::Wfs),
    ("wcs", Kind::Wcs),
    ("csw", Kind::Csw),
    ("wps", Kind::Wps),
    ("sos", Kind::Sos),
    ("oaf", Kind::OgcApi),
    ("oapif", Kind::OgcApi),
];

/// Parts of a name, without case and punctuation, that state a kind.
const KIND_PHRASES: &[(&str, Kind)] = &[
    ("webmapservice", Kind::Wms),
    ("webmaptileservice", Kind::Wmts),
    ("webfeatureservice", Kind::Wfs),
    ("ogcapi", Kind::OgcApi),
    ("ogcfeature", Kind::OgcApi),
    ("ogcmaptile", Kind::OgcApi),
    ("ogcvectortile", Kind::OgcApi),
    ("wmts", Kind::Wmts),
    ("wms", Kind::Wms),
    ("wfs", Kind::Wfs),
    ("csw", Kind::Csw),
];

/// For each letter, a bit for each letter that follows it at the start of a word or phrase of those tables.
static OPENING_PAIRS: [u32; 32] = with_opening_pairs(with_opening_pairs([0; 32], KIND_WORDS), KIND_PHRASES);

const fn with_opening_pairs(mut pairs: [u32; 32], mut table: &[(&str, Kind)]) -> [u32; 32] {
    while let [(word, _), rest @ ..] = table {
        let letters = word.as_bytes();
        pairs[letters[0] as usize % 32] |= 1 << (letters[1] % 32);
        table = rest;
    }
    pairs
}

/// Words of a type that stand for ArcGIS, and mean other things in a name.
const ARCGIS_WORDS: &str = "esri ags arcgis arc";

/// A longer string is no name.
const MAX_NAME_BYTES: usize = 80;

/// Options that only one kind of service takes. Earlier entries win.
pub static TELLING_OPTIONS: &[(Words, Kind)] = &[
    (Words::new("matrixset tilematrixset tilematrixsetid matrixids tilematrixlabels"), Kind::Wmts),
    (Words::new("typename typenames featuretype featurens featureprefix typens"), Kind::Wfs),
    (Words::new("coverageid"), Kind::Wcs),
    (
        Words::new("servertype info_format infoformat query_layers singletile wms_name initialbbox featurecount"),
        Kind::Wms,
    ),
];

/// Options that state the kind in words.
static TYPE_OPTIONS: Words = Words::new("typ service protocol provider method tag class classname format source");

/// Words that begin or end the name of such an option.
const TYPE_WORDS: [&str; 3] = ["type", "kind", "tipo"];

/// Options named so, but which hold the name of a layer or a format.
static NOT_TYPE_OPTIONS: Words = Words::new("featuretype typename typenames typens contenttype mimetype");

/// Values of those options for sources that are no service.
pub static OTHER_TYPES: Words = Words::new(
    "xyz tms osm tile tiles tilelayer geojson topojson json kml gpx csv czml mvt vectortile \
    raster-dem bing link image cog geotiff 3d-tiles url-template open-street-map",
);

/// Options that hold the parameters of requests.
pub static PARAMETER_OPTIONS: Words = Words::new(
    "params parameters data query qs options baseparams wmsoptions layeroptions \
    customparameters sourceoptions content searchparams",
);

/// Options that stand between a layer and its address, without a meaning of their own.
pub static WRAPPING_OPTIONS: Words = Words::new("options args config props properties settings sourceoptions");

/// Options that go with `layers` in a request for an image.
pub static IMAGE_OPTIONS: Words = Words::new("format transparent styles srs crs tiled version");

/// Calls that request their argument.
pub static REQUEST_CALLS: Words =
    Words::new("fetch get post open getJSON json ajax request axios esriRequest load csv tsv");

/// Calls that give a layer another address.
pub static ADDRESS_SETTERS: Words = Words::new("setUrl setUrls");

/// Options that hold the target of a link.
pub static LINK_OPTIONS: Words = Words::new("href link");

/// Calls whose strings are pieces to look for or put in, not addresses.
pub static SEARCH_CALLS: Words =
    Words::new("replace replaceAll indexOf lastIndexOf includes startsWith endsWith split test match hasOwnProperty");

/// Calls of AngularJS that take a function whose arguments are injected by name.
pub static INJECTING_CALLS: Words = Words::new("controller factory service directive run");

/// Options of a route within the page.
pub static ROUTE_OPTIONS: Words = Words::new("component loadChildren loadComponent redirectTo");

/// Options in which a call is given its address.
pub const ADDRESS_OPTIONS: [&str; 4] = ["url", "urls", "data", "baseUrl"];

/// Options that hold the body of a request.
pub const BODY_OPTIONS: [&str; 2] = ["body", "data"];

/// Options that hold the function for a request's answer, in jQuery, Dojo, OpenLayers 2 and Papa Parse.
pub const CALLBACK_OPTIONS: [&str; 4] = ["success", "load", "callback", "complete"];

/// Names under which a wrapper (a response, a reactive cell, a compiled module) hands out what it wraps.
pub const UNWRAPPING_NAMES: [&str; 7] = ["data", "default", "value", "current", "body", "responseJSON", "responseText"];

/// Names of the window. A frame's parent is taken for the frame itself.
pub const WINDOW_NAMES: [&str; 6] = ["window", "self", "top", "parent", "globalThis", "global"];

/// Namespaces of the language.
pub const BUILT_IN_NAMESPACES: [&str; 5] = ["Object", "JSON", "Array", "Promise", "Reflect"];

/// Options that name layers.
pub static LAYER_OPTIONS: Words =
    Words::new("layers layer layername layernames typename typenames featuretype coverageid");

/// Parts of the names under which a source's address is kept.
const ADDRESS_NAMES: &str = "url uri endpoint server host service source src href path address base link tiles \
    onlineresource capabilities enlace servidor";

/// Such names that count only as a whole.
const WHOLE_ADDRESS_NAMES: &str = "data wms get";

/// Parts of the names under which an address is kept that is shown and not called.
const MENTION_NAMES: &str = "attribution copyright credit licen metadata meta_ legend icon logo thumb preview \
    description abstract info help doc about contact home website namespace xmlns featurens schema proxy sld \
    placeholder example download terms sprite glyphs slug permalink";

/// Parts of such names that do hold a service: `featureInfoUrl` and `metadataAccessPath`.
const NOT_MENTION_NAMES: &str = "featureinfo accesspath";

/// Names too common to tell one property from another of the same name.
pub static COMMON_NAMES: Words = Words::new(
    "url urls uri href src path link data value name title type source options params default exports target length \
     layer layers items children props state text label content format style key image icon index result current \
     prototype constructor attribution map base properties message version _url url_",
);

/// The kind of service that a name or a type speaks of.
pub fn kind_in_name(name: &str) -> Option<Kind> {
    // This runs for every name in a script, and few have a pair of letters with which a kind's word begins.
    let opens_word = |[first, second]: &[u8; 2]| OPENING_PAIRS[usize::from(first % 32)] >> (second % 32) & 1 != 0;
    if is_minified(name) || name.len() > MAX_NAME_BYTES || !name.as_bytes().array_windows().any(opens_word) {
        return None;
    }
    let by_word = KIND_WORDS.iter().find(|(wanted, _)| split(name).any(|word| word.eq_ignore_ascii_case(wanted)));
    let by_phrase = || {
        let squeezed: String = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        // Short random names of minified code and hashes hold any three letters.
        let is_wordy = squeezed.len() > 5 && !squeezed.contains(|c: char| c.is_ascii_digit());
        KIND_PHRASES.iter().find(|(phrase, _)| squeezed.contains(phrase) && (is_wordy || phrase.len() > 4))
    };
    by_word.or_else(by_phrase).map(|(_, kind)| *kind)
}

/// The kind that a type states. Some of its words mean other things in a name.
pub fn kind_in_type(name: &str) -> Option<Kind> {
    kind_in_name(name).or_else(|| {
        let is_arcgis = split(name).any(|word| lists(ARCGIS_WORDS, word));
        is_arcgis.then_some(Kind::ArcGis)
    })
}

/// The words of `camelCase`, `ACRONYMCase` and `snake_case`.
pub fn split(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        at += bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        let start = at;
        at += 1;
        while let Some(byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphabetic()) {
            let before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if byte.is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || before_lower) {
                break;
            }
            at += 1;
        }
        name.get(start..at)
    })
}

/// The kind that the XML body of a request is for.
pub fn kind_of_request(body: &str) -> Option<Kind> {
    let (_, rest) = body.trim_start().strip_prefix('<')?.split_once(" service=")?;
    rest.get(1..4)?.to_ascii_lowercase().parse().ok()
}

/// Whether an option states the kind in words, as `type`, `layerKind` and `tipoServicio` do.
pub fn names_type(name: &str) -> bool {
    let is_at_an_end = |word: &&str| {
        let ends = [name.get(..word.len()), name.get(name.len().saturating_sub(word.len())..)];
        ends.into_iter().flatten().any(|end| end.eq_ignore_ascii_case(word))
    };
    let speaks_of_other = NOT_TYPE_OPTIONS.has(name) || name.starts_with("default");
    TYPE_OPTIONS.has(name) || TYPE_WORDS.iter().any(is_at_an_end) && !speaks_of_other
}

pub fn names_address(name: &str) -> bool {
    occurs(ADDRESS_NAMES, &name.to_ascii_lowercase()) || lists(WHOLE_ADDRESS_NAMES, name)
}

pub fn names_mention(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    occurs(MENTION_NAMES, &name) && !occurs(NOT_MENTION_NAMES, &name)
}

/// Whether an object of this name holds only mentions. A `legendConfig` may hold the layers too.
pub fn names_group_of_mentions(name: &str) -> bool {
    names_mention(name) && !name.to_ascii_lowercase().contains("config")
}

/// Whether an option is MapServer's `map`. In lower case it is more often the map on the screen.
pub fn is_map_file(option: &str, value: &str) -> bool {
    option == "MAP" || option == "map" && value.contains(['.', '/'])
}

/// Whether it is as short as the names that minifiers give, which say nothing.
pub fn is_minified(name: &str) -> bool {
    name.len() < 3
}

/// Whether it is long enough that two things of this name are probably the same.
pub fn is_distinctive(name: &str) -> bool {
    name.len() >= 6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_and_phrase_of_the_tables_states_its_kind() {
        for (word, kind) in KIND_WORDS.iter().chain(KIND_PHRASES) {
            assert_eq!(kind_in_name(&format!("my_{word}_url")), Some(*kind), "{word}");
        }
    }

    #[test]
    fn letters_within_a_hash_state_nothing() {
        assert_eq!(kind_in_name("addWMSLayer"), Some(Kind::Wms));
        assert_eq!(kind_in_name("a7xwmsq9"), None);
    }
}
