//! Which place a name in a query means, if any. The gazetteer knows how large each is and whether its name is also a
//! word; the catalogue knows where it has layers, and where those lie that have the word.

use gazetteer::{Kind, Namesake, Place};
use tantivy::schema::IndexRecordOption;
use topics::{Form, QueryWord};

use crate::footprint::{Census, ENOUGH_LAYERS, Footprint, Lie};
use crate::mentions::{Cue, Mention};
use crate::schema::{country_term, pair_term};
use crate::snapshot::Snapshot;
use crate::{PlaceChoice, PlaceName, Query};

/// A place with so many people is widely known by its name.
const WELL_KNOWN: u64 = 100_000;
/// Each costs a pass over the catalogue's services.
const MAX_WEIGHED: usize = 12;
pub const MAX_OFFERED: usize = 5;
/// By how many powers of e a place may be smaller than its namesake if the catalogue has layers in it, or only around it.
const HAS_LAYERS: f64 = 4.0;
const HAS_LAYERS_AROUND: f64 = 2.5;
/// And by how many more if layers there have another word of the query.
const HAS_THE_SUBJECT: f64 = 3.0;
/// So many layers elsewhere may mention a well-known place without its name being a word of theirs.
const FEW_USES: usize = 2;
/// Layers with so many square degrees are no sign of where a word is used.
const WIDE: f64 = 2000.0;

/// Of a sample of the layers that have some word, how many lie in or closely around a place, and how many do not.
#[derive(Default)]
struct Uses {
    here: usize,
    /// Those of `here` that lie in it.
    inside: usize,
    elsewhere: usize,
    worldwide: usize,
}

pub struct Judge<'a> {
    pub snapshot: &'a Snapshot,
    pub query: &'a Query,
    /// A run of plain words.
    pub text: &'a str,
    pub words: &'a [QueryWord],
}

