use ogc::{Endpoint, Service};
use serde::{Deserialize, Serialize};

use crate::sql::{Row, json, values};
use crate::{Db, HostYield, Result, Topic};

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
    /// It gave its description at another address.
    Moved,
    Blank,
    Exception,
    NeedsLogin,
    Down,
    /// Down for so long that it is asked only rarely.
    Retired,
}

impl State {
    pub fn as_str(self) -> &'static str {
        ["draws", "up", "untried", "moved", "blank", "exception", "needs_login", "down", "retired"][self as usize]
    }

    pub fn is_reachable(self) -> bool {
        self <= Self::Moved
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
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

#[derive(Clone, Debug)]
pub struct StoredService {
    pub id: i64,
    pub endpoint: Endpoint,
    /// Equal for services with the same layers.
    pub content: Option<i64>,
    /// The description without its layers.
    pub about: Service,
    pub health: Health,
    pub first_seen: i64,
    pub layer_count: usize,
}

const SELECT: &str = "SELECT id, kind, url, content, record, health, first_seen, layers FROM services";

fn read(row: &mut Row) -> Result<StoredService> {
    Ok(StoredService {
        id: row.get("id")?,
        endpoint: Endpoint { kind: row.get("kind")?, url: row.get("url")? },
        content: row.get("content")?,
        about: row.record()?,
        health: row.json("health")?,
        first_seen: row.get("first_seen")?,
        layer_count: row.get("layers")?,
    })
}

impl Db {
    pub fn service(&self, id: i64) -> Result<Option<StoredService>> {
        self.first(&format!("{SELECT} WHERE id = $1"), &values![id], read)
    }

    pub fn service_with_content(&self, content: i64) -> Result<Option<i64>> {
        self.first("SELECT id FROM services WHERE content = $1 LIMIT 1", &values![content], Row::only)
    }

    /// All services, by address.
    pub fn service_ids(&self) -> Result<Vec<i64>> {
        self.list("SELECT id FROM services ORDER BY url, kind", &[], Row::only)
    }

    pub fn service_urls(&self) -> Result<Vec<url::Url>> {
        self.list("SELECT url FROM services", &[], Row::only)
    }

    /// A new service is due for its first check at once.
    pub fn save_service(&self, service: &StoredService) -> Result<()> {
        let sql = "INSERT INTO services VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO UPDATE SET
                   url = $3, content = $4, record = $5, health = $6, layers = $8";
        let StoredService { id, endpoint, content, about, health, first_seen, layer_count } = service;
        let row = values![
            *id,
            endpoint.kind.as_str(),
            endpoint.url.as_str(),
            *content,
            json(about),
            json(health),
            *first_seen,
            *layer_count,
        ];
        self.execute(sql, &row)?;
        self.plan_check(*id, &endpoint.url, crate::now())?;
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
        let sql = "SELECT COUNT(*) AS services, CAST(COALESCE(SUM(layers), 0) AS BIGINT) AS layers FROM services";
        Ok(self.first(sql, &[], |row| Ok((row.get("services")?, row.get("layers")?)))?.unwrap_or_default())
    }
}

impl StoredService {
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

    /// A layer's own verdict counts only while its service answers.
    pub fn state_of(&self, layer: &crate::StoredLayer) -> State {
        match self.health.state.is_reachable() {
            true => layer.trial.as_ref().map_or(State::Untried, |trial| trial.state),
            false => self.health.state,
        }
    }
}
