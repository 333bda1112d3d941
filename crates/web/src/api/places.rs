//! `/api/places`

use axum::Json;
use gazetteer::Place;
use serde::Serialize;

use super::refuse_unknown;
use crate::{Parameters, Problem};

const MAX_PLACES: usize = 50;
const MAX_CHARACTERS: usize = 200;

#[derive(Serialize)]
pub struct Answer {
    results: Vec<Place>,
}

pub async fn places(parameters: Parameters) -> Result<Json<Answer>, Problem> {
    refuse_unknown(&parameters, &["q", "limit"])?;
    let typed = parameters.get("q").unwrap_or_default();
    let limit = parameters.number("limit")?.unwrap_or(gazetteer::USUAL_SUGGESTIONS);
    if limit > MAX_PLACES || typed.chars().count() > MAX_CHARACTERS {
        let reason =
            format!("q has at most {MAX_CHARACTERS} characters, and limit is at most {MAX_PLACES}; ask for less");
        return Err(Problem::bad_request(reason));
    }
    Ok(Json(Answer { results: gazetteer::suggestions(typed, limit) }))
}
