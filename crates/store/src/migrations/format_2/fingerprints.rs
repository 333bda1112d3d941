//! Format 1 took the years of a series for one service. Its fingerprints would match no description read now.

use ogc::{Endpoint, Layer, Service};

use crate::sql::values;
use crate::{Db, Error, Result};

const LAYERS: &str = "SELECT record FROM layers WHERE service = $1 AND gone_at IS NULL ORDER BY position";

pub fn renew(db: &Db) -> Result<()> {
    db.walk("services", "content IS NOT NULL", |rows| {
        for mut row in rows {
            let id: i64 = row.get("id")?;
            let url = row.get::<String>("url")?.parse().map_err(|_| Error::Damaged("a service's address".into()))?;
            let mut about: Service = row.record()?;
            let endpoint = Endpoint { kind: row.get::<String>("kind")?.parse().map_err(Error::Damaged)?, url };
            about.entitle(&endpoint);
            let layers = db.list(LAYERS, &values![id], |row| row.record::<Layer>())?;
            let content = ogc::fingerprint(&endpoint, &about, &layers);
            db.execute("UPDATE services SET content = $2 WHERE id = $1", &values![id, content])?;
        }
        Ok(())
    })
}
