//! What an editor does to the crawl: seeds and jobs. Each change goes into the audit log.

use secrets::Shown;
use serde::Serialize;
use serde_json::json;
use sites::{Error, Result, Results, audit};
use store::{Standing, Store, StoredSeed, date_time, parse_public_id, public_id};
use url::Url;

use crate::{Seed, TYPED, parse_typed, plant};

const MAX_AT_ONCE: usize = 1000;

#[derive(Serialize)]
pub struct SeedView {
    pub id: String,
    pub url: Shown,
    /// What the address is taken for: `page`, `service` or `harvest`.
    pub kind: &'static str,
    pub state: &'static str,
    /// Why the last visit failed.
    pub reason: Option<String>,
    pub added: String,
}

/// The addresses that people gave, the newest first.
pub fn seeds(store: &Store, offset: usize, limit: Option<usize>) -> Result<Results<SeedView>> {
    let limit = sites::paging(offset, limit)?;
    let view = |StoredSeed { trace, added_at }| SeedView {
        id: public_id(trace.address.id),
        url: trace.address.url.into(),
        kind: trace.address.task.name(),
        state: state_of(trace.standing),
        reason: trace.reason,
        added: date_time(added_at),
    };
    Ok(Results::of(store.read(|db| db.seeds(offset, limit + 1))?.into_iter().map(view).collect(), limit))
}

/// Plants seeds that a person gave, and keeps them in the list of [`seeds`], which is not meant for millions.
pub fn plant_listed(store: &Store, seeds: &[Seed]) -> store::Result<()> {
    plant(store, seeds, TYPED)?;
    let ids: Vec<i64> = seeds.iter().map(Seed::id).collect();
    store.write(|db| db.remember_seeds(&ids, store::now()))
}

/// Plants all of the addresses, or none if one of them is no address.
pub fn add_seeds(store: &Store, user: &str, typed: &[String]) -> Result<usize> {
    if !(1..=MAX_AT_ONCE).contains(&typed.len()) {
        let advice = "`deepsonde crawl --seeds` takes longer lists";
        return Err(Error::Invalid(format!("give from 1 to {MAX_AT_ONCE} addresses; {advice}")));
    }
    let parse = |text: &String| {
        let refusal =
            || Error::Invalid(format!("\"{text:.80}\" is no web address; write one such as https://example.org/maps"));
        parse_typed(text.trim()).ok_or_else(refusal)
    };
    let urls = typed.iter().map(parse).collect::<Result<Vec<Url>>>()?;
    plant_listed(store, &urls.iter().flat_map(Seed::of).collect::<Vec<_>>())?;
    let log = |db: &store::Db, url: &Url| {
        audit::record(db, user, "seed.add", &Shown::of(url), (), json!({"state": "queued"}))
    };
    store.write(|db| urls.iter().try_for_each(|url| log(db, url)))?;
    Ok(urls.len())
}

/// It is not fetched or revisited any more, unless a link leads to it. What it has led to stays.
pub fn remove_seed(store: &Store, user: &str, id: &str) -> Result<()> {
    let removed = store.write(|db| {
        let Some(seed) = parse_public_id(id).map_or(Ok(None), |id| db.remove_seed(id))? else { return Ok(None) };
        let before = json!({"state": state_of(seed.trace.standing)});
        audit::record(db, user, "seed.remove", &Shown::of(&seed.trace.address.url), before, ()).map(Some)
    })?;
    removed.ok_or_else(|| Error::NotFound("there is no such seed; it may have been removed already".into()))
}

fn state_of(standing: Standing) -> &'static str {
    match standing {
        Standing::Queued | Standing::OutsideScope | Standing::Reserved => "queued",
        Standing::Deferred => "deferred",
        Standing::Read => "done",
        Standing::GivenUp | Standing::Barred | Standing::PassedOver => "failed",
    }
}

/// Makes a job due, so that a running scheduler starts it within seconds.
pub fn run_job(store: &Store, user: &str, name: &str) -> Result<()> {
    let found = store.write(|db| {
        let now = store::now();
        let Some(job) = db.jobs(now)?.into_iter().find(|job| job.name == name) else { return Ok(None) };
        db.set_job_due(name, now)?;
        let due = |at| json!({"due": date_time(at)});
        audit::record(db, user, "job.run", name, due(job.due_at), due(now)).map(Some)
    })?;
    found.ok_or_else(|| Error::NotFound(format!("there is no job {name:?}; `deepsonde status` shows them")))
}
