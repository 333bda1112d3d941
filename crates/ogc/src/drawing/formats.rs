//! Formats of pictures, under the many names that servers give them.

/// Those that can be decoded, the best first: JPEG smears the colours of classes. ArcGIS calls a mix "unknown".
const READABLE: [&str; 7] = ["png", "gif", "jpeg", "jpg", "webp", "unknown", "mixed"];
const OTHER_PICTURES: [&str; 3] = ["tif", "bmp", "jp2"];

/// Lower is better; `None` for a format that cannot be decoded.
pub(crate) fn preference(format: &str) -> Option<(usize, usize)> {
    let lower = format.to_ascii_lowercase();
    let name = lower.trim_start_matches("image/").trim_start_matches("x-").trim_start_matches("vnd.");
    let rank = READABLE.iter().position(|start| name.starts_with(start)).filter(|_| !name.starts_with("jpeg2000"))?;
    // The bare name is the one without a palette, except in ArcGIS.
    Some((rank, if name == "png32" { 0 } else { format.len() }))
}

/// The offered formats that can be decoded, the best first.
pub(super) fn readable(offered: &[String]) -> Vec<&str> {
    let mut formats: Vec<&str> = offered.iter().map(String::as_str).filter(|it| preference(it).is_some()).collect();
    formats.sort_by_key(|format| preference(format));
    formats
}

/// Whether a GIS can show it as a raster, unlike vector tiles or a document.
pub(super) fn is_picture(format: &str) -> bool {
    preference(format).is_some() || OTHER_PICTURES.iter().any(|name| format.to_ascii_lowercase().contains(name))
}

pub(super) fn has_alpha(format: &str) -> bool {
    let lower = format.to_ascii_lowercase();
    lower.contains("png") || !lower.contains("jp")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lossless_formats_come_first_and_unreadable_ones_never() {
        let offered = ["image/jp2", "image/webp", "image/jpeg", "image/png; mode=8bit", "image/tiff", "image/PNG"];
        let offered = offered.map(String::from);
        assert_eq!(readable(&offered), ["image/PNG", "image/png; mode=8bit", "image/jpeg", "image/webp"]);
        assert_eq!(readable(&["PNG", "JPG", "PNG32", "SVG"].map(String::from)), ["PNG32", "PNG", "JPG"]);
        assert!(is_picture("image/tiff") && !is_picture("application/vnd.mapbox-vector-tile"));
    }
}
