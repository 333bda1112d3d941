//! Rounds of checks: each due service is described again, and its layers are tried in turn.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fetch::{FetchError, Fetcher, Purpose};
use ogc::Drawing;
use serde::Serialize;
use store::{Check, DAY, Db, Event, HOUR, Health, State, Store, StoredService};
use tokio::task::{JoinSet, block_in_place};
use url::Url;

use crate::outage::{self, OwnOutage, Silence};
use crate::{Entry, Failure, Tagger, describe, register, trial};

const HOSTS_AT_ONCE: usize = 256;
/// With pauses that double from an hour, this is three weeks.
const FAILURES_TO_RETIRE: u32 = 10;
const ALIASES_TRIED: usize = 3;
const LONGEST_PAUSE: i64 = 90 * DAY;

#[derive(Clone, Copy)]
pub struct CheckPlan {
    /// Whether services that are not due are checked too.
    pub all: bool,
    pub layers_per_service: usize,
    /// After this long no further service is begun; the rest stay due.
    pub time_limit: Option<Duration>,
}

#[derive(Serialize)]
pub struct Change {
    pub url: Url,
    pub kind: ogc::Kind,
    /// `None` where it concerns the service itself.
    pub layer: Option<String>,
    pub from: State,
    pub to: State,
    pub reason: Option<String>,
}

#[derive(Default)]
pub struct CheckSummary {
    pub services: BTreeMap<State, usize>,
    pub layers: BTreeMap<State, usize>,
    pub changes: Vec<Change>,
    /// How many layers appeared, changed or went.
    pub listings: BTreeMap<String, usize>,
    /// Services that the user's own settings or database kept from being asked, and why.
    pub skipped: Vec<(Url, FetchError)>,
    /// Where the round ended with our own network gone.
    pub outage: Option<OwnOutage>,
}

struct Round {
    store: Store,
    fetcher: Arc<Fetcher>,
    tagger: Tagger,
    plan: CheckPlan,
    summary: parking_lot::Mutex<CheckSummary>,
    /// Those since the last answer. Their verdicts wait for a sign that our own network works.
    silences: parking_lot::Mutex<Vec<Silence>>,
    progress: Box<dyn Fn() + Send + Sync>,
}

/// What came of asking a service for its description again.
enum Outcome {
    Answered(Box<Answer>),
    Silent(FetchError),
    /// By the user's own settings, which says nothing of the service.
    Refused(FetchError),
}

struct Answer {
    health: Health,
    milliseconds: Option<i64>,
    /// `None` where the stored description stays.
    entry: Option<Entry>,
}

/// `progress` is called after each service.
pub async fn check(
    store: &Store,
    fetcher: &Arc<Fetcher>,
    plan: CheckPlan,
    progress: Box<dyn Fn() + Send + Sync>,
) -> store::Result<CheckSummary> {
    let until = if plan.all { i64::MAX } else { store::now() };
    let (start, due) = (Instant::now(), block_in_place(|| store.read(|db| db.due_services(until)))?);
    if due.is_empty() {
        return Ok(CheckSummary::default());
    }
    let tagger = block_in_place(|| store.read(Tagger::load))?;
    let round = Arc::new(Round {
        store: store.clone(),
        fetcher: fetcher.clone(),
        tagger,
        plan,
        summary: Default::default(),
        silences: Default::default(),
        progress,
    });
    let has_time = move |_: &i64| plan.time_limit.is_none_or(|limit| start.elapsed() < limit);
    let (mut hosts, mut running) = (by_host(due).into_iter(), JoinSet::<store::Result<()>>::new());
    loop {
        for ids in hosts.by_ref().take(HOSTS_AT_ONCE - running.len()) {
            let round = round.clone();
            running.spawn(async move {
                for id in ids.into_iter().take_while(has_time) {
                    round.check_service(id).await?;
                    (round.progress)();
                }
                Ok(())
            });
        }
        match running.join_next().await {
            Some(ended) => ended.map_err(|error| store::Error::Refused(format!("a check broke off: {error}")))??,
            None => return round.finish().await,
        }
    }
}

