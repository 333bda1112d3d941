//! The search for a way and a place at which a layer draws.

use fetch::Fetcher;
use ogc::{Aspect, Drawing, Place, Way};
use outcome::Cause;
use secrets::mask_addresses;
use store::{Proof, State, StoredLayer, StoredService, Trial};
use url::Url;

use super::answer::{Answer, Likeness, ask};
use super::lead::{Lead, Standing};
use super::looks::{looks, outside};
use crate::picture::SIZE;

/// For one layer: every place in one way, and every other way at one place. A layer that draws takes one or two.
const MAX_REQUESTS: usize = 24;
/// Each costs the whole timeout. The second is for another address, or for less ground.
const MAX_TIMEOUTS: usize = 2;
/// A server may refuse only a large area, but one that refuses this many places refuses all.
const PLACES_WHILE_REFUSED: usize = 3;

/// The verdict, with the cause if a request failed. `None` for a layer that gives no pictures, and where the server
/// is busy, which says nothing of the layer.
pub async fn try_layer(
    fetcher: &Fetcher,
    service: &StoredService,
    layer: &StoredLayer,
    neighbours: &[StoredLayer],
) -> Option<(Trial, Option<Cause>)> {
    let plain = Drawing::new(&service.endpoint, &service.about, &layer.layer)?;
    if !plain.is_readable() {
        return Some((trial(State::Untried, format!("it comes as {}, which is not decoded", plain.format())), None));
    }
    let mut search = Search {
        fetcher,
        layer,
        neighbours,
        plain,
        best: Lead::default(),
        asked: Vec::new(),
        timeouts: 0,
        placeholders: Vec::new(),
        lacks_comparison: false,
    };
    while let Some(attempt) = search.next_attempt() {
        match search.ask(&attempt).await {
            Answer::Busy => return None,
            Answer::Picture(likeness) if search.is_map(&attempt, likeness).await => {
                let digest = (!search.lacks_comparison).then_some(likeness.digest);
                let proof = Proof { way: attempt.way, place: attempt.place, digest };
                return Some((Trial { state: State::Draws, reason: None, at: store::now(), proof: Some(proof) }, None));
            }
            answer => search.learn(attempt, answer),
        }
    }
    Some(search.verdict())
}

fn trial(state: State, reason: String) -> Trial {
    Trial { state, reason: Some(reason), at: store::now(), proof: None }
}

struct Search<'a> {
    fetcher: &'a Fetcher,
    layer: &'a StoredLayer,
    neighbours: &'a [StoredLayer],
    plain: Drawing<'a>,
    /// Variations start from it, so that several faults are overcome one by one.
    best: Lead,
    asked: Vec<Url>,
    timeouts: usize,
    /// Pictures that came for more than one place.
    placeholders: Vec<Likeness>,
    /// Whether the request for a comparison failed, so that the picture counts as a map for this check only.
    lacks_comparison: bool,
}

struct Attempt {
    way: Way,
    /// In what it differs from the best way.
    aspect: Option<Aspect>,
    place: Place,
    url: Url,
    is_tile: bool,
}

