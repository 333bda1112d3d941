//! CSW 2.0.2 with Dublin Core records.
//!
//! `request` reads a request from an address or from XML, with its constraint as a `condition` (from `filter` or `cql`).
//! `selection` finds the records, and `documents` and `capabilities` write the answers.

mod capabilities;
mod condition;
mod cql;
mod documents;
mod filter;
mod request;
mod selection;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::Markup;

use self::request::Request;
use crate::records::Record;
use crate::{BaseUrl, Parameters, Portal, Problem};

const VERSION: &str = "2.0.2";
/// The namespace, which also names the one output schema.
const CSW: &str = "http://www.opengis.net/cat/csw/2.0.2";

/// An OWS exception.
#[derive(Debug)]
struct Exception {
    status: StatusCode,
    code: &'static str,
    locator: String,
    text: String,
}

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
        Request::GetRecords(asked) => documents::search_results(&asked, &selection::select(portal, &asked)?, base),
        Request::GetRecordById { ids, detail } => {
            let records =
                portal.store.read(|db| ids.iter().filter_map(|id| Record::load(db, id).transpose()).collect());
            documents::records_by_id(records.map_err(Problem::from)?, detail, base)
        }
    })
}

impl Exception {
    fn new(code: &'static str, locator: &str, text: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, code, locator: locator.into(), text: text.into() }
    }

    fn invalid(locator: &str, text: impl Into<String>) -> Self {
        Self::new("InvalidParameterValue", locator, text)
    }

    fn missing(locator: &str) -> Self {
        Self::new("MissingParameterValue", locator, format!("the request needs the parameter {locator}"))
    }
}

impl From<Problem> for Exception {
    fn from(problem: Problem) -> Self {
        match problem.status {
            StatusCode::BAD_REQUEST => Self::invalid("Constraint", problem.detail),
            status => Self { status, ..Self::new("NoApplicableCode", "", problem.detail) },
        }
    }
}
