//! Secrets in program code, and in the paths of addresses.

use crate::names::may_be_secret;

/// A shorter segment after `/key/` is more likely a name.
const MIN_KEY_BYTES: usize = 16;
pub(crate) const MASK: &str = "***";

/// Masks the values of `key=…`, `token: "…"` and the like, and the `user:password@` of addresses.
pub fn mask_code(text: &str) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.find(['=', ':', '%']).and_then(|at| rest.split_at_checked(at)) {
        let sign = if after.get(..3).is_some_and(|sign| sign.eq_ignore_ascii_case("%3D")) { 3 } else { 1 };
        let (sign, after) = after.split_at(sign);
        let name = before.trim_end_matches([' ', '"', '\'', '\\']).rsplit(|c| !is_name(c)).next().unwrap_or_default();
        let follows_escape = masked.ends_with('%') && name.len() == before.len();
        let name = name.get(if follows_escape { 2 } else { 0 }..).unwrap_or_default();
        masked.extend([before, sign]);
        rest = after;
        if let Some(address) = after.strip_prefix("//") {
            let authority = address.split(['/', '"', '\'', ' ', '?']).next().unwrap_or_default();
            if let Some(at) = authority.rfind('@') {
                masked.extend(["//", MASK]);
                rest = address.split_at(at).1;
            }
        } else if sign != "%" && may_be_secret(name) {
            let value = after.trim_start_matches([' ', '"', '\'', '`', '+', '\\']);
            let opening = after.split_at(after.len() - value.len()).0;
            let is_quoted = opening.ends_with(['"', '\'', '`']);
            let length =
                value.find(|c| "\"'`&\\".contains(c) || !is_quoted && " ,;)}<".contains(c)).unwrap_or(value.len());
            masked.extend([opening, if length > 0 { MASK } else { "" }]);
            rest = value.split_at(length).1;
        }
    }
    let masked = masked + rest;
    key_in_path(&masked).map_or(masked.clone(), |key| masked.replace(key, MASK))
}

/// The key in `…/apikey/KEY/wms`. Such a service cannot be named without it, so it is no candidate.
pub fn key_in_path(text: &str) -> Option<&str> {
    let segments = || text.split('/');
    let is_random = |key: &str| {
        key.len() >= MIN_KEY_BYTES
            && key.contains(|c: char| c.is_ascii_digit())
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    segments().zip(segments().skip(1)).find(|(name, key)| is_random(key) && may_be_secret(name)).map(|(_, key)| key)
}
