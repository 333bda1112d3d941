//! What `search` and `export` give with `--since`.

use anyhow::Result;
use catalogue::{Format, cell_text};
use records::{ChangedLayer, Changes, Since};
use search::Query;
use store::Store;

use super::query::{current_index, failure};
use super::sheet::SheetArgs;
use crate::output::{self, count};

/// Of each old and new value in the table; --json gives them whole.
const VALUE_CHARACTERS: usize = 60;

pub fn write(sheet: &SheetArgs, store: &Store, query: &Query, since: Since, format: Format) -> Result<()> {
    let changes = find(store, query, since)?;
    sheet.write(records::sheet_for_changes(query, since, format, sheet.cite), |exporter| {
        changes.layers().try_for_each(|changed| Ok(changed?.write(exporter)?))
    })
}

pub fn print(store: &Store, query: &Query, since: Since, as_json: bool) -> Result<()> {
    let changes = find(store, query, since)?;
    let total = changes.total;
    let shown = total.saturating_sub(query.offset).min(query.limit);
    if as_json {
        for changed in changes.layers() {
            output::json(&changed?)?;
        }
    } else if shown > 0 {
        let rows = changes.layers().map(|changed| changed.map(row)).collect::<Result<Vec<_>, _>>()?;
        output::table(["change", "on", "title", "old and new", "address"], rows)?;
    }
    output::note(match total {
        0 => format!("Nothing has changed since {since}."),
        _ if shown == total => format!("{} since {since}.", count(total, "change")),
        _ => format!("{shown} of {}; --limit and --offset give others.", count(total, "change")),
    });
    Ok(())
}

fn find(store: &Store, query: &Query, since: Since) -> Result<Changes> {
    let index = current_index(store, search::ModelSource::Off)?;
    let changes = records::changes_since(store, &index, query, since).map_err(failure)?;
    if let Some(time) = &changes.incomplete_before {
        output::note(format_args!("Before {time}, an older deepsonde noted only new services and layers that went."));
    }
    Ok(changes)
}

fn row(ChangedLayer { change, layer }: ChangedLayer) -> [String; 5] {
    let shown = |value| format!("\"{:.VALUE_CHARACTERS$}\"", cell_text(value));
    let values = change.difference.old.iter().zip(change.difference.new.values());
    let values: Vec<String> =
        values.map(|((field, old), new)| format!("{field}: {} → {}", shown(old), shown(new))).collect();
    let day = format!("{:.10}", change.changed_at);
    [change.change.as_str().into(), day, layer.label().into(), values.join("\n"), ogc::written_address(&layer.url)]
}
