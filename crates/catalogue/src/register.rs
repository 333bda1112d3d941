//! Storing a description. Each endpoint keeps its own; those with the same content form a group.

use std::collections::HashMap;

use ogc::{Endpoint, Kind, Layer, Service, stable_id};
use store::{Db, Event, Health, StoredLayer, StoredService, Tags};

use crate::{Before, Described, Tagger, folding, statements};

/// A description made ready to store, so that the transaction stays short.
pub struct Entry {
    pub endpoint: Endpoint,
    moved_from: Option<Endpoint>,
    asked: Option<Endpoint>,
    /// With its layers taken out.
    pub about: Service,
    health: Health,
    content: Option<i64>,
    layers: Vec<Layer>,
    /// Those of each layer.
    tags: Vec<Tags>,
    /// For the layers of which the store knows more.
    tagger: Tagger,
}

pub struct Registered {
    pub id: i64,
    pub is_new: bool,
    /// Whether a known service says something else of itself, apart from its layers.
    pub has_changed: bool,
    pub layer_count: usize,
    /// Layers that appeared, changed or went.
    pub events: Vec<Event>,
}

impl Entry {
    pub fn new(described: Described, tagger: &Tagger) -> Self {
        let Described { endpoint, moved_from, service: mut about, health, .. } = described;
        let mut layers = std::mem::take(&mut about.layers);
        about.entitle(&endpoint);
        let content = ogc::fingerprint(&endpoint, &about, &layers);
        if layers.iter().all(|layer| layer.name.is_none() && layer.source.is_none()) {
            let classes = layers.pop().map(|layer| layer.classes).unwrap_or_default();
            layers = vec![Layer { classes, ..about.stand_in() }];
        }
        let tags = tagger.tag(Some(&endpoint.url), &about, &layers.iter().collect::<Vec<_>>());
        Self { endpoint, moved_from, asked: None, about, health, content, layers, tags, tagger: tagger.clone() }
    }

    /// Ties the candidate to the service, which may have answered as another kind or a little further down.
    pub fn asked_at(self, asked: Endpoint) -> Self {
        Self { asked: Some(asked), ..self }
    }

    pub(crate) fn stored_layers(&self, service: &StoredService) -> Vec<StoredLayer> {
        let mut occurrences: HashMap<String, usize> = HashMap::new();
        let url = &service.endpoint.url;
        let server = match service.endpoint.kind {
            // Its layers are numbered within each service.
            Kind::ArcGis => url.as_str().rsplit_once('/').map_or("", |(folder, _)| folder).to_owned(),
            // Every set of tiles has its `roads`.
            kind if kind.is_data() => url.to_string(),
            _ => format!("{} {}", url.authority(), url.query().unwrap_or_default()),
        };
        let edition = folding::edition_of(&self.endpoint, &self.about);
        let store = |(position, (layer, tags)): (usize, (&Layer, &Tags))| {
            let key = layer
                .name
                .clone()
                .unwrap_or_else(|| format!("\n{}", if self.layers.len() > 1 { layer.label() } else { "" }));
            let occurrence = *occurrences.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            let id = stable_id(&format!("{} {occurrence} {key}", service.id));
            let name = layer.local_name();
            StoredLayer {
                id,
                service: service.id,
                position,
                listed: occurrence == 0 && (layer.name.is_some() || self.layers.len() == 1),
                fold: folding::fold(layer, &edition).unwrap_or(id),
                twin: name
                    .filter(|name| name.len() > 3 || service.endpoint.kind == Kind::ArcGis)
                    .map_or(id, |name| stable_id(&format!("{server} {name}"))),
                layer: layer.clone(),
                corrected: None,
                first_seen: 0,
                changed_at: 0,
                tags: tags.clone(),
                statements: Vec::new(),
                trial: None,
                gone_at: None,
            }
        };
        self.layers.iter().zip(&self.tags).enumerate().map(store).collect()
    }
}

/// Among the spellings of one address. The order does not depend on which was found first.
fn preference(endpoint: &Endpoint) -> (bool, usize, &str) {
    (endpoint.url.scheme() != "https", endpoint.url.as_str().len(), endpoint.url.as_str())
}

fn existing(db: &Db, entry: &Entry) -> store::Result<Option<StoredService>> {
    let with_kin = |at: &Endpoint| {
        at.kind.with_kin().into_iter().map(|kind| Endpoint { kind, url: at.url.clone() }).collect::<Vec<_>>()
    };
    for address in [&entry.endpoint].into_iter().chain(&entry.moved_from).flat_map(with_kin) {
        let known = db.service_at(&address)?.map_or(Ok(None), |id| db.service(id))?;
        // An address that has redirected to a service, and now answers by itself, is a service of its own.
        if let Some(known) = known.filter(|known| known.endpoint.identity() == address.identity()) {
            return Ok(Some(known));
        }
    }
    Ok(None)
}

