//! A service's answer about a point, in JSON, GML, HTML or plain text, as a few lines of text for each feature.

use fetch::Response;
use ogc::ReadError;
use ogc::xml::{Document, Element, tidy, without_markup};
use serde_json::Value;

use crate::Failure;

const MAX_LINES: usize = 60;
const MAX_LINE_CHARACTERS: usize = 300;
const GML_ROOTS: [&str; 2] = ["msGMLOutput", "FeatureCollection"];
const GEOMETRY: [&str; 6] = ["coordinates", "pos", "posList", "lowerCorner", "upperCorner", "null"];
/// What a server's stand-in page says. A single word could be an attribute, as in "Road maintenance district".
const NOTICES: &str = "under maintenance|for maintenance|scheduled maintenance|maintenance mode|>maintenance</title|\
                       >maintenance</h1|temporarily unavailable|service unavailable|try again later|be back soon|\
                       wartungsarbeiten|en maintenance|en mantenimiento|em manutenção|in manutenzione|系统维护|技术维护|\
                       технические работы";

/// The lines of one feature.
type Feature = Vec<String>;

pub struct Answer {
    /// An empty one stands between two features.
    pub lines: Vec<String>,
    /// Whether it is free text, which may as well be a notice as a value.
    pub is_doubtful: bool,
}

/// Fails for a report of trouble.
pub fn text_of(response: &Response) -> Result<String, Failure> {
    match ogc::read(&response.body, response.content_type()) {
        Err(error @ (ReadError::Exception(_) | ReadError::NeedsLogin(_))) => Err(error.into()),
        _ => Ok(ogc::xml::decode(&response.body, response.content_type()).into_owned()),
    }
}

pub fn notice() -> Failure {
    ReadError::Exception("a notice in place of values, as it may during maintenance; try again later".into()).into()
}

/// `asked` is the format that a WMS was asked for.
pub fn read(text: &str, asked: Option<&str>) -> Result<Answer, Failure> {
    if let Some(features) = from_json(text).transpose()?.or_else(|| from_gml(text)) {
        return Ok(Answer { lines: joined(features), is_doubtful: false });
    }
    let lower = text.to_lowercase();
    let is_page = ["<html", "<!doctype html", "<body"].iter().any(|tag| lower.contains(tag));
    let has_fields = if is_page { lower.contains("<table") } else { lower.contains(" = ") };
    let is_unasked_page = is_page && asked != Some("text/html");
    if !has_fields && (is_unasked_page || NOTICES.split('|').any(|phrase| lower.contains(phrase))) {
        return Err(notice());
    }
    let lines = joined(if text.trim_start().starts_with('<') { from_html(text) } else { from_plain(text) });
    Ok(Answer { is_doubtful: !lines.is_empty() && (is_page || !has_fields), lines })
}

fn joined(features: Vec<Feature>) -> Vec<String> {
    let filled = features.iter().filter(|feature| !feature.is_empty());
    let all = filled.flat_map(|feature| std::iter::once("").chain(feature.iter().map(String::as_str))).skip(1);
    let mut lines: Vec<String> = all.take(MAX_LINES + 1).map(cut_short).collect();
    if let Some(beyond) = lines.get_mut(MAX_LINES) {
        *beyond = "…".into();
    }
    lines
}

pub fn cut_short(line: &str) -> String {
    line.chars().take(MAX_LINE_CHARACTERS).collect()
}

fn from_json(text: &str) -> Option<Result<Vec<Feature>, Failure>> {
    let json = serde_json::from_str::<Value>(text).ok().filter(Value::is_object)?;
    // An ArcGIS image service gives the pixel, or its bands between commas.
    if let Some(pixel) = json["value"].as_str() {
        let band = |(band, value): (usize, &str)| format!("Band {band} = {}", value.trim());
        return Some(Ok(vec![(1..).zip(pixel.split(',')).map(band).collect()]));
    }
    let listed = ["features", "results"].into_iter().find_map(|list| json[list].as_array()).map(Vec::as_slice);
    if let (None, Some(message)) = (listed, json["message"].as_str()) {
        return Some(Err(ReadError::Exception(message.into()).into()));
    }
    let line = |(name, value): (&String, &Value)| {
        format!("{name} = {}", value.as_str().map_or_else(|| value.to_string(), Into::into))
    };
    let features = listed.unwrap_or(std::slice::from_ref(&json)).iter();
    let fields = features.filter_map(|feature| feature["properties"].as_object().or(feature["attributes"].as_object()));
    Some(Ok(fields.map(|fields| fields.iter().map(line).collect()).collect()))
}