impl Judge<'_> {
    /// `None` where the words are no place, and there is none to offer either.
    pub fn read(&self, mention: &Mention) -> tantivy::Result<Option<PlaceName>> {
        let all = || mention.namesakes.iter();
        let chosen = all().map(|it| it.place).find(|place| self.query.places.chosen().contains(place));
        let (place, likely) = match &self.query.places {
            PlaceChoice::Countries => {
                (all().find(|it| it.place.kind == Kind::Country && !it.is_word).map(|it| it.place), Vec::new())
            }
            choice => {
                let weighed = self.weighed(mention, chosen.is_some())?;
                let mut place = chosen;
                // A lesser namesake takes the place of the likeliest only if it has layers.
                let tried = weighed.iter().enumerate().filter(|(at, (_, census))| *at == 0 || census.inside > 0);
                for (_, (namesake, census)) in tried.filter(|_| matches!(choice, PlaceChoice::Likely(_))) {
                    if place.is_none() && self.is_meant(mention, namesake, *census)? {
                        place = Some(namesake.place);
                    }
                }
                let is_worth_offering =
                    |(namesake, census): &&(Namesake, Census)| match namesake.is_word && place.is_none() {
                        true => {
                            census.inside > 0
                                && namesake.is_main
                                && (namesake.place.kind == Kind::City || self.is_capitalised(mention))
                        }
                        false => census.inside > 0 || namesake.is_main,
                    };
                let mut offered: Vec<Namesake> = weighed.iter().filter(is_worth_offering).map(|it| it.0).collect();
                offered.sort_by_key(|namesake| !namesake.is_main);
                (place, offered.into_iter().map(|namesake| namesake.place).collect())
            }
        };
        let others: Vec<Place> = likely.into_iter().filter(|other| Some(*other) != place).take(MAX_OFFERED).collect();
        let words = self.text.get(mention.span(self.words)).unwrap_or_default().into();
        Ok((place.is_some() || !others.is_empty()).then_some(PlaceName {
            words,
            place,
            near: mention.cue == Cue::Near,
            others,
        }))
    }

    /// The namesakes that could be meant, the likeliest first.
    fn weighed(&self, mention: &Mention, is_a_place: bool) -> tantivy::Result<Vec<(Namesake, Census)>> {
        let is_in_area = |it: &&Namesake| self.query.area.is_none_or(|area| area.bbox.intersects(&it.place.bbox));
        let is_marked =
            is_a_place || mention.cue != Cue::None || !mention.larger.is_empty() || self.is_capitalised(mention);
        let mut weighed = Vec::new();
        for namesake in mention.namesakes.iter().filter(is_in_area).take(MAX_WEIGHED) {
            let place = namesake.place;
            // Many everyday words name some small town, and searches for them must not pay for that.
            if namesake.is_word
                && !is_marked
                && namesake.renown() < WELL_KNOWN
                && self.uses_of_name(mention, place)?.here == 0
            {
                continue;
            }
            let census = match place.kind {
                Kind::Country => {
                    let layers = self.snapshot.postings(&Form::as_written(country_term(place.country_code)))?;
                    Census { inside: layers.frequency as usize, around: 0 }
                }
                _ => Footprint::new(place, mention.cue == Cue::Near).census(self.snapshot),
            };
            weighed.push((*namesake, census));
        }
        let rivals = weighed.iter().filter(|(_, census)| census.inside + census.around > 0).count();
        let others = self.words[..mention.lead.start].iter().chain(&self.words[mention.larger.end..]);
        let subject = others.filter(|word| rivals > 1 && !word.is_stop).max_by_key(|word| word.folded.len());
        let mut weights = Vec::new();
        for (namesake, census) in weighed {
            let mut weight = (namesake.renown() as f64).ln_1p();
            weight += match census {
                Census { inside: 1.., .. } => HAS_LAYERS + (census.inside.min(ENOUGH_LAYERS) as f64).ln() / 2.0,
                Census { around: 1.., .. } => HAS_LAYERS_AROUND,
                _ => 0.0,
            };
            if let Some(word) = subject
                && self.uses(word.folded.clone(), namesake.place)?.inside > 0
            {
                weight += HAS_THE_SUBJECT;
            }
            weights.push((weight, (namesake, census)));
        }
        weights.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(weights.into_iter().map(|(_, weighed)| weighed).collect())
    }

    fn is_meant(&self, mention: &Mention, namesake: &Namesake, census: Census) -> tantivy::Result<bool> {
        let place = namesake.place;
        let has_cue = mention.cue != Cue::None;
        let is_well_known = place.people >= WELL_KNOWN;
        let has_layers = census.inside > 0;
        let is_covered = has_layers || census.around > 0;
        if !mention.larger.is_empty() {
            return Ok(true);
        }
        if namesake.is_word || self.is_acronym(mention) && place.kind != Kind::Country {
            let is_capitalised = self.is_capitalised(mention);
            // German has a capital for every noun, and a title for every word.
            let stands_out = is_capitalised && self.text.starts_with(char::is_lowercase);
            if stands_out && has_layers
                || has_cue && is_capitalised && (is_covered || is_well_known && namesake.is_main)
            {
                return Ok(true);
            }
            // Where a word is a place's name, the layers there have it in the name of their service or their provider.
            let Uses { here, elsewhere, worldwide, .. } = self.uses_of_name(mention, place)?;
            let is_used_as_name = here > elsewhere + worldwide && (is_well_known || 2 * here >= census.inside);
            let is_unused_elsewhere =
                elsewhere + worldwide == 0 && (has_cue || is_capitalised && mention.name.start > 0);
            return Ok(has_layers && (is_used_as_name || is_unused_elsewhere));
        }
        if has_cue {
            return Ok(is_covered || is_well_known || namesake.is_main);
        }
        if self.is_part_of_a_term(mention, place)? {
            return Ok(false);
        }
        let is_plain_name = namesake.is_main && self.is_capitalised(mention);
        if has_layers || place.kind == Kind::Country || is_well_known && is_plain_name {
            return Ok(true);
        }
        let Uses { here, elsewhere, worldwide, .. } = self.uses_of_name(mention, place)?;
        Ok(match is_well_known && namesake.is_main {
            true => here + FEW_USES >= elsewhere,
            false => here >= elsewhere + worldwide && (is_well_known || namesake.is_main),
        })
    }

    /// As "Douglas" is of "Douglas fir": the catalogue has it beside the same word, and only in other places.
    fn is_part_of_a_term(&self, mention: &Mention, place: Place) -> tantivy::Result<bool> {
        for second in [mention.name.start, mention.name.end] {
            let pair = second.checked_sub(1).and_then(|first| self.words.get(first..=second));
            if let Some([first, second]) = pair.filter(|pair| pair.iter().all(|word| !word.is_stop)) {
                let uses = self.uses(pair_term(&first.folded, &second.folded), place)?;
                if uses.elsewhere > 0 && uses.here == 0 {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn uses_of_name(&self, mention: &Mention, place: Place) -> tantivy::Result<Uses> {
        match &self.words[mention.name.clone()] {
            [.., first, second] => self.uses(pair_term(&first.folded, &second.folded), place),
            words => self.uses(words.iter().map(|word| word.folded.as_str()).collect(), place),
        }
    }

    /// The sample is the first block of each of the term's lists.
    fn uses(&self, term: String, place: Place) -> tantivy::Result<Uses> {
        let footprint = Footprint::new(place, false);
        let mut uses = Uses::default();
        let postings = self.snapshot.postings(&Form::as_written(term))?;
        for (segment, lists) in self.snapshot.segments.iter().zip(&postings.in_segments) {
            for info in lists {
                let list = segment.terms.read_block_postings_from_terminfo(info, IndexRecordOption::Basic)?;
                for bbox in list.docs().iter().map(|layer| &segment.columns.boxes[*layer as usize]) {
                    match footprint.lie(bbox) {
                        Lie::Unknown => {}
                        Lie::Elsewhere => uses.elsewhere += 1,
                        Lie::Around(_) | Lie::Touching if bbox.width() * bbox.height() > WIDE => uses.worldwide += 1,
                        lie => {
                            uses.here += 1;
                            uses.inside += usize::from(matches!(lie, Lie::Inside(_)));
                        }
                    }
                }
            }
        }
        Ok(uses)
    }

    fn name(&self, mention: &Mention) -> &str {
        self.text.get(self.words[mention.name.start].span.clone()).unwrap_or_default()
    }

    /// Scripts without capitals count as having them.
    fn is_capitalised(&self, mention: &Mention) -> bool {
        !self.name(mention).starts_with(char::is_lowercase) && !self.is_acronym(mention)
    }

    fn is_acronym(&self, mention: &Mention) -> bool {
        mention.name.len() == 1
            && self.name(mention).chars().all(char::is_uppercase)
            && self.text.contains(char::is_lowercase)
    }
}
