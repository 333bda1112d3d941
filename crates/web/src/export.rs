//! All results of a search as a file, written as the client takes it.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use catalogue::{Exporter, Format, Sheet};
use parking_lot::Mutex;
use records::Since;
use search::{Hit, Query};
use tokio::sync::OwnedSemaphorePermit;

use crate::api::{changes, refuse_unknown};
use crate::shares::Work;
use crate::{Parameters, Portal, Problem};

/// Each has a file with its hits, and some buffers.
pub(crate) const MAX_OPEN: usize = 32;
/// Exports take turns by the chunk, and a stalled one holds a few.
const HITS_A_CHUNK: usize = 200;
/// They are held in memory while their file is taken.
const MAX_CHANGES: usize = 50_000;
/// For a client that takes its file ever so slowly.
const DEADLINE: Duration = Duration::from_secs(6 * 3600);

/// Takes the parameters of a search, `format`, `cite` and `since`.
pub async fn results(State(portal): State<Portal>, parameters: Parameters) -> Result<impl IntoResponse, Problem> {
    refuse_unknown(&parameters, &Query::names().chain(["format", "cite", "since"]).collect::<Vec<_>>())?;
    let format: Format = parameters.get("format").unwrap_or("csv").parse().map_err(Problem::bad_request)?;
    let query = Query { offset: 0, limit: usize::MAX, wants_counts: false, ..Query::from_pairs(parameters.pairs())? };
    let (since, is_cited) = (changes::since(&parameters)?, parameters.get("cite") == Some("true"));
    let sheet = match since {
        Some(since) => records::sheet_for_changes(&query, since, format, is_cited),
        None => records::sheet_for(&query, format, is_cited),
    };
    let name = format!("{}s", sheet.rows.noun.replace(' ', "-"));
    let open = portal.open_exports.clone().try_acquire_owned().map_err(|_| portal.shares.of(Work::Export).refuse())?;
    let start = move |portal: &Portal| {
        let sheet = Sheet { marks_meaning: since.is_none() && portal.index.uses_meaning(&query), ..sheet };
        Export::start(rows(portal, query, since)?, sheet, open)
    };
    let export = portal.searching(true, start).await?;

    // No thread waits on a slow client: each chunk is written when the last has been taken.
    let chunks = futures::stream::try_unfold(Some(export), move |export| {
        let portal = portal.clone();
        async move {
            let Some(export) = export else { return Ok(None) };
            export.take_turn(portal).await.map(Some).map_err(|problem| io::Error::other(problem.detail))
        }
    });
    let disposition = format!("attachment; filename=\"{name}.{}\"", format.extension());
    let headers = [(header::CONTENT_TYPE, format.media_type().into()), (header::CONTENT_DISPOSITION, disposition)];
    Ok((headers, Body::from_stream(chunks)))
}

/// Writes the next row, if there is one.
type Rows = Box<dyn FnMut(&mut Exporter<Buffer>) -> Option<Result<(), Problem>> + Send>;

fn rows(portal: &Portal, query: Query, since: Option<Since>) -> Result<Rows, Problem> {
    let Some(since) = since else {
        let (mut hits, store) = (portal.index.stream(&query)?.1, portal.store.clone());
        return Ok(Box::new(move |exporter| {
            let write = |hit: search::Result<Hit>| {
                records::write_hit(exporter, &store, &query, &hit?).map_err(Problem::internal)
            };
            hits.next().map(write)
        }));
    };
    let changes = changes::find(portal, &query, since)?;
    if changes.total > MAX_CHANGES {
        let advice = format!("a file holds at most {MAX_CHANGES} changes; choose a later day or a narrower search");
        return Err(Problem::bad_request(advice));
    }
    let mut layers = changes.layers();
    Ok(Box::new(move |exporter| layers.next().map(|changed| changed?.write(exporter).map_err(Problem::internal))))
}

struct Export {
    rows: Rows,
    exporter: Exporter<Buffer>,
    written: Buffer,
    began: Instant,
    _open: OwnedSemaphorePermit,
}

impl Export {
    fn start(rows: Rows, sheet: Sheet, open: OwnedSemaphorePermit) -> Result<Self, Problem> {
        let written = Buffer::default();
        let exporter = Exporter::start(written.clone(), sheet).map_err(Problem::internal)?;
        Ok(Self { rows, exporter, written, began: Instant::now(), _open: open })
    }

    async fn take_turn(self, portal: Portal) -> Result<(Vec<u8>, Option<Self>), Problem> {
        if self.began.elapsed() > DEADLINE {
            return Err(Problem::too_slow(DEADLINE));
        }
        let place = portal.shares.of(Work::Export).place_at_length().await?;
        place.run(move || self.next_chunk()).await
    }

    /// The bytes, and the export if it goes on.
    fn next_chunk(mut self) -> Result<(Vec<u8>, Option<Self>), Problem> {
        let written = self.written.clone();
        for _ in 0..HITS_A_CHUNK {
            if (self.rows)(&mut self.exporter).transpose()?.is_none() {
                self.exporter.finish().map_err(Problem::internal)?;
                return Ok((written.take(), None));
            }
        }
        Ok((written.take(), Some(self)))
    }
}

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Buffer {
    fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock())
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
