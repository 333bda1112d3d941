//! The licences that a text names, by their SPDX identifiers.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::wording::{Wording, pattern};

/// Further mentions in one text add nothing.
const MAX_MENTIONS: usize = 16;
/// How far before a licence's name its denial may stand, in bytes.
const DENIAL_REACH: usize = 80;
const LICENCE_OUVERTE: &str = "Licence-Ouverte";
const PUBLIC_DOMAIN: &str = "public-domain";

/// Licences that differ only in their version.
struct Family {
    id: &'static str,
    names: &'static str,
    /// The only one is also taken where the text gives none.
    versions: &'static [&'static str],
}

/// The more specific name comes first. Of these, SPDX lacks those from `IODL` on, and the versions that it never listed.
const FAMILIES: [Family; 24] = [
    Family {
        id: "CC-PDDC",
        names: "cc pddc|creative commons public domain dedication and certification",
        versions: &[],
    },
    Family {
        id: "CC0",
        names: "cc ?(0|zero|null)|creative ?commons (org )?(public ?domain )?(zero|0)|creative ?commons public domain dedication",
        versions: &["1.0"],
    },
    Family { id: "CC-PDM", names: "public ?domain mark|cc ?pdm", versions: &["1.0"] },
    Family { id: "PDDL", names: "(odc)?pddl|public domain dedication (and )?licen[cs]e", versions: &["1.0"] },
    Family { id: "ODbL", names: "odbl|open database licen[cs]e", versions: &["1.0"] },
    Family {
        id: "ODC-By",
        names: "odc by|odby|open data commons attribution|opendatacommons org licenses by",
        versions: &["1.0"],
    },
    Family {
        id: "DL-DE-BY-NC",
        names: "dl de by nc|dl by nc de|datenlizenz deutschland namensnennung nicht ?kommerziell",
        versions: &["1.0"],
    },
    Family {
        id: "DL-DE-ZERO",
        names: "dl de zero|dl zero de|(datenlizenz deutschland|data licen[cs]e germany) zero",
        versions: &["2.0"],
    },
    Family {
        id: "DL-DE-BY",
        names: "dl de by|dl by de|datenlizenz deutschland namensnennung|data licen[cs]e germany attribution",
        versions: &["1.0", "2.0"],
    },
    Family {
        id: "etalab",
        names: "(licence ouverte|etalab)( (licence ouverte|open licen[cs]e|etalab))*",
        versions: &["1.0", "2.0"],
    },
    Family { id: "NCGL-UK", names: "ncgl( uk)?|non commercial government licen[cs]e", versions: &["1.0", "2.0"] },
    Family {
        id: "OGL-Canada",
        names: "(ogl|open government licen[cs]e|licence du gouvernement ouvert) (canada|ca)",
        versions: &["2.0"],
    },
    Family {
        id: "OGDL-Taiwan",
        names: "ogdl taiwan|taiwan open government data license|政府資料開放授權條款",
        versions: &["1.0"],
    },
    Family {
        id: "OGL-UK",
        names: "ogl uk|uk ogl|uk open government licen[cs]e( ogl)?",
        versions: &["1.0", "2.0", "3.0"],
    },
    // Provinces and cities have licences of this name too.
    Family { id: "OGL", names: "ogl|open government licen[cs]e( ogl)?", versions: &["1.0", "2.0", "3.0"] },
    Family {
        id: "NLOD",
        names: "nlod( (no|en))?|norsk lisens for offentlige data( nlod)?|norwegian licen[cs]e for open government data( nlod)?",
        versions: &["1.0", "2.0"],
    },
    Family { id: "IODL", names: "iodl|italian open data licen[cs]e", versions: &["1.0", "2.0"] },
    Family {
        id: "CDLA-Permissive",
        names: "(cdla|community data license agreement) permissive",
        versions: &["1.0", "2.0"],
    },
    Family { id: "CDLA-Sharing", names: "(cdla|community data license agreement) sharing", versions: &["1.0"] },
    Family {
        id: "Modellicentie-Gratis-Hergebruik",
        names: "modellicentie (voor )?gratis hergebruik",
        versions: &["1.0"],
    },
    Family {
        id: "GeoNutzV",
        names: "geonutzv?|nutzungsbestimmungen für die bereitstellung von geodaten des (bundes|landes berlin)",
        versions: &[],
    },
    // CKAN's name for any licence of Creative Commons that has this element.
    Family { id: "CC-NC", names: "(cc|creative commons) (nc|non ?commercial|nicht ?kommerziell)", versions: &[] },
    Family { id: "CC-ND", names: "(cc|creative commons) (nd|no ?deriv[a-z]*)", versions: &[] },
    Family {
        id: PUBLIC_DOMAIN,
        names: "(us |other )pd|public ?domain|gemeinfrei|licenses official ?work|amtliches werk|publiek domein|pubblico dominio",
        versions: &[],
    },
];

