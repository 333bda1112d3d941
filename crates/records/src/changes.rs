//! The layers that have appeared, gone or changed since a time, among those that a query matches or matched.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use catalogue::{ChangeView, Exporter, Format, LayerSummary, Rows, Sheet};
use ogc::Endpoint;
use search::{Index, Query, QueryError, Result};
use serde::Serialize;
use store::{Audience, ChangeKind, Db, Difference, LayerChange, Store, StoredLayer, StoredService};

/// Those of a change stand before those of its layer.
const CHANGE_COLUMNS: &str = "change changed_at old new";

/// From when on changes count.
#[derive(Clone, Copy)]
pub struct Since(pub i64);

impl std::str::FromStr for Since {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        store::typed_time(text.trim()).map(|span| Self(span.start))
    }
}

impl std::fmt::Display for Since {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&store::date_time(self.0))
    }
}

#[derive(Serialize)]
pub struct ChangedLayer {
    #[serde(flatten)]
    pub change: ChangeView,
    #[serde(flatten)]
    pub layer: LayerSummary,
}

pub struct Changes {
    /// On all pages.
    pub total: usize,
    /// The time before which the store noted only new services and layers that went, if the period begins earlier.
    pub incomplete_before: Option<String>,
    page: Vec<LayerChange>,
    store: Store,
}

/// One change for each layer, from its state at that time to today's; the latest first.
pub fn changes_since(store: &Store, index: &Index, query: &Query, Since(since): Since) -> Result<Changes> {
    if query.to_pairs().iter().any(|(name, _)| *name == "group") {
        return Err(QueryError::new("group", "changes are listed layer by layer; leave it out").into());
    }
    if query.similar_to.is_some() {
        return Err(QueryError::new("similar_to", "changes are listed for words and filters; leave it out").into());
    }
    let audience = if query.with_private { Audience::Operator } else { Audience::Public };
    let mut changes = store.snapshot(|db| net_changes(db, since, audience))?;
    changes.sort_unstable_by_key(|change| (change.service, change.layer));
    let mut matching = index.matching(query)?;
    let is_past = |change: &&LayerChange| change.kind != ChangeKind::Appeared && !matching.contains(&change.layer);
    let past: Vec<&LayerChange> = changes.iter().filter(is_past).collect();
    if !past.is_empty() {
        let services = past.chunk_by(|a, b| a.service == b.service);
        let as_they_were = services.filter_map(|changes| store.read(|db| as_they_were(db, changes)).transpose());
        let folder = store.folder();
        let no_room = |error: io::Error| store::Error::Folder { path: folder.into(), reason: error.to_string() };
        let scratch = tables::Scratch::within(folder).map_err(no_room)?;
        matching.extend(index.matching_among(query, &scratch.path().join("index"), as_they_were)?);
    }
    changes.retain(|change| matching.contains(&change.layer));
    changes.sort_by_key(|change| Reverse(change.at));
    let complete_from = store.read(Db::layer_changes_complete_from)?;
    Ok(Changes {
        total: changes.len(),
        incomplete_before: (since < complete_from).then(|| store::date_time(complete_from)),
        page: changes.into_iter().skip(query.offset).take(query.limit).collect(),
        store: store.clone(),
    })
}

