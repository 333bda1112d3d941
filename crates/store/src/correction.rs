//! An editor's title or box, which stands in place of the described one until it is taken back.

use ogc::BBox;
use serde::{Deserialize, Serialize};

use crate::sql::{json, values};
use crate::{Db, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub title: Option<String>,
    pub bbox: Option<BBox>,
}

/// A correction that has been applied to a description.
#[derive(Clone, Debug)]
pub struct Corrected {
    pub correction: Correction,
    /// What the service itself says.
    pub described: Correction,
}

impl Correction {
    pub(crate) fn apply(self, title: &mut Option<String>, bbox: &mut Option<BBox>) -> Box<Corrected> {
        let described = Self { title: title.clone(), bbox: *bbox };
        *title = self.title.clone().or(title.take());
        *bbox = self.bbox.or(*bbox);
        Box::new(Corrected { correction: self, described })
    }
}

impl Db {
    /// `None` takes the correction back.
    pub fn correct_service(&self, id: i64, correction: Option<&Correction>, now: i64) -> Result<()> {
        self.execute(
            "UPDATE services SET correction = $2, changed_at = $3 WHERE id = $1",
            &values![id, json(&correction), now],
        )?;
        self.announce_service(id)
    }

    pub fn correct_layer(&self, id: i64, correction: Option<&Correction>, now: i64) -> Result<()> {
        let sql = "UPDATE layers SET correction = $2, changed_at = $3 WHERE id = $1 RETURNING service";
        self.announce_service(self.number(sql, &values![id, json(&correction), now])?)
    }
}
