//! CSW 2.0.2 with Dublin Core records.
//!
//! `request` reads a request from an address or from XML, the crate `records` finds what it asks for, and `documents`
//! and `capabilities` write the answers.

mod capabilities;
mod documents;
mod protocol;
mod request;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::Markup;
use records::Record;

use self::protocol::Exception;
use self::request::Request;
use crate::{BaseUrl, Parameters, Portal, Problem};

pub async fn get(State(portal): State<Portal>, base: BaseUrl, parameters: Parameters) -> Response {
    respond(portal, base, move || Request::from_parameters(&parameters)).await
}

pub async fn post(State(portal): State<Portal>, base: BaseUrl, body: Bytes) -> Response {
    let read = move || match ogc::xml::decode(&body, None) {
        text if text.trim_start().starts_with('<') => Request::from_xml(&text),
        _ => Request::from_parameters(&Parameters::parse(&body)),
    };
    respond(portal, base, read).await
}

async fn respond(
    portal: Portal,
    BaseUrl(base): BaseUrl,
    read: impl FnOnce() -> Result<Request, Exception> + Send + 'static,
) -> Response {
    let answered = portal.blocking(move |portal| Ok(read().and_then(|request| answer(portal, &base, request)))).await;
    let (status, document) = match answered.map_err(Exception::from).flatten() {
        Ok(document) => (StatusCode::OK, document),
        Err(exception) => (exception.status, documents::exception(&exception)),
    };
    let mut text = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}", document.0);
    // One character that XML forbids, in one fetched title, would spoil the whole page for a client.
    text.retain(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..));
    (status, [(header::CONTENT_TYPE, "application/xml; charset=UTF-8")], text).into_response()
}

fn answer(portal: &Portal, base: &str, request: Request) -> Result<Markup, Exception> {
    Ok(match request {
        Request::GetCapabilities => capabilities::capabilities(base),
        Request::DescribeRecord => capabilities::record_description(),
        Request::GetRecords { wanted, detail } => {
            let selection = records::select(&portal.store, &portal.index, &wanted).map_err(Problem::from)?;
            documents::search_results(&wanted, &selection, detail, base)
        }
        Request::GetRecordById { ids, detail } => {
            let records = portal.store.read(|db| Record::load_each(db, ids.iter().map(String::as_str)));
            documents::records_by_id(records.map_err(Problem::from)?, detail, base)
        }
    })
}
