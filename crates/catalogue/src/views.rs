//! Services and layers as commands, exports, routes and pages show them.

use ogc::{BBox, Kind, Layer, Service};
use secrets::Shown;
use serde::Serialize;
use store::{Db, Evidence, Origin, State, Statement, StoredLayer, StoredService, Tags, date_time, public_id};
use url::Url;

/// Rounded down, so that a time with an outage never shows as whole.
pub fn uptime_percent(share: f64) -> String {
    format!("{}%", (share * 1e4).floor() / 100.0)
}

#[derive(Serialize)]
pub struct ServiceSummary {
    pub id: String,
    #[serde(serialize_with = "ogc::serialize_address")]
    pub url: Url,
    pub kind: Kind,
    pub title: Option<String>,
    pub version: Option<String>,
    pub server: Option<String>,
    pub bbox: Option<BBox>,
    pub layer_count: usize,
    pub state: State,
    /// Why it did not answer.
    pub reason: Option<String>,
    pub checked: Option<String>,
    pub first_seen: String,
    pub aliases: Vec<Url>,
    /// Equal for services with the same content.
    pub group: String,
    pub private: bool,
    pub watched: bool,
    /// The pages that name it.
    pub found_in: Vec<Shown>,
    #[serde(flatten)]
    pub terms: Terms,
}

/// Who offers a service or layer, and under which licence.
#[derive(Serialize)]
pub struct Terms {
    pub provider: Option<String>,
    /// As it is written.
    pub licence: Option<String>,
    /// By SPDX, where it has one.
    pub licence_id: Option<String>,
    pub open_licence: bool,
    /// `service`, or the origin of the record that gives the licence.
    pub licence_origin: Option<&'static str>,
}

impl Terms {
    pub fn of(service: &StoredService, layer: Option<&StoredLayer>) -> Self {
        let licence = store::licence_of(service, layer);
        let rights = store::rights_of(service, layer);
        Self {
            provider: service.provider().map(Into::into),
            licence: licence.as_ref().map(|licence| licence.text.into()),
            licence_id: rights.expression(),
            open_licence: rights.is_open,
            licence_origin: licence.as_ref().map(store::Licence::origin),
        }
    }
}

impl ServiceSummary {
    pub fn load(db: &Db, service: &StoredService) -> store::Result<Self> {
        let mut found_in: Vec<Shown> = db.evidence(service.id)?.into_iter().map(|evidence| evidence.page).collect();
        found_in.dedup();
        Ok(Self {
            id: public_id(service.id),
            url: service.endpoint.url.clone(),
            kind: service.endpoint.kind,
            title: service.about.title.clone(),
            version: service.about.version.clone(),
            server: service.about.server.clone(),
            bbox: service.about.bbox,
            layer_count: service.layer_count,
            state: service.health.state,
            reason: service.health.reason.clone(),
            checked: service.health.checked_at.map(date_time),
            first_seen: date_time(service.first_seen),
            aliases: db.aliases(service)?,
            group: public_id(service.content.unwrap_or(service.id)),
            private: service.is_private,
            watched: service.watch_seconds.is_some(),
            found_in,
            terms: Terms::of(service, None),
        })
    }
}

#[derive(Serialize)]
pub struct LayerSummary {
    pub id: String,
    pub service: String,
    #[serde(serialize_with = "ogc::serialize_address")]
    pub url: Url,
    pub kind: Kind,
    pub name: Option<String>,
    pub title: Option<String>,
    #[serde(rename = "abstract")]
    pub description: Option<String>,
    pub keywords: Vec<String>,
    pub bbox: Option<BBox>,
    /// ISO codes.
    pub lies_in: Vec<&'static str>,
    pub covers: Vec<&'static str>,
    pub service_title: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    pub constraints: Option<String>,
    pub downloadable: bool,
    pub data_urls: Vec<Shown>,
    pub first_seen: String,
    /// Of the most telling statement about it.
    pub record_title: Option<String>,
    pub record_origin: Option<Origin>,
    pub record_url: Option<Shown>,
    pub state: State,
    /// Why it does not draw.
    pub reason: Option<String>,
    pub checked: Option<String>,
    #[serde(flatten)]
    pub tags: Tags,
}

