use std::borrow::Cow;

use ogc::{Layer, Place, Way};
use serde::{Deserialize, Serialize};
use topics::land_cover::Tag;

use crate::sql::{Row, json, values};
use crate::{Corrected, Correction, Db, Result, State, Statement, statements};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tags {
    #[serde(flatten)]
    pub cover: Tag,
    /// The published profiles that the layer's text passes.
    pub themes: Vec<String>,
    /// Whether it is a sample that the server software ships with.
    pub sample: bool,
}

/// The last attempt to draw a layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub state: State,
    pub reason: Option<String>,
    pub at: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
}

/// How and where a layer drew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub way: Way,
    pub place: Place,
    /// Of the pixels, once they have been compared with another place's: the same picture needs no new comparison.
    pub digest: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct StoredLayer {
    pub id: i64,
    pub service: i64,
    pub position: usize,
    /// Whether search shows it: not a mere group, nor a repeated name.
    pub listed: bool,
    /// Equal for layers of the same name, title and box.
    pub fold: i64,
    /// Equal for layers of the same name on one server, whatever their protocol.
    pub twin: i64,
    /// With an editor's correction.
    pub layer: Layer,
    pub corrected: Option<Box<Corrected>>,
    /// 0 for a layer from before format 2, which counts as seen with its service.
    pub first_seen: i64,
    /// 0 if it has not changed since its service was first seen.
    pub changed_at: i64,
    /// An editor's tags where there are any, else the computed ones.
    pub tags: Tags,
    /// What records and web maps say of it, the most telling first.
    pub statements: Vec<Statement>,
    pub trial: Option<Trial>,
    pub gone_at: Option<i64>,
}

pub(crate) const SELECT: &str = "SELECT id, service, position, listed, fold, twin, record, COALESCE(edited_tags, tags) AS tags, trial, gone_at, correction, first_seen, changed_at, statements FROM layers";

impl StoredLayer {
    /// As the service itself has it, without an editor's correction.
    pub fn described(&self) -> Cow<'_, Layer> {
        let Some(corrected) = &self.corrected else { return Cow::Borrowed(&self.layer) };
        Cow::Owned(Layer {
            title: corrected.described.title.clone(),
            bbox: corrected.described.bbox,
            ..self.layer.clone()
        })
    }
}

pub(crate) fn read(row: &mut Row) -> Result<StoredLayer> {
    let mut layer: Layer = row.record()?;
    Ok(StoredLayer {
        id: row.get("id")?,
        service: row.get("service")?,
        position: row.get("position")?,
        listed: row.get("listed")?,
        fold: row.get("fold")?,
        twin: row.get("twin")?,
        corrected: row.json::<Option<Correction>>("correction")?.map(|it| it.apply(&mut layer.title, &mut layer.bbox)),
        layer,
        first_seen: row.get("first_seen")?,
        changed_at: row.get("changed_at")?,
        tags: row.json("tags")?,
        statements: statements::joined(row)?,
        trial: row.json("trial")?,
        gone_at: row.get("gone_at")?,
    })
}

impl Db {
    pub fn layer(&self, id: i64) -> Result<Option<StoredLayer>> {
        self.first(&format!("{SELECT} WHERE id = $1"), &values![id], read)
    }

    /// The layers that the service describes today, in document order.
    pub fn layers(&self, service: i64) -> Result<Vec<StoredLayer>> {
        self.list(
            &format!("{SELECT} WHERE service = $1 AND gone_at IS NULL ORDER BY position"),
            &values![service],
            read,
        )
    }

    /// Of all services. It reads every layer.
    pub fn layers_named(&self, name: &str, limit: usize) -> Result<Vec<StoredLayer>> {
        // A layer's JSON starts with its name.
        let start = format!("{{\"name\":{},", serde_json::Value::from(name));
        let sql = format!(
            "{SELECT} WHERE SUBSTR(record, 1, LENGTH($1)) = $1 AND listed = 1 AND gone_at IS NULL ORDER BY id LIMIT $2"
        );
        self.list(&sql, &values![start, limit], read)
    }

    /// Those of a service's layers that may have a legend of their own.
    pub fn layers_with_legends(&self, service: i64) -> Result<Vec<StoredLayer>> {
        let sql = format!(r#"{SELECT} WHERE service = $1 AND gone_at IS NULL AND record LIKE '%"legend":%'"#);
        self.list(&sql, &values![service], read)
    }

    /// The same data in other public services.
    pub fn layers_like(&self, layer: &StoredLayer) -> Result<Vec<StoredLayer>> {
        let sql = format!(
            "{SELECT} WHERE (fold = $1 OR twin = $2) AND service <> $3 AND listed = 1 AND gone_at IS NULL
             AND EXISTS (SELECT 1 FROM services WHERE services.id = service AND is_removed = 0 AND is_private = 0) LIMIT 30"
        );
        self.list(&sql, &values![layer.fold, layer.twin, layer.service], read)
    }

    /// Adds or updates layers of one service. Trials, an editor's tags and `first_seen` stay as they are, and new mirrors get the tags.
    pub fn save_layers(&self, layers: &[&StoredLayer]) -> Result<()> {
        let sql = "INSERT INTO layers (id, service, position, listed, fold, twin, record, tags, first_seen, changed_at, statements) VALUES {rows}
                   ON CONFLICT (id) DO UPDATE SET position = excluded.position, listed = excluded.listed, fold = excluded.fold,
                   twin = excluded.twin, record = excluded.record, tags = excluded.tags, changed_at = excluded.changed_at,
                   statements = excluded.statements, gone_at = NULL";
        let rows = layers.iter().map(|l| {
            values![
                l.id,
                l.service,
                l.position,
                l.listed,
                l.fold,
                l.twin,
                json(&l.described()),
                json(&l.tags),
                l.first_seen,
                l.changed_at,
                statements::stored(&l.statements)
            ]
        });
        self.in_bulk(sql, rows)?;
        layers.first().map_or(Ok(()), |layer| self.inherit_edited_tags(layer.service).map(drop))
    }

    pub fn mark_layer_gone(&self, id: i64, when: i64) -> Result<()> {
        self.execute("UPDATE layers SET gone_at = $2 WHERE id = $1", &values![id, when])
    }

    pub fn trials(&self, service: i64) -> Result<Vec<Trial>> {
        let sql = "SELECT trial FROM layers WHERE service = $1 AND trial IS NOT NULL";
        self.list(sql, &values![service], |row| row.json("trial"))
    }

    pub fn save_trial(&self, layer: i64, trial: &Trial) -> Result<()> {
        self.execute("UPDATE layers SET trial = $2 WHERE id = $1", &values![layer, json(trial)])
    }
}
