//! Terms of use in one spelling, and the words in them that limit use.

use std::sync::LazyLock;

use regex::Regex;

/// What takes back some of the freedom that an open licence gives, or gives it for only a part.
const LIMITS: [&str; 7] = [
    // Any talk of commerce that is not among the harmless phrases.
    "[ck]omm?er[csz]|kaupalli|kereskedelmi|εμπορικ|коммерч|商业|商業|営利|영리|(non|not for) ?profit|lucrati|lucro",
    " no ?deriv| keine bearbeitung| pas de modification| sin ?obra| sem ?deriva| non opere derivate| geen ?afgeleide|禁止",
    " (personal|private|internal|academic|research|educational|scientific) (use|purposes?) | (use|purposes?) only \
     | only for | nur (für|zur|zum) | (dienst|eigen)gebrauch| (usage|uso) (personnel|privé|interne|personal|interno) ",
    " (all rights reserved|alle rechte vorbehalten|tous droits réservés|todos (los derechos|os direitos)|proprietary\
     |confidential|restricted|prohibited|forbidden|verboten|untersagt|interdite?s?|prohibid[oa]s?|proibid[oa]s?|vedad[oa]\
     |vietat[oa]|verboden|not (be )?(permitted|allowed|redistributed|resold|for resale)|nicht (gestattet|erlaubt|zulässig)) ",
    " (permission|consent|genehmigung|zustimmung|autorisation|autorización|autorização|autorizzazione|toestemming\
     |subscription|payante?s?|eur|usd|chf|gbp|(is|are|be) charged|fees? appl(y|ies)) \
     |(kosten|gebühren|lizenz|entgelt)pflichtig|(gebühren|kosten|entgelt)(ver)?ordnung",
    " (except|excepting|exceptions?|excluding|unless|ausgenommen|ausnahmen?|außer|sofern nicht|soweit nicht|sauf|excepto|exceto\
     |salvo|tranne|eccetto|behalve|tenzij|(additional|further) restrictions|not apply|gilt nicht|s applique pas) ",
    " (some|most|certain|einige|certaine?s|algun[oa]s|sommige|partly|partially|portions?|parts of|teilweise|varies|various\
     |(includes?|contains?|based on|derived from) (data from the )?public domain) ",
];

/// They hold a word of [`LIMITS`] and limit nothing.
const HARMLESS: &str = " (some rights reserved|(both )?commercial (and|or) non ?commercial|non ?commercial (and|or) commercial\
    |(including|even) (for )?commercial(ly)?|kommerziellen? (und|oder|als auch) nicht ?kommerziellen?|auch (für )?kommerzielle?n?\
    |(department|chambre) (of|de) commerce|eur lex|y compris (à des fins )?commerciale?s?|without (asking|requiring) permission|no permission\
    |no (fees?|charges?) (appl(y|ies)|(is|are|will be) charged)) ";

static LIMITING: LazyLock<Regex> = LazyLock::new(|| pattern(&LIMITS.join("|")));
static NOT_LIMITING: LazyLock<Regex> = LazyLock::new(|| pattern(HARMLESS));

/// In lower case and without accents, with one space before and after each run of letters or of digits.
pub struct Wording(pub String);

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut words = String::from(' ');
        let mut after_digit = false;
        for c in percent_encoding::percent_decode_str(text).decode_utf8_lossy().chars().chain([' ']) {
            if (!c.is_alphanumeric() || c.is_numeric() != after_digit) && !words.ends_with(' ') {
                words.push(' ');
            }
            after_digit = c.is_numeric();
            if "€$£".contains(c) {
                // Any currency counts as a charge.
                words.push_str("eur ");
            } else if c.is_ascii_alphanumeric() {
                words.push(c.to_ascii_lowercase());
            } else if c.is_alphanumeric() {
                topics::push_folded(c, &mut words);
            }
        }
        Self(words)
    }

    pub fn limits_use(&self) -> bool {
        LIMITING.is_match(&NOT_LIMITING.replace_all(&self.0, " "))
    }
}

/// For a [`Wording`], from an expression that is written with its accents.
pub fn pattern(expression: &str) -> Regex {
    let mut folded = String::new();
    for c in expression.chars() {
        if c.is_ascii() { folded.push(c) } else { topics::push_folded(c, &mut folded) }
    }
    Regex::new(&folded).expect("the built-in expressions are valid")
}
