//! Each thing once: a description goes to the service of the same address or the same content.

use std::collections::HashMap;

use ogc::{Endpoint, Kind, Layer, Service, stable_id};
use store::{Db, Event, Health, StoredLayer, StoredService, Tags};

use crate::{Described, Tagger};

/// A description made ready to store, so that the transaction stays short.
pub struct Entry {
    pub endpoint: Endpoint,
    moved_from: Option<Endpoint>,
    asked: Option<Endpoint>,
    /// With its layers taken out.
    pub about: Service,
    health: Health,
    pub(crate) content: Option<i64>,
    layers: Vec<(Layer, Tags)>,
}

pub struct Registered {
    pub id: i64,
    pub is_new: bool,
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
        if layers.iter().all(|layer| layer.name.is_none()) {
            // The service stands in for its layers, so that it too can be tagged, found and drawn.
            let (description, keywords) = (about.description.clone(), about.keywords.clone());
            layers =
                vec![Layer { title: about.title.clone(), description, keywords, bbox: about.bbox, ..Layer::default() }];
        }
        let tags = tagger.tag(Some(&endpoint.url), &about, &layers.iter().collect::<Vec<_>>());
        Self {
            endpoint,
            moved_from,
            asked: None,
            about,
            health,
            content,
            layers: layers.into_iter().zip(tags).collect(),
        }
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
            _ => format!("{} {}", url.authority(), url.query().unwrap_or_default()),
        };
        let store = |(position, (layer, tags)): (usize, &(Layer, Tags))| {
            let key = layer
                .name
                .clone()
                .unwrap_or_else(|| format!("\n{}", if self.layers.len() > 1 { layer.label() } else { "" }));
            let occurrence = *occurrences.entry(key.clone()).and_modify(|count| *count += 1).or_default();
            let id = stable_id(&format!("{} {occurrence} {key}", service.id));
            let place = layer.bbox.map(|bbox| format!("{:.2?}", <[f64; 4]>::from(bbox)));
            let name = layer.local_name();
            let like = |rest: Option<&String>| {
                name.zip(rest).map_or(id, |(name, rest)| stable_id(&format!("{name} {} {rest}", layer.label())))
            };
            StoredLayer {
                id,
                service: service.id,
                position,
                listed: occurrence == 0 && (layer.name.is_some() || self.layers.len() == 1),
                fold: like(place.as_ref()),
                twin: name
                    .filter(|name| name.len() > 3 || service.endpoint.kind == Kind::ArcGis)
                    .map_or(id, |name| stable_id(&format!("{server} {name}"))),
                layer: layer.clone(),
                tags: tags.clone(),
                trial: None,
                gone_at: None,
            }
        };
        self.layers.iter().enumerate().map(store).collect()
    }
}

/// The order does not depend on which address was found first.
fn preference(endpoint: &Endpoint) -> (bool, usize, &str) {
    (endpoint.url.scheme() != "https", endpoint.url.as_str().len(), endpoint.url.as_str())
}

fn existing(db: &Db, entry: &Entry) -> store::Result<Option<StoredService>> {
    for address in [&entry.endpoint].into_iter().chain(&entry.moved_from) {
        let known = db.service_at(address)?.map_or(Ok(None), |id| db.service(id))?;
        // An alias whose content has changed is a service of its own again.
        if let Some(known) = known.filter(|known| known.endpoint.identity() == address.identity()) {
            return Ok(Some(known));
        }
    }
    let twin = entry.content.map_or(Ok(None), |content| db.service_with_content(content))?;
    twin.map_or(Ok(None), |id| db.service(id))
}

pub fn register(db: &Db, entry: &Entry) -> store::Result<Registered> {
    let (known, now) = (existing(db, entry)?, store::now());
    let mut id = known.as_ref().map_or_else(|| stable_id(&entry.endpoint.identity()), |known| known.id);
    while known.is_none() && db.service(id)?.is_some() {
        id = stable_id(&id.to_string());
    }
    for address in entry.moved_from.iter().chain(&entry.asked).chain([&entry.endpoint]) {
        db.attach_endpoint(address, id)?;
    }
    let keeps_its_address = |known: &&StoredService| {
        let has_left = entry.moved_from.as_ref() == Some(&known.endpoint);
        !has_left && known.health.state.is_reachable() && preference(&known.endpoint) < preference(&entry.endpoint)
    };
    if let Some(known) = known.as_ref().filter(keeps_its_address) {
        return Ok(Registered { id, is_new: false, layer_count: known.layer_count, events: Vec::new() });
    }

    let mut service = StoredService {
        id,
        endpoint: entry.endpoint.clone(),
        content: entry.content,
        about: entry.about.clone(),
        health: entry.health.clone(),
        first_seen: known.as_ref().map_or(now, |known| known.first_seen),
        layer_count: 0,
    };
    let layers = entry.stored_layers(&service);
    service.layer_count = layers.iter().filter(|layer| layer.listed && layer.layer.name.is_some()).count();
    db.save_service(&service)?;
    let (any_differ, events) = update_layers(db, id, &layers, now)?;
    let events = if known.is_some() { events } else { Vec::new() };
    db.add_events(id, &events)?;
    if any_differ || !known.as_ref().is_some_and(|known| shows_the_same(known, &service)) {
        db.announce_service(id)?;
    }
    Ok(Registered { id, is_new: known.is_none(), layer_count: service.layer_count, events })
}

fn shows_the_same(before: &StoredService, after: &StoredService) -> bool {
    // Leads are not stored.
    let stored = |service: &StoredService| Service { leads: Vec::new(), ..service.about.clone() };
    before.endpoint == after.endpoint && before.health.state == after.health.state && stored(before) == stored(after)
}

fn update_layers(db: &Db, service: i64, layers: &[StoredLayer], now: i64) -> store::Result<(bool, Vec<Event>)> {
    let mut before: HashMap<i64, StoredLayer> =
        db.layers(service)?.into_iter().map(|layer| (layer.id, layer)).collect();
    let (mut differing, mut events) = (Vec::new(), Vec::new());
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
        match before.remove(&layer.id) {
            None => note(layer, "appeared"),
            // A neighbour that comes or goes moves the parent's position, which is no change to this layer.
            Some(old) if (Layer { parent: layer.layer.parent, ..old.layer.clone() }) != layer.layer => {
                note(layer, "changed")
            }
            Some(old)
                if (old.position, old.layer.parent, old.twin, &old.tags)
                    == (layer.position, layer.layer.parent, layer.twin, &layer.tags) =>
            {
                continue;
            }
            Some(_) => {}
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
