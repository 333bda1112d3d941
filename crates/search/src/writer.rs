//! Files layers in the index, a service at a time.

use std::path::Path;

use store::{Cursor, StoredLayer, StoredService};
use tantivy::indexer::LogMergePolicy;
use tantivy::schema::Value;
use tantivy::{IndexWriter, Term};

use crate::document::ServiceDocuments;
use crate::schema::{Fields, Stamp, WEIGHTED_TOKENIZER, WeightedTokenizer, schema};

/// Commits come long before this is used up. So segments end only between services, which grouping relies on.
const MEMORY_BYTES: usize = 2000 << 20;
/// The text after which a commit is due. It bounds memory, and an interrupted rebuild goes on from there.
const TEXT_BYTES_PER_COMMIT: usize = 200 << 20;
/// Smaller segments are merged as if they were of one size, so that a slow crawl leaves few of them.
const MIN_MERGED_LAYERS: u32 = 2_000;
/// Larger segments are left as they are: merging them would keep new finds out of sight for many seconds.
const MAX_MERGED_LAYERS: usize = 20_000;
/// The share of deleted layers at which a segment is written anew.
const MAX_DELETED: f32 = 0.3;

pub struct Writer {
    writer: IndexWriter,
    fields: Fields,
    uncommitted_bytes: usize,
}

impl Writer {
    pub fn open(folder: &Path) -> tantivy::Result<Self> {
        Self::new(&tantivy::Index::open_in_dir(folder)?)
    }

    /// Throws away what the folder holds. Searches that have it open go on undisturbed.
    pub fn create(folder: &Path) -> tantivy::Result<Self> {
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        std::fs::create_dir_all(folder)?;
        Self::new(&tantivy::Index::create_in_dir(folder, schema().0)?)
    }

    fn new(index: &tantivy::Index) -> tantivy::Result<Self> {
        index.tokenizers().register(WEIGHTED_TOKENIZER, WeightedTokenizer);
        let writer = index.writer_with_num_threads(1, MEMORY_BYTES)?;
        let mut policy = LogMergePolicy::default();
        policy.set_min_layer_size(MIN_MERGED_LAYERS);
        policy.set_max_docs_before_merge(MAX_MERGED_LAYERS);
        policy.set_del_docs_ratio_before_merge(MAX_DELETED);
        writer.set_merge_policy(Box::new(policy));
        Ok(Self { writer, fields: schema().1, uncommitted_bytes: 0 })
    }

    /// Without a `service`, its layers are only taken out.
    pub fn replace(&mut self, id: i64, service: Option<&StoredService>, layers: &[StoredLayer]) -> tantivy::Result<()> {
        self.writer.delete_term(Term::from_field_u64(self.fields.service, id as u64));
        let Some(service) = service else { return Ok(()) };
        let mut documents = ServiceDocuments::new(service, layers);
        for layer in layers.iter().filter(|layer| layer.listed) {
            let document = documents.document(layer, &self.fields);
            self.uncommitted_bytes +=
                document.field_values().filter_map(|(_, value)| value.as_str()).map(str::len).sum::<usize>();
            self.writer.add_document(document)?;
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.uncommitted_bytes >= TEXT_BYTES_PER_COMMIT
    }

    pub fn commit(&mut self, cursor: Cursor) -> tantivy::Result<()> {
        self.uncommitted_bytes = 0;
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&Stamp::new(cursor))?);
        commit.commit().map(drop)
    }

    pub fn finish(self) -> tantivy::Result<()> {
        self.writer.wait_merging_threads()
    }
}
