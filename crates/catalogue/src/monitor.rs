//! A service's check: it is described again, and some of its layers are tried.
//!
//! Like every visit, [`Checker::check`] only reads, and [`Checked::record`] stores all that it has brought.

use std::collections::HashMap;
use std::time::Instant;

use fetch::{Fetcher, Purpose};
use ogc::{Drawing, Endpoint};
use outcome::retry::Patience;
use outcome::{Cause, Failure, Outcome, Prospect};
use secrets::mask_addresses;
use store::{Check, Db, Ending, Event, Health, State, Store, StoredLayer, StoredService, Trial};
use tokio::task::block_in_place;
use url::Url;

use crate::describe::{describe, describe_patiently};
use crate::{Entry, Tagger, register, trial};

/// Each costs a request whenever the service is down, and some services have dozens.
const ALIASES_TRIED: usize = 3;
const DAYS_BETWEEN_CHECKS: u32 = 1;
/// A retired service is still asked, since some come back.
const DAYS_WHILE_RETIRED: u32 = 90;

/// What a check needs besides its service.
pub struct Checker<'a> {
    pub store: &'a Store,
    pub fetcher: &'a Fetcher,
    pub tagger: &'a Tagger,
    pub layers_per_service: usize,
}

/// A check that has been made, and is not yet stored.
pub struct Checked {
    before: StoredService,
    answer: Answer,
    trials: Vec<Tried>,
}

struct Answer {
    health: Health,
    milliseconds: Option<i64>,
    /// `None` where the stored description stays.
    entry: Option<Entry>,
    failure: Option<Failure>,
}

struct Tried {
    layer: i64,
    name: String,
    was: State,
    trial: Trial,
    cause: Option<Cause>,
}

