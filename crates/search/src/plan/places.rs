//! The places of a query, and the subject that is left without them.

use gazetteer::Place;
use topics::QueryWord;

use super::forms::written;
use super::{Branch, Clause, Planner};
use crate::PlaceName;
use crate::footprint::Footprint;
use crate::mentions::{self, Mention};
use crate::namesakes::Judge;
use crate::placing::Wanted;
use crate::schema::{NO_COUNTRY, country_term};

impl Planner<'_> {
    /// Those that the query has chosen and its words do not name hold for every branch.
    pub(super) fn add_unnamed_places(&mut self) -> tantivy::Result<()> {
        for &place in self.query.places.chosen() {
            if self.plan.reading.places_read().any(|read| read == place) {
                continue;
            }
            self.plan.reading.places.push(PlaceName {
                words: String::new(),
                place: Some(place),
                near: false,
                others: Vec::new(),
            });
            let wanted = self.wanted(place, false, Vec::new())?;
            let branches = self.plan.branches.get_or_insert_with(|| vec![Branch::default()]);
            branches.iter_mut().for_each(|branch| branch.places.push(wanted.clone()));
        }
        Ok(())
    }

    pub(super) fn wanted(&mut self, place: Place, is_near: bool, name: Vec<usize>) -> tantivy::Result<Wanted> {
        let mut lying_in = |code: &str| -> tantivy::Result<usize> {
            Ok(self.add(Clause { weight: 0.0, terms: self.look_up(&[written(country_term(code), 1.0)])? }))
        };
        let [of_its_country, of_no_country] = [lying_in(place.country_code)?, lying_in(NO_COUNTRY)?];
        Ok(Wanted { footprint: Footprint::new(place, is_near), name, of_its_country, of_no_country })
    }

    pub(super) fn add_to_subject(&mut self, text: &str) {
        let subject = &mut self.plan.reading.subject;
        for word in text.split(|c: char| c.is_whitespace() || c == '*').filter(|it| it.contains(char::is_alphanumeric))
        {
            subject.extend([if subject.is_empty() { "" } else { " " }, word]);
        }
    }

    /// The mentions in a run that are read as places. The rest of the run is added to the subject.
    pub(super) fn read_places(&mut self, text: &str, words: &[QueryWord]) -> tantivy::Result<Vec<(Mention, Place)>> {
        let judge = Judge { snapshot: self.snapshot, query: self.query, text, words };
        let mut places = Vec::new();
        let mut subject_start = 0;
        for mention in mentions::find(text, words) {
            let Some(name) = judge.read(&mention)? else { continue };
            if let Some(place) = name.place {
                self.add_to_subject(text.get(subject_start..words[mention.lead.start].span.start).unwrap_or_default());
                subject_start = mention.span(words).end;
                places.push((mention, place));
            }
            self.plan.reading.places.push(name);
        }
        self.add_to_subject(text.get(subject_start..).unwrap_or_default());
        Ok(places)
    }
}
