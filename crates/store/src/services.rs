use std::borrow::Cow;

use ogc::{Endpoint, Service};
use serde::{Deserialize, Serialize};

use crate::rules::Secrecy;
use crate::sql::{Row, json, values};
use crate::{About, Corrected, Correction, Db, HostYield, Place, Result, Statement, Topic};

/// How a service or a layer answered when it was last asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// A layer gave a picture with something in it.
    Draws,
    /// A service gave its description.
    Up,
    #[default]
    Untried,
    /// It redirects for good to another address.
    Moved,
    Blank,
    Exception,
    NeedsLogin,
    Down,
    /// Down for so long that it is asked only rarely.
    Retired,
    /// A layer that its service no longer lists.
    Gone,
}

impl State {
    pub const OF_SERVICES: [Self; 7] =
        [Self::Up, Self::Moved, Self::Untried, Self::Exception, Self::NeedsLogin, Self::Down, Self::Retired];

    pub fn as_str(self) -> &'static str {
        ["draws", "up", "untried", "moved", "blank", "exception", "needs_login", "down", "retired", "gone"]
            [self as usize]
    }

    pub fn is_reachable(self) -> bool {
        self <= Self::Moved
    }
}

impl std::str::FromStr for State {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = || Self::OF_SERVICES.map(Self::as_str).join(", ");
        serde_json::from_value(text.to_lowercase().into())
            .map_err(|_| format!("there is no such state; use {}", known()))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Health {
    pub state: State,
    pub reason: Option<String>,
    pub checked_at: Option<i64>,
    /// Failed checks in a row.
    pub failures: u32,
    /// When the first of them was.
    pub failing_since: Option<i64>,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StoredService {
    pub id: i64,
    pub endpoint: Endpoint,
    /// Equal for services with the same layers, which form a group.
    pub content: Option<i64>,
    /// The description without its layers, with an editor's correction.
    pub about: Service,
    pub corrected: Option<Box<Corrected>>,
    /// What records and web maps say of it, without naming one of its layers.
    pub statements: Vec<Statement>,
    pub health: Health,
    pub first_seen: i64,
    /// When its address or `about` last changed.
    pub changed_at: i64,
    pub layer_count: usize,
    /// Whether it is read with the operator's key, and kept from the portal. The store sets this.
    pub is_private: bool,
    /// The interval at which it is watched. The store sets this.
    pub watch_seconds: Option<u32>,
}

/// For whom services are listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Operator,
    Public,
}

impl Audience {
    pub(crate) fn condition(self) -> &'static str {
        match self {
            Self::Operator => "is_removed = 0",
            Self::Public => "is_removed = 0 AND is_private = 0",
        }
    }
}

fn read(row: &mut Row) -> Result<StoredService> {
    let mut about: Service = row.record()?;
    Ok(StoredService {
        id: row.get("id")?,
        endpoint: Endpoint { kind: row.get("kind")?, url: row.get("url")? },
        content: row.get("content")?,
        corrected: row.json::<Option<Correction>>("correction")?.map(|it| it.apply(&mut about.title, &mut about.bbox)),
        about,
        statements: crate::statements::joined(row)?,
        health: row.json("health")?,
        first_seen: row.get("first_seen")?,
        changed_at: row.get("changed_at")?,
        layer_count: row.get("layers")?,
        is_private: row.get("is_private")?,
        watch_seconds: Some(row.get("watch_seconds")?).filter(|seconds| *seconds > 0),
    })
}

impl Db {
    /// `None` also for one that is removed.
    pub fn service(&self, id: i64) -> Result<Option<StoredService>> {
        self.first("SELECT * FROM services WHERE id = $1 AND is_removed = 0", &values![id], read)
    }

    /// Whether any service has this identifier, removed ones too.
    pub fn is_service_id_taken(&self, id: i64) -> Result<bool> {
        Ok(!self.rows("SELECT id FROM services WHERE id = $1", &values![id])?.is_empty())
    }

    /// By address.
    pub fn service_ids(&self, audience: Audience) -> Result<Vec<i64>> {
        self.list(&format!("SELECT id FROM services WHERE {} ORDER BY url, kind", audience.condition()), &[], Row::only)
    }

    pub fn service_urls(&self, audience: Audience) -> Result<Vec<url::Url>> {
        self.list(&format!("SELECT url FROM services WHERE {}", audience.condition()), &[], Row::only)
    }

    pub fn services_with_urls(&self) -> Result<Vec<(i64, url::Url)>> {
        self.list("SELECT id, url FROM services WHERE is_removed = 0", &[], |row| Ok((row.get("id")?, row.get("url")?)))
    }