impl Round {
    async fn check_service(&self, id: i64) -> store::Result<()> {
        let Some(before) = block_in_place(|| self.store.read(|db| db.service(id)))? else { return Ok(()) };
        match self.ask(&before).await? {
            Outcome::Refused(refusal) => self.summary.lock().skipped.push((before.endpoint.url, refusal)),
            Outcome::Silent(error) => self.silences.lock().push(Silence { service: before, error }),
            Outcome::Answered(answer) => {
                self.blame(self.take_silences())?;
                let after = self.save(&before, *answer)?;
                if after.health.state.is_reachable() {
                    self.try_layers(&after).await?;
                }
            }
        }
        Ok(())
    }

    async fn finish(&self) -> store::Result<CheckSummary> {
        let silences = self.take_silences();
        if !silences.is_empty() {
            match outage::diagnose(&self.store, &self.fetcher, &silences).await? {
                None => self.blame(silences)?,
                Some(outage) => {
                    self.fetcher.forget_outages();
                    self.summary.lock().outage = Some(outage);
                }
            }
        }
        Ok(std::mem::take(&mut self.summary.lock()))
    }

    fn take_silences(&self) -> Vec<Silence> {
        std::mem::take(&mut self.silences.lock())
    }

    fn blame(&self, silences: Vec<Silence>) -> store::Result<()> {
        for Silence { service, error } in silences {
            self.save(&service, Answer::failed(&service, State::Down, error.to_string()))?;
        }
        Ok(())
    }

    fn save(&self, before: &StoredService, answer: Answer) -> store::Result<StoredService> {
        let Answer { mut health, milliseconds, entry } = answer;
        let (after, events) = block_in_place(|| {
            self.store.write(|db| {
                let registered = entry.as_ref().map(|entry| register(db, entry)).transpose()?;
                if registered.as_ref().is_some_and(|registered| registered.id != before.id) {
                    // It has moved to an address that is listed already.
                    (health.state, health.failures) = (State::Retired, FAILURES_TO_RETIRE);
                }
                let events = registered.map(|registered| registered.events).unwrap_or_default();
                Ok((record(db, before, health.clone(), milliseconds)?, events))
            })
        })?;
        self.count(before, None, before.health.state, health.state, health.reason);
        for event in events {
            *self.summary.lock().listings.entry(event.what).or_default() += 1;
        }
        Ok(after)
    }

    async fn ask(&self, before: &StoredService) -> store::Result<Outcome> {
        let start = Instant::now();
        let up = Health { state: State::Up, reason: None, failures: 0, ..before.health.clone() };
        let answer = match describe(&self.fetcher, &before.endpoint, Purpose::Service, 1, Some(&before.health)).await {
            Ok(described) if described.service.kind == before.endpoint.kind && !described.service.is_listing => {
                let health = match described.moved_from {
                    Some(_) => moved(described.health.clone(), &described.endpoint.url),
                    None => described.health.clone(),
                };
                let milliseconds = Some(described.elapsed.as_millis() as i64);
                Answer { health, milliseconds, entry: Some(block_in_place(|| Entry::new(described, &self.tagger))) }
            }
            Ok(_) => Answer::failed(before, State::Down, "another kind of service answers at its address".into()),
            Err(failure) if failure.is_unchanged() => {
                Answer { health: up, milliseconds: Some(start.elapsed().as_millis() as i64), entry: None }
            }
            Err(Failure::Fetch(
                refusal @ (FetchError::Private(_)
                | FetchError::PrivateName(_)
                | FetchError::Disallowed { .. }
                | FetchError::Unbooked(_)),
            )) => {
                return Ok(Outcome::Refused(refusal));
            }
            Err(failure) => match self.working_alias(before).await? {
                Some(alias) => {
                    Answer { health: moved(up, &alias.endpoint.url), milliseconds: None, entry: Some(alias) }
                }
                None => match failure {
                    Failure::Fetch(error) if outage::is_silence(&error) => return Ok(Outcome::Silent(error)),
                    failure => Answer::failed(before, failure.state(), failure.to_string()),
                },
            },
        };
        Ok(Outcome::Answered(Box::new(answer)))
    }