pub fn register(db: &Db, entry: &Entry) -> store::Result<Registered> {
    let known = existing(db, entry)?;
    let now = store::now();
    let mut id = known.as_ref().map_or_else(|| stable_id(&entry.endpoint.identity()), |known| known.id);
    while known.is_none() && db.is_service_id_taken(id)? {
        id = stable_id(&id.to_string());
    }
    for address in entry.moved_from.iter().chain(&entry.asked).chain([&entry.endpoint]) {
        db.attach_endpoint(address, id)?;
    }
    let keeps_its_address = |known: &&StoredService| {
        let has_left = entry.moved_from.as_ref().is_some_and(|old| old.identity() == known.endpoint.identity());
        !has_left && known.health.state.is_reachable() && preference(&known.endpoint) < preference(&entry.endpoint)
    };
    if let Some(known) = known.as_ref().filter(keeps_its_address) {
        return Ok(Registered {
            id,
            is_new: false,
            has_changed: false,
            layer_count: known.layer_count,
            events: Vec::new(),
        });
    }

    let unchanged = known.as_ref().filter(|known| says_the_same(known, entry));
    let mut service = StoredService {
        id,
        endpoint: entry.endpoint.clone(),
        content: entry.content,
        about: entry.about.clone(),
        corrected: None,
        statements: Vec::new(),
        health: entry.health.clone(),
        first_seen: known.as_ref().map_or(now, |known| known.first_seen),
        changed_at: unchanged.map_or(now, |known| known.changed_at),
        layer_count: 0,
        is_private: false,
        watch_seconds: None,
    };
    let before = Before::load(db, id)?;
    let mut layers = entry.stored_layers(&service);
    statements::join(db, &entry.tagger, &mut service, &mut layers)?;
    service.layer_count = layers
        .iter()
        .filter(|layer| layer.listed && (layer.layer.name.is_some() || layer.layer.source.is_some()))
        .count();
    db.save_service(&service)?;
    let is_restated = known.as_ref().map_or(&[][..], |known| &known.statements) != service.statements;
    if is_restated {
        db.save_service_statements(id, &service.statements)?;
    }
    let (any_differ, events) = update_layers(db, id, &mut layers, now)?;
    let events = if known.is_some() { events } else { Vec::new() };
    db.add_events(id, &events)?;
    if any_differ || is_restated || unchanged.is_none_or(|known| known.health.state != service.health.state) {
        before.map_or(Ok(()), |before| before.note_changes(db))?;
        db.announce_service(id)?;
    }
    Ok(Registered {
        id,
        is_new: known.is_none(),
        has_changed: known.is_some() && unchanged.is_none(),
        layer_count: service.layer_count,
        events,
    })
}

fn says_the_same(known: &StoredService, entry: &Entry) -> bool {
    // Leads are not stored.
    known.endpoint == entry.endpoint && *known.described() == Service { leads: Vec::new(), ..entry.about.clone() }
}

fn update_layers(db: &Db, service: i64, layers: &mut [StoredLayer], now: i64) -> store::Result<(bool, Vec<Event>)> {
    let mut before: HashMap<i64, StoredLayer> =
        db.layers(service)?.into_iter().map(|layer| (layer.id, layer)).collect();
    let mut differing: Vec<&StoredLayer> = Vec::new();
    let mut events = Vec::new();
    let mut note = |layer: &StoredLayer, what: &str| {
        events.extend(layer.layer.name.clone().filter(|_| layer.listed).map(|name| Event {
            at: now,
            layer: Some(name),
            what: what.into(),
            was: None,
            reason: None,
        }));
    };
    for layer in layers {
        (layer.first_seen, layer.changed_at) = (now, now);
        let filed = |it: &StoredLayer| (it.position, it.layer.parent, it.twin, it.fold);
        match before.remove(&layer.id) {
            None => note(layer, "appeared"),
            // A neighbour that comes or goes moves the parent's position, which is no change to this layer.
            Some(old) if (Layer { parent: layer.layer.parent, ..old.described().into_owned() }) != layer.layer => {
                note(layer, "changed")
            }
            Some(old)
                if filed(&old) == filed(layer) && old.tags == layer.tags && old.statements == layer.statements =>
            {
                continue;
            }
            Some(old) => layer.changed_at = old.changed_at,
        }
        differing.push(layer);
    }
    // In the order of the table, a large description is stored much faster.
    differing.sort_unstable_by_key(|layer| layer.id);
    db.save_layers(&differing)?;
    for gone in before.values() {
        db.mark_layer_gone(gone.id, now)?;
        note(gone, "went");
    }
    Ok((!differing.is_empty() || !before.is_empty(), events))
}