/// What may stand between the parts of a name.
const FILLER: &str = "(?:(?:licen[cs][ei]a?s?|licença|licenza|licentie|lizenz|public|international|internacional|org|cc\
                      |v|ver|version|versión|versão|versione|versie|versjon|in der version) )*";
const CREATIVE_COMMONS: &str = "cc|creative ?commons|知识共享|クリエイティブ コモンズ";
const BY: &str = "by|attribution|namensnennung|naamsvermelding|atribución|reconocimiento|reconeixement|atribuição|attribuzione\
                  |paternité|nimeä|navngivelse|kreditering|erkännande|uznanie autorstwa|署名|表示";
const NC: &str = "nc|no[nt]? ?comm?erci[a-z]+|nicht ?kommerziell|keine kommerzielle nutzung|pas d utilisation commerciale\
                  |niet ?commercieel|não ?comercial|ei ?kaupallinen|i[ck]ke ?kommersiell|ikke ?kommerciel|użycie niekomercyjne\
                  |非商业性使用|非営利";
const ND: &str = "nd|no ?deriv[a-z]*(?: works)?|keine bearbeitung(?:en)?|pas de modifications?|geen ?afgeleide ?werken\
                  |sin ?(?:obras? ?)?derivadas?|sense ?obra ?derivada|sem ?deriva[a-z]+|non opere derivate|ei ?muutoksia\
                  |ing[ae]n? ?bearbe[a-z]+|bez utworów zależnych|禁止演绎|改変禁止";
const SA: &str = "sa|share ?alike|weitergabe unter gleichen bedingungen|partage (?:dans les mêmes conditions|à l identique)\
                  |gelijk ?delen|compartir ?igual|compartilha ?igual|condividi allo stesso modo|jaa ?samoin\
                  |del ?på ?samme ?vilkår|dela ?lika|na tych samych warunkach|相同方式共享|継承";
/// The national versions of Creative Commons that SPDX lists: the code, the names, and the licences that have one.
const PORTS: [(&str, &str, &str); 9] = [
    ("AT", "at austria osterreich", "BY-3.0 BY-SA-3.0"),
    ("AU", "au australia", "BY-2.5 BY-3.0"),
    ("DE", "de germany deutschland", "BY-3.0 BY-SA-3.0 BY-ND-3.0 BY-NC-3.0 BY-NC-ND-3.0 BY-NC-SA-2.0 BY-NC-SA-3.0"),
    ("FR", "fr france", "BY-NC-SA-2.0"),
    ("IGO", "igo", "BY-3.0 BY-SA-3.0 BY-NC-3.0 BY-NC-ND-3.0 BY-NC-SA-3.0"),
    ("JP", "jp japan", "BY-SA-2.1"),
    ("NL", "nl netherlands nederland", "BY-3.0"),
    ("UK", "uk england", "BY-SA-2.0 BY-NC-SA-2.0"),
    ("US", "us united", "BY-3.0"),
];
const CC_VERSIONS: [&str; 6] = ["1.0", "2.0", "2.1", "2.5", "3.0", "4.0"];

/// A mention ends before its last space, with which the next one may start.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let families = FAMILIES.map(|family| family.names).join("|");
    let elements = format!("(?: ?(?:{NC}|{ND}|{SA}))*");
    pattern(&format!(
        " (?:(?P<family>{families})|(?:{CREATIVE_COMMONS}) ?{FILLER}(?:(?P<early>[1-4] [05]) {FILLER})?(?:{BY})(?P<elements>{elements})) \
         (?:{FILLER}(?P<port>de )?(?P<version>[1-4](?: [015])?)(?P<late>(?: (?:{NC}|{ND}))*) )?"
    ))
});
static FAMILY_NAMES: LazyLock<[Regex; FAMILIES.len()]> =
    LazyLock::new(|| FAMILIES.map(|family| pattern(&format!("^(?:{})$", family.names))));