    /// Another address that still gives the same layers.
    async fn working_alias(&self, service: &StoredService) -> store::Result<Option<Entry>> {
        let aliases = block_in_place(|| self.store.read(|db| db.aliases(service.id)))?;
        for url in aliases.into_iter().take(ALIASES_TRIED) {
            let alias = ogc::Endpoint { kind: service.endpoint.kind, url };
            let Ok(mut described) = describe(&self.fetcher, &alias, Purpose::Service, 0, None).await else { continue };
            described.moved_from = Some(service.endpoint.clone());
            let entry = block_in_place(|| Entry::new(described, &self.tagger));
            if entry.content == service.content && entry.endpoint.kind == alias.kind {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    async fn try_layers(&self, service: &StoredService) -> store::Result<()> {
        let mut layers = block_in_place(|| self.store.read(|db| db.layers(service.id)))?;
        // The longest untried first; among the never tried, land cover first.
        layers.sort_by_key(|layer| (layer.trial.as_ref().map(|trial| trial.at), layer.tags.cover.land_cover.is_none()));
        let draws = |layer: &&store::StoredLayer| {
            layer.listed && Drawing::new(&service.endpoint, &service.about, &layer.layer).is_some()
        };
        let chosen: Vec<_> = layers.iter().filter(draws).take(self.plan.layers_per_service).collect();
        for layer in chosen {
            let Some(trial) = trial::try_layer(&self.fetcher, service, layer, &layers).await else { continue };
            let (earlier, name) = (layer.trial.as_ref().map_or(State::Untried, |trial| trial.state), &layer.layer.name);
            block_in_place(|| {
                self.store.write(|db| {
                    if earlier != trial.state {
                        db.add_events(
                            service.id,
                            &[Event { at: trial.at, layer: name.clone(), what: trial.state.as_str().into() }],
                        )?;
                        db.announce_service(service.id)?;
                    }
                    db.save_trial(layer.id, &trial)
                })
            })?;
            self.count(service, Some(name.as_deref().unwrap_or(service.label())), earlier, trial.state, trial.reason);
        }
        Ok(())
    }

    fn count(&self, service: &StoredService, layer: Option<&str>, from: State, to: State, reason: Option<String>) {
        let mut summary = self.summary.lock();
        *if layer.is_some() { &mut summary.layers } else { &mut summary.services }.entry(to).or_default() += 1;
        if from != to {
            summary.changes.push(Change {
                url: service.endpoint.url.clone(),
                kind: service.endpoint.kind,
                layer: layer.map(Into::into),
                from,
                to,
                reason,
            });
        }
    }
}

impl Answer {
    fn failed(before: &StoredService, state: State, reason: String) -> Self {
        let failures = before.health.failures + 1;
        let state = if failures >= FAILURES_TO_RETIRE && state != State::NeedsLogin { State::Retired } else { state };
        let health = Health { state, reason: Some(reason), failures, ..Health::default() };
        Self { health, milliseconds: None, entry: None }
    }
}

fn moved(health: Health, to: &Url) -> Health {
    Health { state: State::Moved, reason: Some(format!("it answers at {to}")), ..health }
}

/// Each host's services, and the hosts, in the order in which they came.
fn by_host(services: Vec<(i64, Url)>) -> Vec<Vec<i64>> {
    let (mut places, mut hosts) = (BTreeMap::new(), Vec::<Vec<i64>>::new());
    for (id, url) in services {
        let place = *places.entry(url.host_str().map(str::to_owned)).or_insert(hosts.len());
        hosts.resize_with(places.len(), Vec::new);
        hosts[place].push(id);
    }
    hosts
}

fn record(db: &Db, before: &StoredService, health: Health, milliseconds: Option<i64>) -> store::Result<StoredService> {
    let (now, state) = (store::now(), health.state);
    let pause = match health.failures {
        0 => DAY,
        failures => (HOUR << (failures - 1).min(20)).min(LONGEST_PAUSE),
    };
    let current = db.service(before.id)?.unwrap_or_else(|| before.clone());
    let after = StoredService { health: Health { checked_at: Some(now), ..health }, due_at: now + pause, ..current };
    db.save_service(&after)?;
    db.add_check(after.id, &Check { at: now, state, milliseconds })?;
    if state != before.health.state {
        db.add_events(after.id, &[Event { at: now, layer: None, what: state.as_str().into() }])?;
        db.announce_service(after.id)?;
    }
    Ok(after)
}
