//! The results of a search as the rows of an export, for the commands and the portal alike.

use std::io::{self, Write};

use catalogue::{Citation, Exporter, Format, LayerSummary, Rows, ServiceSummary, Sheet};
use search::{Facet, Group, Hit, Query};
use store::Store;

use crate::product_row::{PRODUCT_ROWS, ProductRow};

/// With `is_cited`, the file carries its date, the version and the query.
pub fn sheet_for(query: &Query, format: Format, is_cited: bool) -> Sheet {
    let kinds = query.filters.iter().filter(|(facet, _)| *facet == Facet::Kind);
    // No limit is the usual one here.
    let limit = if query.limit == usize::MAX { search::DEFAULT_LIMIT } else { query.limit };
    Sheet {
        format,
        marks_meaning: false,
        rows: match query.group {
            Group::Layer => Rows::LAYERS,
            Group::Service => Rows::SERVICES,
            Group::Product => PRODUCT_ROWS,
        },
        kinds: kinds.filter_map(|(_, kind)| kind.parse().ok()).collect(),
        citation: is_cited.then(|| Citation::now(Query { limit, ..query.clone() }.to_query_string())),
    }
}

pub fn write_hit(exporter: &mut Exporter<impl Write>, store: &Store, query: &Query, hit: &Hit) -> io::Result<()> {
    exporter.mark(hit.by_meaning);
    if query.group == Group::Product {
        let row = ProductRow::new(hit);
        return exporter.row(&row.for_sheet(), row.bbox, &hit.service.endpoint, hit.service.about.title.as_deref());
    }
    if query.group == Group::Service {
        return exporter.service(&store.read(|db| ServiceSummary::load(db, &hit.service)).map_err(io::Error::other)?);
    }
    exporter.layer(&LayerSummary::new(&hit.service, &hit.layer))
}