impl LayerSummary {
    pub fn new(service: &StoredService, stored: &StoredLayer) -> Self {
        let (reason, checked) = match (&stored.trial, service.health.state.is_reachable()) {
            _ if stored.gone_at.is_some() => (Some("its service no longer lists it".into()), stored.gone_at),
            (Some(trial), true) => (trial.reason.clone(), Some(trial.at)),
            (None, true) => (None, None),
            (_, false) => (service.health.reason.clone(), service.health.checked_at),
        };
        let reach = service.reach_of(&stored.layer);
        let licence = store::licence_of(service, Some(stored));
        let record = stored.statements.first().or(licence.as_ref().and_then(|licence| licence.statement));
        Self {
            id: public_id(stored.id),
            service: public_id(service.id),
            url: service.endpoint.url.clone(),
            kind: service.endpoint.kind,
            name: stored.layer.name.clone(),
            title: stored.layer.title.clone(),
            description: stored.layer.description.clone(),
            keywords: stored.layer.keywords.clone(),
            bbox: stored.layer.bbox,
            lies_in: reach.lies_in.iter().map(|country| country.code).collect(),
            covers: reach.covers.iter().map(|country| country.code).collect(),
            service_title: service.about.title.clone(),
            terms: Terms::of(service, Some(stored)),
            downloadable: service.offers_data_of(stored),
            data_urls: stored.layer.data_links.iter().map(|link| link.url.clone()).collect(),
            first_seen: date_time(service.first_seen_of(stored)),
            constraints: service.about.access_constraints.clone(),
            record_title: record.and_then(|record| record.title.clone()),
            record_origin: record.map(|record| record.origin),
            record_url: record.map(|record| record.source.clone()),
            state: if stored.gone_at.is_some() { State::Gone } else { service.state_of(stored) },
            reason,
            checked: checked.map(date_time),
            tags: stored.tags.clone(),
        }
    }

    pub fn label(&self) -> &str {
        self.title.as_deref().or(self.name.as_deref()).unwrap_or(self.url.as_str())
    }
}

#[derive(Serialize)]
pub struct ServiceDetail {
    #[serde(flatten)]
    pub summary: ServiceSummary,
    pub description: Service,
    #[serde(serialize_with = "ogc::serialize_address")]
    pub description_url: Url,
    /// The share of the time in the last `uptime_days` in which it answered.
    pub uptime: Option<f64>,
    pub uptime_days: i64,
    /// Newest first, as are the events.
    pub checks: Vec<CheckView>,
    pub events: Vec<EventView>,
    pub evidence: Vec<Evidence>,
    /// What records and web maps say of it, without naming one of its layers.
    pub statements: Vec<Statement>,
}

#[derive(Serialize)]
pub struct CheckView {
    pub at: String,
    pub state: State,
    pub milliseconds: Option<i64>,
}

#[derive(Serialize)]
pub struct EventView {
    pub at: String,
    /// `None` where it concerns the whole service.
    pub layer: Option<String>,
    pub what: String,
}

impl ServiceDetail {
    pub fn load(db: &Db, service: &StoredService) -> store::Result<Self> {
        let checks = db.checks(service.id, store::CHECKS_KEPT)?;
        let check =
            |it: store::Check| CheckView { at: date_time(it.at), state: it.state, milliseconds: it.milliseconds };
        let event = |it: store::Event| EventView { at: date_time(it.at), layer: it.layer, what: it.what };
        Ok(Self {
            summary: ServiceSummary::load(db, service)?,
            description: service.about.clone(),
            description_url: service.endpoint.description_url(),
            uptime: db.recent_uptime(service.id, store::now())?,
            uptime_days: store::UPTIME_DAYS,
            checks: checks.into_iter().map(check).collect(),
            events: db.events(service.id, store::EVENTS_KEPT)?.into_iter().map(event).collect(),
            evidence: db.evidence(service.id)?,
            statements: service.statements.clone(),
        })
    }
}

#[derive(Serialize)]
pub struct LayerDetail {
    #[serde(flatten)]
    pub summary: LayerSummary,
    pub description: Layer,
    /// Its own, else its product's.
    pub legend: Vec<crate::LegendClass>,
    /// When the service stopped listing it.
    pub gone: Option<String>,
    /// The same data in other services: WMS to look at, WCS or WFS for the values.
    pub also_offered: Vec<LayerSummary>,
    /// What records and web maps say of it, and of its service as a whole.
    pub statements: Vec<Statement>,
    /// Newest first.
    pub history: Vec<ChangeView>,
}

#[derive(Serialize)]
pub struct ChangeView {
    pub change: store::ChangeKind,
    pub changed_at: String,
    #[serde(flatten)]
    pub difference: store::Difference,
}

impl From<store::LayerChange> for ChangeView {
    fn from(change: store::LayerChange) -> Self {
        Self { change: change.kind, changed_at: date_time(change.at), difference: change.difference }
    }
}

impl LayerDetail {
    pub fn load(db: &Db, service: &StoredService, layer: &StoredLayer) -> store::Result<Self> {
        let mut also_offered = Vec::new();
        for other in db.layers_like(layer)? {
            let is_same_data = |its: &StoredService| {
                other.fold == layer.fold
                    || its.endpoint.kind != service.endpoint.kind
                        && other.layer.bbox.zip(layer.layer.bbox).is_none_or(|(a, b)| a.intersects(&b))
            };
            also_offered
                .extend(db.service(other.service)?.filter(is_same_data).map(|its| LayerSummary::new(&its, &other)));
        }
        also_offered.sort_by_key(|offer| (offer.kind, offer.url.clone()));
        Ok(Self {
            summary: LayerSummary::new(service, layer),
            description: layer.layer.clone(),
            legend: crate::legend_of(layer),
            gone: layer.gone_at.map(date_time),
            also_offered,
            statements: layer.statements.iter().chain(service.general_statements()).cloned().collect(),
            history: db.changes_of_layer(layer.id, 0)?.into_iter().rev().map(ChangeView::from).collect(),
        })
    }
}