fn from_gml(text: &str) -> Option<Vec<Feature>> {
    let document = Document::parse(text).ok().filter(|it| GML_ROOTS.iter().any(|name| it.root().is(name)))?;
    let line = |field: Element<'_>| {
        let value = field.text()?;
        (!GEOMETRY.contains(&field.name())).then(|| format!("{} = {value}", field.name()))
    };
    // Features lie in members, or with MapServer in their layers, whose titles stand beside them.
    let mut features = Vec::new();
    for child in document.root().children() {
        match child.name().ends_with("_layer") || child.name().to_lowercase().contains("member") {
            true => features.extend(child.children()),
            false => features.push(child),
        }
    }
    Some(features.into_iter().map(|feature| feature.descendants().filter_map(line).collect()).collect())
}

/// MapServer and QGIS Server start each feature with a heading, and GeoServer with a rule.
fn from_plain(text: &str) -> Vec<Feature> {
    let lines: Vec<String> = text.lines().filter_map(tidy).collect();
    let is_heading = |line: &str| line.starts_with("Feature ") && !line.contains(" = ") && !line.contains(": ");
    lines.split(|line| is_heading(line) || line.starts_with("-----")).map(<[String]>::to_vec).collect()
}

/// Each table is a feature, or under a row of headings each row. The head's title and styles are left out.
fn from_html(text: &str) -> Vec<Feature> {
    let body = pieces(text, "</head>").last().unwrap_or(text);
    let mut features = Vec::new();
    for table in pieces(body, "</table>").take(MAX_LINES) {
        let (mut headings, mut loose) = (Vec::new(), Vec::new());
        for row in pieces(table, "</tr>").take(MAX_LINES + 1) {
            let cells = |tag| {
                pieces(row, tag)
                    .skip(1)
                    .filter(|cell| cell.starts_with(['>', ' ', '\n']))
                    .take(MAX_LINES)
                    .map(cell_text)
            };
            let (names, values): (Vec<_>, Vec<_>) = (cells("<th").collect(), cells("<td").collect());
            if values.is_empty() && names.len() > 1 {
                headings = names;
            } else if names.is_empty() && !values.is_empty() && values.len() == headings.len() {
                features.push(headings.iter().zip(values).map(|(name, value)| format!("{name} = {value}")).collect());
            } else {
                loose.extend(without_markup(row));
            }
        }
        features.push(loose);
    }
    features
}

/// From what follows the name of a cell's tag. It is cut, since a heading is repeated for each row.
fn cell_text(cell: &str) -> String {
    cut_short(&cell.split_once('>').and_then(|(_, content)| without_markup(content)).unwrap_or_default())
}

/// The text between the tags, which are in either case.
fn pieces<'a>(text: &'a str, tag: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(tag).flat_map(move |piece| piece.split(&tag.to_uppercase()).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::read;

    fn lines(text: &str) -> Vec<String> {
        read(text, Some("text/html")).unwrap().lines
    }

    #[test]
    fn each_format_gives_the_values_of_each_feature_and_nothing_else() {
        let of_mapserver = "<msGMLOutput><lc_layer><gml:name>Land cover</gml:name><lc_feature><gml:boundedBy><gml:Box>\
            <gml:coordinates>1,2 1,2</gml:coordinates></gml:Box></gml:boundedBy><name>Oak</name></lc_feature>\
            <lc_feature><name>Ash</name></lc_feature></lc_layer></msGMLOutput>";
        let answers = [
            of_mapserver,
            "<FeatureCollection><member><a><name>Oak</name></a></member><member><a><name>Ash</name></a></member></FeatureCollection>",
            r#"{"features": [{"geometry": null, "properties": {"name": "Oak"}}, {"properties": {"name": "Ash"}}]}"#,
            r#"{"results": [{"attributes": {"name": "Oak"}}, {"attributes": {"name": "Ash"}}]}"#,
            "<html><head><style>td { color: red }</style></head><table><tr><td>name =<td>Oak</tr></table>\
             <TABLE><TR><TD>name =<TD>Ash</TR></TABLE>",
            "\n  Feature 1:\n  name = Oak\n  Feature 7:\n  name = Ash\n",
            "--------\nname = Oak\n--------\nname = Ash\n--------\n",
        ];
        for answer in answers {
            assert_eq!(lines(answer), ["name = Oak", "", "name = Ash"], "{answer}");
        }
        let rows = "<table><thead><tr><th>id</th><th class=a>name</th></tr></thead><tr><td>1</td><td>Oak</td></tr><tr><td>2</td><td></td></tr></table>";
        assert_eq!(lines(rows), ["id = 1", "name = Oak", "", "id = 2", "name = "]);
    }

    #[test]
    fn a_notice_is_no_value_and_a_value_is_no_notice() {
        assert!(read("<html><body>Przerwa techniczna</body></html>", Some("application/json")).is_err());
        assert!(read("<html><h1>Down for maintenance</h1></html>", Some("text/html")).is_err());
        assert!(read(r#"{"message": "Back at noon"}"#, None).is_err());
        assert_eq!(lines("status = under maintenance"), ["status = under maintenance"]);
    }
}
