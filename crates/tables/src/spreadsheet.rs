//! Cells that are safe to open in a spreadsheet.

/// Keeps a spreadsheet from taking fetched text for a formula.
pub fn spreadsheet_text(text: &str) -> String {
    match text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        true => format!("'{text}"),
        false => text.to_owned(),
    }
}
