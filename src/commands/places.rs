use anyhow::Result;
use gazetteer::Place;
use search::{PlaceChoice, PlaceName, Query, Results};

use crate::output;

/// Look up countries, regions and cities, as searches know them
#[derive(clap::Args)]
pub struct Args {
    /// A name in any language, or its start; a region or country may follow a comma
    #[arg(required = true)]
    name: Vec<String>,
    /// How many places to list
    #[arg(long, default_value_t = gazetteer::USUAL_SUGGESTIONS, value_name = "N")]
    limit: usize,
    /// Print a JSON object a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let places = gazetteer::suggestions(&self.name.join(" "), self.limit);
        if self.json {
            return Ok(places.iter().try_for_each(output::json)?);
        }
        if places.is_empty() {
            output::note(
                "No place's name starts so. Towns of under 15,000 people are not known; give --bbox W,S,E,N for those.",
            );
            return Ok(());
        }
        let row = |place: &Place| [place.to_string(), place.kind.as_str().into(), place.bbox.to_string()];
        Ok(output::table(["place", "kind", "box"], places.iter().map(row))?)
    }
}

/// Says which places a search was in, and how to have it otherwise.
pub fn explain(query: &Query, results: &Results) {
    if let Some(place) = query.area.and_then(|area| area.place) {
        let others = query.area.map(|area| area.namesakes()).unwrap_or_default();
        output::note(format_args!("The box is that of {place}.{}", offer(" Others of that name:", "--bbox", &others)));
    }
    for PlaceName { words, place, near, others } in &results.reading.places {
        match place {
            Some(place) if words.is_empty() => output::note(format_args!("Searched in {place}.")),
            Some(place) => output::note(format_args!(
                "Read \"{words}\" as {}{place}; --place none takes it as a word.{}",
                if *near { "in or near " } else { "" },
                offer(" Others of that name:", "--place", others)
            )),
            None if query.places == PlaceChoice::NONE => {}
            None => {
                output::note(format_args!("Read \"{words}\" as a word.{}", offer(" For the place:", "--place", others)))
            }
        }
    }
    if results.total == 0 && results.reading.places_read().next().is_some() && !results.reading.subject.is_empty() {
        output::note(format_args!("To search everywhere, give only the words \"{}\".", results.reading.subject));
    }
}

fn offer(lead: &str, flag: &str, places: &[Place]) -> String {
    let flags: Vec<String> = places.iter().map(|place| format!("{flag} \"{place}\"")).collect();
    if flags.is_empty() { String::new() } else { format!("{lead} {}.", flags.join(", ")) }
}