static ELEMENTS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    [("-NC", NC), ("-ND", ND), ("-SA", SA)]
        .map(|(id, names)| (id, pattern(&format!("(?:^| |nc)(?:{names})(?: |nd |sa )"))))
});
/// The end of what stands before a licence that does not apply.
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        " (not|(is|are)n t|keine?|no longer|formerly|previously|nicht( mehr)?|pas|niet|não|no está)( (licen[a-z]+|released|available|published\
         |covered|subject|under|by|to|in|the|an?|unter|der|sous|la|onder|de|bajo|sob|est[a-z]*|terms|of))*$",
    )
});

/// Each once. A name without its version gives the identifier without one, such as `CC-BY`.
pub fn licences_in(wording: &Wording) -> Vec<String> {
    let text = wording.0.as_str();
    let mut ids = Vec::new();
    let mut start = 0;
    for _ in 0..MAX_MENTIONS {
        let Some(found) = MENTION.find_at(text, start) else { break };
        start = found.end() - 1;
        let before = text.get(text.floor_char_boundary(found.start().saturating_sub(DENIAL_REACH))..found.start());
        if !DENIAL.is_match(before.unwrap_or_default()) {
            let next_word = text.get(found.end()..).and_then(|rest| rest.split(' ').next()).unwrap_or_default();
            ids.extend(MENTION.captures(found.as_str()).and_then(|parts| identifier(&parts, next_word)));
        }
    }
    ids.sort_unstable();
    ids.dedup();
    // A text often gives a licence by its name and again by its address, of which one says more.
    let says_more = |other: &str, id: &str| match id {
        PUBLIC_DOMAIN => ["CC0", "CC-PDM", "PDDL"].iter().any(|own| other.starts_with(own)),
        LICENCE_OUVERTE => other.starts_with("etalab-"),
        "OGL" => other.starts_with("OGL-"),
        _ => other.strip_prefix(id).is_some_and(|rest| {
            rest.starts_with('-') && (id.contains('.') || rest.chars().nth(1).is_some_and(|c| c.is_ascii_digit()))
        }),
    };
    ids.iter().filter(|id| !ids.iter().any(|other| says_more(other, id))).cloned().collect()
}

fn identifier(parts: &Captures<'_>, next_word: &str) -> Option<String> {
    let part = |name| parts.name(name).map(|found| found.as_str());
    let version = part("version").or(part("early")).map(|digits| match digits.split_once(' ') {
        Some((major, minor)) => format!("{major}.{minor}"),
        None => format!("{digits}.0"),
    });
    let Some(name) = part("family") else {
        let written = format!("{}{} ", part("elements").unwrap_or_default(), part("late").unwrap_or_default());
        let elements = ELEMENTS.iter().filter(|(_, names)| names.is_match(&written));
        let id = versioned(&elements.fold("CC-BY".to_owned(), |id, (element, _)| id + element), version, &CC_VERSIONS);
        let place = part("port").map_or(next_word, str::trim);
        let has = |list: &str, word: &str| list.split(' ').any(|own| own == word);
        let port = PORTS.iter().find(|(_, names, of)| has(names, place) && has(of, id.trim_start_matches("CC-")));
        return Some(port.map_or(id.clone(), |(code, ..)| format!("{id}-{code}")));
    };
    let (family, _) = FAMILIES.iter().zip(FAMILY_NAMES.iter()).find(|(_, names)| names.is_match(name))?;
    match family.id {
        // Etalab is also the name of an office.
        "etalab" if version.is_none() => (name != "etalab").then(|| LICENCE_OUVERTE.into()),
        "OGL" if version.is_some() => Some(versioned("OGL-UK", version, family.versions)),
        id => Some(versioned(id, version, family.versions)),
    }
}

fn versioned(id: &str, version: Option<String>, known: &[&str]) -> String {
    match known {
        [only] => format!("{id}-{only}"),
        _ => version.filter(|it| known.contains(&it.as_str())).map_or(id.into(), |version| format!("{id}-{version}")),
    }
}