impl Search<'_> {
    fn proof(&self) -> Option<&Proof> {
        self.layer.trial.as_ref()?.proof.as_ref()
    }

    /// `None` for what has been asked already.
    fn attempt(&self, drawing: &Drawing<'_>, aspect: Option<Aspect>, place: Place) -> Option<Attempt> {
        let url =
            drawing.picture_near(place, SIZE).map(|picture| picture.url).filter(|url| !self.asked.contains(url))?;
        Some(Attempt { way: drawing.way().clone(), aspect, place, url, is_tile: drawing.tile_matrix_set().is_some() })
    }

    fn next_attempt(&self) -> Option<Attempt> {
        if self.asked.len() >= MAX_REQUESTS || self.timeouts >= MAX_TIMEOUTS {
            return None;
        }
        self.as_last_time().or_else(|| self.next_from_best())
    }

    /// The plain way goes first, so that a detour is given up once the server is mended. A time step is sought
    /// anew, since a later one may draw by now.
    fn as_last_time(&self) -> Option<Attempt> {
        let proof = self.proof()?;
        let way = Some(&proof.way).filter(|way| way.values.is_empty());
        let detour = || self.attempt(&self.plain.in_way(way?)?, Some(Aspect::Address), proof.place);
        self.attempt(&self.plain, None, proof.place).or_else(detour)
    }

    fn next_from_best(&self) -> Option<Attempt> {
        let best = self.plain.in_way(&self.best.way)?;
        let places = looks(&best, self.layer, self.neighbours);
        let at_places = |count| places.iter().take(count).find_map(|place| self.attempt(&best, None, *place));
        let mut variations = best.variations();
        variations.retain(|(aspect, _)| self.may_help(*aspect));
        variations.sort_by_key(|(aspect, _)| !self.best.blames(*aspect));
        let varied = |look: usize, is_wanted: fn(Aspect) -> bool| {
            variations.iter().filter(|(aspect, _)| is_wanted(*aspect)).find_map(|(aspect, way)| {
                let drawing = self.plain.in_way(way)?;
                self.attempt(&drawing, Some(*aspect), *looks(&drawing, self.layer, self.neighbours).get(look)?)
            })
        };
        let any: fn(Aspect) -> bool = |_| true;
        let address: fn(Aspect) -> bool = |aspect| aspect == Aspect::Address;
        let everywhere = || (0..places.len()).find_map(|look| varied(look, any));
        at_places(1).or_else(|| match self.best.standing {
            Standing::Unasked => at_places(places.len()).or_else(everywhere),
            Standing::Unheard | Standing::Complained if self.best.concerns_address() => varied(0, any),
            Standing::Unheard | Standing::Complained => {
                let count = if best.tile_matrix_set().is_some() { places.len() } else { PLACES_WHILE_REFUSED };
                varied(0, any).or_else(|| at_places(count))
            }
            // A missing tile may as well mean a wrong address, so the addresses take turns.
            Standing::NoTile => (0..PLACES_WHILE_REFUSED)
                .find_map(|look| at_places(look + 1).or_else(|| varied(look, address)))
                .or_else(|| varied(0, any))
                .or_else(|| at_places(places.len()))
                .or_else(everywhere),
            Standing::Blank => at_places(PLACES_WHILE_REFUSED)
                .or_else(|| varied(0, any))
                .or_else(|| at_places(places.len()))
                .or_else(|| varied(1, any)),
        })
    }

    fn may_help(&self, aspect: Aspect) -> bool {
        match (self.best.standing, aspect) {
            // The tiles of an ArcGIS service show all its layers at once, so they would hide a blank one.
            (Standing::Blank, Aspect::Cache | Aspect::Transparency) => false,
            (_, Aspect::Address | Aspect::Cache) => true,
            _ if self.best.concerns_address() => false,
            (Standing::Unheard, _) if self.timeouts > 0 => false,
            _ => true,
        }
    }

    async fn ask(&mut self, attempt: &Attempt) -> Answer {
        self.asked.push(attempt.url.clone());
        let answer = ask(self.fetcher, &attempt.url, attempt.is_tile).await;
        if let Answer::Refused(refusal) = &answer {
            self.timeouts += usize::from(refusal.failure.cause() == Cause::Timeout);
        }
        answer
    }

    /// A notice, a watermark or a backdrop is the same wherever one looks, so another place is asked for comparison.
    async fn is_map(&mut self, attempt: &Attempt, likeness: Likeness) -> bool {
        if self.placeholders.contains(&likeness) {
            return false;
        }
        if self.proof().is_some_and(|proof| proof.digest == Some(likeness.digest)) {
            return true;
        }
        let Some(url) = self.comparison(attempt, likeness) else { return true };
        self.asked.push(url.clone());
        let other = ask(self.fetcher, &url, attempt.is_tile).await;
        self.lacks_comparison = matches!(other, Answer::Busy | Answer::Refused(_));
        let is_same = matches!(other, Answer::Picture(it) if it == likeness);
        self.placeholders.extend(is_same.then_some(likeness));
        !is_same
    }

    /// One colour can be real data all over a layer, so it is compared with a place beyond the layer.
    fn comparison(&self, attempt: &Attempt, likeness: Likeness) -> Option<Url> {
        let drawing = self.plain.in_way(&attempt.way)?;
        let beyond = outside(&drawing, attempt.place).filter(|_| likeness.is_one_colour);
        let within = looks(&drawing, self.layer, self.neighbours).into_iter();
        let pictures = beyond.and_then(|place| drawing.picture_at(place, SIZE)).into_iter();
        let pictures = pictures.chain(within.filter_map(|place| drawing.picture_near(place, SIZE)));
        pictures.map(|picture| picture.url).find(|url| *url != attempt.url)
    }

    fn learn(&mut self, attempt: Attempt, answer: Answer) {
        let found = Lead::of(attempt.way, answer);
        match attempt.aspect {
            None => self.best.add(found),
            Some(aspect) if self.best.is_bettered_by(&found, aspect) => self.best.give_way_to(found),
            Some(_) => {}
        }
    }

    fn verdict(self) -> (Trial, Option<Cause>) {
        if let Some(failure) = self.best.failure {
            return (trial(failure.state(), mask_addresses(&failure.to_string())), Some(failure.cause()));
        }
        let verdict = match self.asked.len() {
            0 => trial(State::Untried, "its box lies outside the systems that it draws in".into()),
            _ if !self.placeholders.is_empty() => {
                trial(State::Blank, "it gives the same picture for every place".into())
            }
            count => trial(State::Blank, format!("nothing is drawn in {count} places, scales and ways of asking")),
        };
        (verdict, None)
    }
}
