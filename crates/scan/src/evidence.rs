//! The piece of code that shows a person where an address came from, without keys or passwords.

use secrets::mask_code;

const BEFORE_BYTES: usize = 60;
const AFTER_BYTES: usize = 180;

/// Secrets are masked in a wider window than is shown, so that no cut parts one from its name.
const MARGIN_BYTES: usize = 2000;

/// The code around an offset, within its line.
pub fn excerpt(source: &str, at: usize) -> String {
    let (before, after) = source.split_at(source.floor_char_boundary(at));
    let before =
        before.get(before.ceil_char_boundary(before.len().saturating_sub(MARGIN_BYTES / 4))..).unwrap_or_default();
    let after = after.get(..after.floor_char_boundary(MARGIN_BYTES)).unwrap_or_default();
    let before = mask_code(before.rsplit('\n').next().unwrap_or_default());
    let after = mask_code(after.trim_start().lines().next().unwrap_or_default());
    let before = before.get(before.ceil_char_boundary(before.len().saturating_sub(BEFORE_BYTES))..).unwrap_or_default();
    let after = after.get(..after.floor_char_boundary(AFTER_BYTES)).unwrap_or_default();
    format!("{before}{after}").replace(char::is_control, " ").trim().to_owned()
}