impl Checker<'_> {
    /// Fails where our own settings or database keep the service from being asked, which says nothing of it.
    pub async fn check(&self, service: i64) -> Result<Checked, Failure> {
        let gone = || Failure::new(Cause::NotThere, "the service is no longer in the catalogue");
        let before = self.read(|db| db.service(service))?.ok_or_else(gone)?;
        let answer = self.ask(&before).await?;
        let trials = match answer.health.state.is_reachable() {
            true => self.try_layers(&before, answer.entry.as_ref()).await?,
            false => Vec::new(),
        };
        Ok(Checked { before, answer, trials })
    }

    fn read<T>(&self, query: impl FnMut(&Db) -> store::Result<T>) -> Result<T, Failure> {
        block_in_place(|| self.store.read(query)).map_err(|error| Failure::new(Cause::Database, error))
    }

    async fn ask(&self, before: &StoredService) -> Result<Answer, Failure> {
        let start = Instant::now();
        let up = Health { state: State::Up, reason: None, failures: 0, ..before.health.clone() };
        Ok(match describe_patiently(self.fetcher, &before.endpoint, Some(&before.health)).await {
            Ok(described) if described.service.kind == before.endpoint.kind && !described.service.is_listing => {
                let health = match described.moved_from {
                    Some(_) => moved(described.health.clone(), &described.endpoint.url),
                    None => described.health.clone(),
                };
                let milliseconds = Some(described.elapsed.as_millis() as i64);
                let entry = Some(block_in_place(|| Entry::new(described, self.tagger)));
                Answer { health, milliseconds, entry, failure: None }
            }
            Ok(_) => {
                let failure = Failure::new(Cause::NoService, "another kind of service answers at its address");
                Answer::failed(before, State::Down, failure)
            }
            Err(failure) if failure.is_unchanged() => Answer {
                health: up,
                milliseconds: Some(start.elapsed().as_millis() as i64),
                entry: None,
                failure: None,
            },
            Err(failure) if failure.cause().prospect() == Prospect::Barred || failure.cause() == Cause::Database => {
                return Err(failure.as_outcome());
            }
            Err(failure) => match self.working_alias(before).await? {
                Some(alias) => Answer {
                    health: moved(up, &alias.endpoint.url),
                    milliseconds: None,
                    entry: Some(alias),
                    failure: None,
                },
                None => Answer::failed(before, failure.state(), failure.as_outcome()),
            },
        })
    }

    /// Another address that still gives the same layers.
    async fn working_alias(&self, service: &StoredService) -> Result<Option<Entry>, Failure> {
        for url in self.read(|db| db.aliases(service.id))?.into_iter().take(ALIASES_TRIED) {
            let alias = Endpoint { kind: service.endpoint.kind, url };
            let Ok(mut described) = describe(self.fetcher, &alias, Purpose::Service, None).await else { continue };
            described.moved_from = Some(service.endpoint.clone());
            let entry = block_in_place(|| Entry::new(described, self.tagger));
            if entry.content == service.content && entry.endpoint.kind == alias.kind {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    async fn try_layers(&self, before: &StoredService, entry: Option<&Entry>) -> Result<Vec<Tried>, Failure> {
        let stored = self.read(|db| db.layers(before.id))?;
        let (service, mut layers) = match entry {
            Some(entry) => as_described(before, stored, entry),
            None => (before.clone(), stored),
        };
        // The longest untried first; among the never tried, land cover first.
        layers.sort_by_key(|layer| (layer.trial.as_ref().map(|trial| trial.at), layer.tags.cover.land_cover.is_none()));
        let draws = |layer: &&StoredLayer| {
            layer.listed && Drawing::new(&service.endpoint, &service.about, &layer.layer).is_some()
        };
        let chosen: Vec<&StoredLayer> = layers.iter().filter(draws).take(self.layers_per_service).collect();
        let mut tried = Vec::new();
        for layer in chosen {
            let Some((trial, cause)) = trial::try_layer(self.fetcher, &service, layer, &layers).await else { continue };
            tried.push(Tried {
                layer: layer.id,
                name: layer.layer.name.as_deref().unwrap_or(service.label()).into(),
                was: layer.trial.as_ref().map_or(State::Untried, |trial| trial.state),
                trial,
                cause,
            });
        }
        Ok(tried)
    }
}

/// The service and its layers as they will be stored, with their last trials and their editors' tags.
fn as_described(before: &StoredService, stored: Vec<StoredLayer>, entry: &Entry) -> (StoredService, Vec<StoredLayer>) {
    let service = StoredService { endpoint: entry.endpoint.clone(), about: entry.about.clone(), ..before.clone() };
    let mut stored: HashMap<i64, StoredLayer> = stored.into_iter().map(|layer| (layer.id, layer)).collect();
    let with_past = |layer: StoredLayer| match stored.remove(&layer.id) {
        Some(past) => StoredLayer { trial: past.trial, tags: past.tags, ..layer },
        None => layer,
    };
    let layers = entry.stored_layers(&service).into_iter().map(with_past).collect();
    (service, layers)
}

fn moved(health: Health, to: &Url) -> Health {
    Health { state: State::Moved, reason: Some(format!("it answers at {to}")), ..health }
}

impl Answer {
    fn failed(before: &StoredService, state: State, failure: Failure) -> Self {
        let reason = Some(mask_addresses(&failure.reason));
        let health = Health { state, reason, failures: before.health.failures + 1, ..Health::default() };
        Self { health, milliseconds: None, entry: None, failure: Some(failure) }
    }
}

impl Checked {
    /// Whether any of its failures may lie with our own network.
    pub fn may_blame_wrongly(&self) -> bool {
        let of_service = self.answer.failure.as_ref().map(|failure| failure.cause);
        of_service.into_iter().chain(self.trials.iter().filter_map(|tried| tried.cause)).any(Cause::may_be_ours)
    }

    /// Stores the verdicts, and says when the next check is due.
    pub fn record(&self, db: &Db, now: i64) -> store::Result<Ending> {
        let before = &self.before;
        let registered = self.answer.entry.as_ref().map(|entry| register(db, entry)).transpose()?;
        let has_joined_another = registered.is_some_and(|registered| registered.id != before.id);
        let mut health = Health { checked_at: Some(now), ..self.answer.health.clone() };
        // The ladder's first retry was made within the check.
        let failed = |failure: &Failure| Outcome::of(failure.clone(), health.failures, Patience::Full);
        let outcome = self.answer.failure.as_ref().map_or(Outcome::Read, failed);
        let is_given_up = has_joined_another || matches!(outcome, Outcome::GivenUp(_));
        if is_given_up && health.state != State::NeedsLogin {
            health.state = State::Retired;
        }

        db.add_check(before.id, &Check { at: now, state: health.state, milliseconds: self.answer.milliseconds })?;
        self.note_change(
            db,
            None,
            before.health.state,
            &Trial { state: health.state, reason: health.reason.clone(), at: now, proof: None },
        )?;
        let current = db.service(before.id)?.unwrap_or_else(|| before.clone());
        db.save_service(&StoredService { health, ..current })?;
        for tried in self.trials.iter().filter(|_| !has_joined_another) {
            self.note_change(db, Some(&tried.name), tried.was, &tried.trial)?;
            db.save_trial(tried.layer, &tried.trial)?;
        }
        let revisit_days = if is_given_up { DAYS_WHILE_RETIRED } else { DAYS_BETWEEN_CHECKS };
        Ok(Ending { revisit_days, ..outcome.into() })
    }

    fn note_change(&self, db: &Db, layer: Option<&str>, was: State, verdict: &Trial) -> store::Result<()> {
        if was == verdict.state {
            return Ok(());
        }
        let state = verdict.state.as_str();
        let reason = verdict.reason.clone();
        let url = self.before.endpoint.url.as_str();
        tracing::info!(url, layer, from = was.as_str(), to = state, reason, "state changed");
        let event = Event { at: verdict.at, layer: layer.map(Into::into), what: state.into(), was: Some(was), reason };
        db.add_events(self.before.id, &[event])?;
        db.announce_service(self.before.id)
    }
}