    /// Each with its address.
    pub fn services_at(&self, place: &Place) -> Result<Vec<(i64, url::Url)>> {
        let sql = "SELECT id, url FROM services WHERE host = $1 AND is_removed = 0 ORDER BY url";
        let on_host = self.list(sql, &values![place.host()], |row| Ok((row.get("id")?, row.get("url")?)))?;
        Ok(on_host.into_iter().filter(|(_, url)| place.covers(url)).collect())
    }

    pub fn watched_services(&self) -> Result<Vec<StoredService>> {
        self.list("SELECT * FROM services WHERE watch_seconds > 0 AND is_removed = 0 ORDER BY url, kind", &[], read)
    }

    pub fn services_by_state(&self) -> Result<Vec<(State, i64)>> {
        let sql = "SELECT state, COUNT(*) AS count FROM services WHERE is_removed = 0 GROUP BY state";
        self.list(sql, &[], |row| Ok((row.named("state")?, row.get("count")?)))
    }

    /// A new service is due for its first check at once. An editor's correction stays as it is.
    pub fn save_service(&self, service: &StoredService) -> Result<()> {
        let sql = "INSERT INTO services (id, kind, url, content, record, health, first_seen, layers, changed_at, host, state)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT (id) DO UPDATE SET
                   kind = $2, url = $3, content = $4, record = $5, health = $6, layers = $8, changed_at = $9, host = $10, state = $11";
        let StoredService { id, endpoint, health, .. } = service;
        let row = values![
            *id,
            endpoint.kind.as_str(),
            endpoint.url.as_str(),
            service.content,
            json(&service.described()),
            json(health),
            service.first_seen,
            service.layer_count,
            service.changed_at,
            service.host(),
            health.state.as_str(),
        ];
        self.execute(sql, &row)?;
        self.plan_check(*id, &endpoint.url, crate::now())?;
        let secrecy = if health.state == State::Up { Secrecy::EndsWithoutKey } else { Secrecy::Stays };
        self.apply_rules(*id, &endpoint.url, secrecy)?;
        self.credit_answer(&endpoint.url, health)
    }

    pub(crate) fn credit_answer(&self, url: &url::Url, health: &Health) -> Result<()> {
        let has_answered = !matches!(health.state, State::Untried | State::Down | State::Retired);
        health.checked_at.filter(|_| has_answered).map_or(Ok(()), |at| self.credit_host(url, HostYield::default(), at))
    }

    /// Tells the feed that something a search shows has changed in this service or its layers.
    pub fn announce_service(&self, id: i64) -> Result<()> {
        self.announce(Topic::Service, &[id])
    }

    /// Services, and the layers that search lists.
    pub fn catalogue_size(&self) -> Result<(i64, i64)> {
        let sql = "SELECT COUNT(*) AS services, CAST(COALESCE(SUM(layers), 0) AS BIGINT) AS layers FROM services WHERE is_removed = 0";
        Ok(self.first(sql, &[], |row| Ok((row.get("services")?, row.get("layers")?)))?.unwrap_or_default())
    }
}

impl StoredService {
    /// As the service itself has it, without an editor's correction.
    pub fn described(&self) -> Cow<'_, Service> {
        let Some(corrected) = &self.corrected else { return Cow::Borrowed(&self.about) };
        Cow::Owned(Service {
            title: corrected.described.title.clone(),
            bbox: corrected.described.bbox,
            ..self.about.clone()
        })
    }

    /// The statements that hold for all its layers.
    pub fn general_statements(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|statement| statement.about == About::Service)
    }

    pub fn host(&self) -> &str {
        self.endpoint.url.host_str().unwrap_or_default()
    }

    /// What to call the service in a list.
    pub fn label(&self) -> &str {
        self.about.title.as_deref().unwrap_or_else(|| self.host())
    }

    pub fn provider_country(&self) -> Option<&'static ogc::Country> {
        ogc::Country::of_provider(self.about.contact.country.as_deref(), self.host())
    }

    pub fn reach_of(&self, layer: &ogc::Layer) -> ogc::Reach {
        ogc::Reach::of(layer.bbox, self.provider_country())
    }

    /// A layer's own verdict counts only while its service answers.
    pub fn state_of(&self, layer: &crate::StoredLayer) -> State {
        match self.health.state.is_reachable() {
            true => layer.trial.as_ref().map_or(State::Untried, |trial| trial.state),
            false => self.health.state,
        }
    }
}