/// Whether anyone may use, change and share the data for any purpose.
pub fn is_open(id: &str) -> bool {
    !id.split('-').any(|part| ["NC", "ND", "NCGL"].contains(&part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> String {
        licences_in(&Wording::of(text)).join(" ")
    }

    #[test]
    fn each_spelling_gives_its_identifier() {
        let cases = [
            ("CC BY 4.0 example.es", "CC-BY-4.0"),
            ("CCBY4", "CC-BY-4.0"),
            ("cc-by", "CC-BY"),
            ("http://dcat-ap.de/def/licenses/CC%20BY%204.0", "CC-BY-4.0"),
            ("http://dcat-ap.de/def/licenses/cc-by-nc-de/3.0", "CC-BY-NC-3.0-DE"),
            ("http://dcat-ap.de/def/licenses/geonutz/20130319", "GeoNutzV"),
            ("http://publications.europa.eu/resource/authority/licence/CC_BYNCND_4_0", "CC-BY-NC-ND-4.0"),
            ("Creative Commons CCZero", "CC0-1.0"),
            ("Creative Commons Non-Commercial (Any)", "CC-NC"),
            ("Creative Commons Attribution (CC BY), https://creativecommons.org/licenses/by/4.0/deed.de", "CC-BY-4.0"),
            ("Creative Commons Namensnennung 3.0 Österreich (CC BY 3.0)", "CC-BY-3.0-AT"),
            ("Creative Commons Nimeä 4.0", "CC-BY-4.0"),
            ("Creative Commons 4.0 Attribution", "CC-BY-4.0"),
            ("Licença Creative Commons Atribuição-CompartilhaIgual 4.0 Internacional", "CC-BY-SA-4.0"),
            ("Creative Commons Attribution-NonCommercial-NoDerivatives 4.0", "CC-BY-NC-ND-4.0"),
            ("Creative Commons Attribution - Pas d’Utilisation Commerciale", "CC-BY-NC"),
            ("Creative Commons Navngivelse-IngenBearbeidelser 4.0", "CC-BY-ND-4.0"),
            ("知识共享署名-非商业性使用 4.0", "CC-BY-NC-4.0"),
            ("CC BY 4.0 NC", "CC-BY-NC-4.0"),
            ("CC BY or CC BY-NC", "CC-BY CC-BY-NC"),
            ("http://creativecommons.org/publicdomain/zero/1.0/deed.nl", "CC0-1.0"),
            ("CC0 1.0 Universal (public domain)", "CC0-1.0"),
            ("Geen beperkingen; http://creativecommons.org/publicdomain/mark/1.0/", "CC-PDM-1.0"),
            ("Datenlizenz Deutschland – Namensnennung – Version 2.0 (www.govdata.de/dl-de/by-2-0)", "DL-DE-BY-2.0"),
            (r#"{"id":"dl-zero-de/2.0"}"#, "DL-DE-ZERO-2.0"),
            ("Licence Ouverte / Open Licence version 2.0", "etalab-2.0"),
            ("Licence ouverte", "Licence-Ouverte"),
            ("https://data.norge.no/nlod/no/2.0", "NLOD-2.0"),
            ("Open Government Licence v3", "OGL-UK-3.0"),
            ("Open Government Licence – Canada", "OGL-Canada-2.0"),
            ("Open Government Licence - British Columbia, version 2.0", "OGL"),
            ("Norsk lisens for offentlige data (NLOD) 2.0", "NLOD-2.0"),
            ("Open Data Commons Open Database License (ODbL)", "ODbL-1.0"),
            ("Not for navigation. CC BY 4.0", "CC-BY-4.0"),
        ];
        for (text, id) in cases {
            assert_eq!(named(text), id, "{text}");
            assert_eq!(named(id), id, "an identifier names itself");
        }
    }

    #[test]
    fn silence_and_denial_name_no_licence() {
        let texts = [
            "none",
            "no conditions apply",
            "Creative Commons",
            "Datenlizenz Deutschland",
            "Occupation du domaine public",
            "Publié par Etalab",
            "These data are not in the public domain",
            "No longer licensed under CC BY 4.0",
            "This isn't in the public domain",
            "Kein CC BY 4.0",
        ];
        for text in texts {
            assert_eq!(named(text), "", "{text}");
        }
    }

    #[test]
    fn no_mix_of_words_gives_an_open_licence_that_is_followed_by_a_limit() {
        let mut random = fastrand::Rng::with_seed(7);
        let words = ["cc", "by", "4.0", "é", "署名", "-", "licence", "ogl", "0", "v", "sa", "\u{301}", "İ", "½"];
        for _ in 0..500 {
            let start: Vec<&str> = (0..random.usize(..12)).map(|_| random.choice(words).unwrap()).collect();
            let text = format!("{}. Data: CC BY-NC 4.0", start.join(" "));
            assert!(!licences_in(&Wording::of(&text)).iter().all(|id| is_open(id)), "{text}");
        }
    }
}
