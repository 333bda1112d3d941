//! Removals, watches, corrections and the monthly report.

use axum::Json;
use axum::extract::Path;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use operations::corrections::{self, Change};
use operations::removals::{self, RemovalView};
use operations::report::{self, Coverage, Line};
use operations::watches::{self, WatchView};
use serde::{Deserialize, Serialize};
use sites::Error;
use store::{Correction, Month, Place};

use crate::Problem;
use crate::console::caller::{All, Answer, Asked, Caller, Done};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewRemoval {
    place: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewWatch {
    place: String,
    every: String,
}

#[derive(Serialize)]
pub struct Affected {
    services: usize,
}

fn place(text: &str) -> Result<Place, Error> {
    text.parse().map_err(Error::Invalid)
}

pub async fn removals(caller: Caller) -> Answer<All<RemovalView>> {
    caller.answer(|it| removals::list(&it.store).map(All::from)).await
}

pub async fn remove(caller: Caller, Json(new): Json<NewRemoval>) -> Answer<Affected> {
    caller
        .answer(move |it| {
            removals::remove(&it.store, it.name(), &place(&new.place)?).map(|services| Affected { services })
        })
        .await
}

pub async fn restore(caller: Caller, Path(name): Path<String>) -> Answer<Affected> {
    caller
        .answer(move |it| removals::restore(&it.store, it.name(), &place(&name)?).map(|services| Affected { services }))
        .await
}

pub async fn watches(caller: Caller) -> Answer<All<WatchView>> {
    caller.answer(|it| watches::list(&it.store).map(All::from)).await
}

pub async fn watch(caller: Caller, Json(new): Json<NewWatch>) -> Answer<WatchView> {
    let every = new.every.parse().map_err(Error::Invalid)?;
    caller.answer(move |it| watches::watch(&it.store, it.name(), &place(&new.place)?, every)).await
}

pub async fn end_watch(caller: Caller, Path(name): Path<String>) -> Done {
    caller.perform(move |it| watches::end(&it.store, it.name(), &place(&name)?)).await
}

pub async fn correct(caller: Caller, Path(id): Path<String>, Json(change): Json<Change>) -> Answer<Correction> {
    caller.answer(move |it| corrections::correct(&it.store, it.name(), &id, Some(&change))).await
}

pub async fn reset_correction(caller: Caller, Path(id): Path<String>) -> Done {
    caller.perform(move |it| corrections::correct(&it.store, it.name(), &id, None).map(drop)).await
}

/// The report that the parameters `month` and `watched` ask for.
pub fn asked_report(caller: &Caller, asked: &Asked) -> Result<(Month, Vec<Line>), Problem> {
    let month = match asked.text("month") {
        "" => Month::of(store::now()),
        month => month.parse().map_err(Error::Invalid)?,
    };
    let coverage = if asked.text("watched") == "true" { Coverage::Watched } else { Coverage::All };
    Ok((month, caller.store.snapshot(|db| report::of_month(db, month, coverage))?))
}

pub async fn report(caller: Caller, asked: Asked) -> Result<Response, Problem> {
    let asked = asked.taking(&["month", "watched"])?;
    caller
        .run(move |it| {
            let (month, lines) = asked_report(it, &asked)?;
            let mut csv = Vec::new();
            report::write_csv(lines, &mut csv).map_err(Problem::internal)?;
            let disposition = format!("attachment; filename=\"uptime-{month}.csv\"");
            Ok::<_, Problem>(
                ([(CONTENT_TYPE, "text/csv; charset=utf-8".into()), (CONTENT_DISPOSITION, disposition)], csv)
                    .into_response(),
            )
        })
        .await
}