fn net_changes(db: &Db, since: i64, audience: Audience) -> store::Result<Vec<LayerChange>> {
    let mut changes = HashMap::new();
    for (_, layer) in db.layers_changed_since(since)? {
        changes.extend(net_change(db.changes_of_layer(layer, since)?).map(|change| (layer, change)));
    }
    // What becomes of a whole service is not noted for each of its layers.
    let mut wholes: HashMap<i64, (Option<ChangeKind>, i64)> = HashMap::new();
    for (service, at, is_retired) in db.retirements_since(since)? {
        let kind = if is_retired { ChangeKind::Went } else { ChangeKind::Appeared };
        let undoes = wholes.get(&service).is_some_and(|(earlier, _)| earlier.is_some_and(|earlier| earlier != kind));
        wholes.insert(service, ((!undoes).then_some(kind), at));
    }
    wholes.retain(|_, (kind, _)| kind.is_some());
    for id in db.services_first_seen_since(since, audience)? {
        let Some(service) = db.service(id)? else { continue };
        let is_there = service.health.state != store::State::Retired;
        wholes.insert(id, (is_there.then_some(ChangeKind::Appeared), service.first_seen));
    }
    changes.retain(|_, change| wholes.get(&change.service).is_none_or(|(kind, _)| *kind == Some(change.kind)));
    for (service, (kind, at)) in wholes {
        let Some(kind) = kind else { continue };
        for layer in db.listed_layer_ids(service)? {
            changes.entry(layer).or_insert(LayerChange { service, layer, at, kind, difference: Difference::default() });
        }
    }
    Ok(changes.into_values().collect())
}

/// `None` where the layer is as it was, or has come and gone.
fn net_change(steps: Vec<LayerChange>) -> Option<LayerChange> {
    let was_there = steps.first()?.kind != ChangeKind::Appeared;
    let net = steps.into_iter().reduce(|earlier, later| {
        let at = if was_there || later.kind == ChangeKind::Appeared { later.at } else { earlier.at };
        LayerChange { at, difference: earlier.difference.followed_by(later.difference), ..later }
    })?;
    match (was_there, net.kind != ChangeKind::Went) {
        (true, true) => (!net.difference.is_empty()).then_some(LayerChange { kind: ChangeKind::Changed, ..net }),
        (true, false) => Some(net),
        (false, true) => Some(LayerChange { kind: ChangeKind::Appeared, difference: Difference::default(), ..net }),
        (false, false) => None,
    }
}

/// The changes are those of one service.
fn as_they_were(db: &Db, changes: &[&LayerChange]) -> store::Result<Option<(StoredService, Vec<StoredLayer>)>> {
    let mut layers = Vec::new();
    for change in changes {
        layers.extend(db.layer(change.layer)?.map(|layer| catalogue::as_it_was(layer, &change.difference)));
    }
    // The places of their groups are no longer known.
    layers.iter_mut().for_each(|stored| stored.layer.parent = None);
    Ok(changes.first().map_or(Ok(None), |first| db.service(first.service))?.map(|service| (service, layers)))
}

impl Changes {
    /// Each is read from the store as it is taken.
    pub fn layers(self) -> impl Iterator<Item = store::Result<ChangedLayer>> {
        let Self { page, store, .. } = self;
        let mut service: Option<StoredService> = None;
        page.into_iter().filter_map(move |change| {
            let read = store.read(|db| {
                if service.as_ref().is_none_or(|known| known.id != change.service) {
                    service = db.service(change.service)?;
                }
                Ok(service.as_ref().zip(db.layer(change.layer)?).map(|(of, layer)| LayerSummary::new(of, &layer)))
            });
            Some(read.transpose()?.map(|layer| ChangedLayer { change: change.into(), layer }))
        })
    }
}

impl ChangedLayer {
    pub fn write(&self, exporter: &mut Exporter<impl Write>) -> io::Result<()> {
        let LayerSummary { kind, url, bbox, service_title, .. } = &self.layer;
        exporter.row(self, *bbox, &Endpoint { kind: *kind, url: url.clone() }, service_title.as_deref())
    }
}

pub fn sheet_for_changes(query: &Query, since: Since, format: Format, is_cited: bool) -> Sheet {
    static COLUMNS: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| format!("{CHANGE_COLUMNS} {}", Rows::LAYERS.columns));
    let mut sheet = crate::sheet_for(query, format, is_cited);
    sheet.rows = Rows { noun: "change", columns: &COLUMNS };
    if let Some(citation) = &mut sheet.citation {
        citation.query = format!("since={since}&{}", citation.query).trim_end_matches('&').into();
    }
    sheet
}
