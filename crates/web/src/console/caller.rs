//! What the console's handlers take and give.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Deref;
use std::sync::Arc;

use accounts::Accounts;
use axum::Json;
use axum::extract::{FromRequestParts, Query};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sites::seen::{Seen, Subject, Unchanged};
use sites::{Results, Sites};
use store::Store;

use crate::api::refuse_unknown;
use crate::{BaseUrl, Parameters, Portal, Problem, Visitor};

pub type Answer<T> = Result<Json<T>, Problem>;
/// The answer to a change that has nothing to tell.
pub type Done = Result<StatusCode, Problem>;

/// The portal, and who is using it.
pub struct Caller {
    portal: Portal,
    pub visitor: Visitor,
    // These stand in for the portal's own, and refuse a change if the version that the request names has moved.
    pub store: Store,
    pub sites: Sites,
    pub accounts: Accounts,
}

impl Deref for Caller {
    type Target = Portal;

    fn deref(&self) -> &Portal {
        &self.portal
    }
}

impl FromRequestParts<Portal> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Infallible> {
        let store = match parts.extensions.get::<Arc<Unchanged>>() {
            Some(unchanged) => portal.store.clone().provided(unchanged.clone()),
            None => portal.store.clone(),
        };
        Ok(Self {
            portal: portal.clone(),
            visitor: parts.extensions.get().cloned().unwrap_or_default(),
            sites: portal.sites.through(store.clone()),
            accounts: Accounts::new(store.clone()),
            store,
        })
    }
}

impl Caller {
    /// For the audit log.
    pub fn name(&self) -> &str {
        &self.visitor.name
    }

    /// The version for a page's forms, to be asked for before what they show.
    pub fn seen(&self, subject: Subject) -> Result<Seen, Problem> {
        Ok(self.sites.seen(subject)?)
    }

    /// Each of a list's items with its version. The list is read for its names, and again once their versions are known.
    pub fn each_seen<T, E: Into<Problem>>(
        &self,
        list: impl Fn() -> Result<Vec<T>, E>,
        subject: impl Fn(&T) -> Subject,
    ) -> Result<Vec<(T, Seen)>, Problem> {
        let subjects = list().map_err(Into::into)?.into_iter().map(|item| subject(&item));
        let mut versions =
            subjects.map(|it| Ok((it.to_string(), self.seen(it)?))).collect::<Result<HashMap<_, _>, Problem>>()?;
        let with_version = |item: T| versions.remove(&subject(&item).to_string()).map(|seen| (item, seen));
        Ok(list().map_err(Into::into)?.into_iter().filter_map(with_version).collect())
    }

    /// Runs work that blocks.
    pub async fn run<T: Send + 'static, E: Into<Problem>>(
        self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Result<T, Problem> {
        self.portal.clone().blocking(move |_| work(&self).map_err(Into::into)).await
    }

    pub async fn answer<T: Send + 'static, E: Into<Problem>>(
        self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Answer<T> {
        self.run(work).await.map(Json)
    }

    pub async fn perform<E: Into<Problem>>(self, work: impl FnOnce(&Self) -> Result<(), E> + Send + 'static) -> Done {
        self.run(work).await.map(|()| StatusCode::NO_CONTENT)
    }
}

/// A list that is never long.
#[derive(Serialize)]
pub struct All<T> {
    results: Vec<T>,
}

impl<T> From<Vec<T>> for All<T> {
    fn from(results: Vec<T>) -> Self {
        Self { results }
    }
}

/// A part of a list. It has no total, which would take too long to count among a million sites.
#[derive(Serialize)]
pub struct Part<T> {
    offset: usize,
    limit: usize,
    next: Option<String>,
    previous: Option<String>,
    results: Vec<T>,
}

/// The request for a part of a list.
#[derive(Clone)]
pub struct Asked {
    pub parameters: Parameters,
    pub offset: usize,
    pub limit: usize,
    pub path: String,
    base: String,
}

#[derive(Deserialize)]
struct Window {
    #[serde(default)]
    offset: usize,
    limit: Option<usize>,
}

impl FromRequestParts<Portal> for Asked {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, portal: &Portal) -> Result<Self, Problem> {
        let Ok(parameters) = Parameters::from_request_parts(parts, portal).await;
        let BaseUrl(base) = BaseUrl::from_request_parts(parts, portal).await?;
        let Window { offset, limit } = typed(&parameters)?;
        Ok(Self { offset, limit: sites::paging(offset, limit)?, parameters, path: parts.uri.path().into(), base })
    }
}

impl Asked {
    /// Refuses any parameter but these and those of paging.
    pub fn taking(self, filters: &[&str]) -> Result<Self, Problem> {
        refuse_unknown(&self.parameters, &[filters, &["offset", "limit"]].concat()).map(|()| self)
    }

    /// The value of a parameter; empty if it is not given.
    pub fn text(&self, name: &str) -> &str {
        self.parameters.get(name).unwrap_or_default()
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        typed(&self.parameters)
    }

    /// The paths of the parts before and after this one.
    pub fn neighbours<T>(&self, found: &Results<T>) -> [Option<String>; 2] {
        let at = |offset: usize| self.parameters.with("offset", offset).href(&self.path);
        [
            (self.offset > 0).then(|| at(self.offset.saturating_sub(self.limit))),
            found.more.then(|| at(self.offset + self.limit)),
        ]
    }

    pub fn part<T>(&self, found: Results<T>) -> Part<T> {
        let [previous, next] = self.neighbours(&found).map(|path| path.map(|path| format!("{}{path}", self.base)));
        Part { offset: self.offset, limit: self.limit, next, previous, results: found.items }
    }
}

pub fn typed<T: DeserializeOwned>(parameters: &Parameters) -> Result<T, Problem> {
    let address: Uri = parameters.href("/").parse().map_err(Problem::bad_request)?;
    let refusal = |error: &dyn std::error::Error| {
        Problem::bad_request(crate::wording::of_field(&error.source().unwrap_or(error).to_string()))
    };
    Query::try_from_uri(&address).map(|Query(query)| query).map_err(|error| refusal(&error))
}
