//! One character into the form that all its spellings share: lower case, no accents, one variant of each letter.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The kind of writing that a word is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Digits,
    Latin,
    Cyrillic,
    Greek,
    Arabic,
    /// Chinese, Japanese, Thai and the like, where no space says where a word ends. Korean joins them, since its
    /// particles are written onto the word.
    Unspaced,
    Other,
}

/// The script of a letter or digit; none for any other character.
pub fn script_of(c: char) -> Option<Script> {
    Some(match c {
        '0'..='9' | '٠'..='٩' | '۰'..='۹' | '０'..='９' | '₀'..='₉' | '²' | '³' | '¹' => Script::Digits,
        'А'..='я' => Script::Cyrillic,
        '\u{4E00}'..='\u{9FFF}' => Script::Unspaced,
        _ if !c.is_alphabetic() => return None,
        'A'..='\u{2AF}' | '\u{1E00}'..='\u{1EFF}' | 'ﬀ'..='ﬆ' | 'Ａ'..='ｚ' | '\u{1D400}'..='\u{1D6A3}' => {
            Script::Latin
        }
        '\u{370}'..='\u{3FF}' | '\u{1F00}'..='\u{1FFF}' => Script::Greek,
        '\u{400}'..='\u{52F}' => Script::Cyrillic,
        '\u{600}'..='\u{77F}' | '\u{FB50}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => Script::Arabic,
        '\u{E00}'..='\u{EFF}'
        | '\u{1000}'..='\u{109F}'
        | '\u{1780}'..='\u{17FF}'
        | '\u{3005}'..='\u{4DBF}'
        | '\u{AC00}'..='\u{D7AF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9F}'
        | '\u{20000}'..='\u{323AF}' => Script::Unspaced,
        _ => Script::Other,
    })
}

/// Characters that neither belong to a word's folded form nor end the word: separate accents and vowel points, the
/// soft hyphen, joiners, direction marks and the Arabic stretching stroke.
pub fn is_silent(c: char) -> bool {
    match c {
        '\u{AD}' | '\u{640}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' => true,
        'А'..='я' | '\u{4E00}'..='\u{9FFF}' => false,
        // In the scripts of India and South-East Asia, vowel signs are letters like any other.
        '\u{900}'..='\u{17FF}' => is_combining_mark(c) && !c.is_alphabetic(),
        _ => is_combining_mark(c),
    }
}

/// Appends the folded form of a letter or digit.
pub fn push_folded(c: char, out: &mut String) {
    match c {
        // Decomposing would turn й into и, which Russian stemming tells apart, and take syllables to pieces.
        'а'..='я' | '\u{900}'..='\u{17FF}' | '\u{3041}'..='\u{30FF}' | '\u{4E00}'..='\u{D7AF}' => out.push(c),
        'А'..='Я' => out.extend(c.to_lowercase()),
        _ => decompose_compatible(c, |part| {
            if part.is_alphanumeric() && !is_silent(part) {
                part.to_lowercase().for_each(|lower| push_variant(lower, out));
            }
        }),
    }
}

/// Letters that Unicode does not decompose, yet people write for one another.
fn push_variant(c: char, out: &mut String) {
    let digit = |zero: char| char::from_digit(c as u32 - zero as u32, 10).unwrap_or(c);
    match c {
        'ß' => out.push_str("ss"),
        'æ' => out.push_str("ae"),
        'œ' => out.push_str("oe"),
        'þ' => out.push_str("th"),
        'ø' => out.push('o'),
        'ł' => out.push('l'),
        'đ' | 'ð' => out.push('d'),
        'ħ' => out.push('h'),
        'ı' => out.push('i'),
        'ς' => out.push('σ'),
        'ي' | 'ى' | 'ے' => out.push('ی'),
        'ك' => out.push('ک'),
        'ة' | 'ە' | 'ہ' | 'ھ' => out.push('ه'),
        'ٱ' => out.push('ا'),
        '٠'..='٩' => out.push(digit('٠')),
        '۰'..='۹' => out.push(digit('۰')),
        _ => out.push(c),
    }
}
