//! Where seeds come from when nobody types them.

mod common_crawl;
mod engines;
mod error;
mod layer_index;
mod reading;
mod registry;
mod settings;

pub use error::SourceError;
use fetch::Fetcher;
use reading::Reading;
pub use settings::{Source, SourceSettings};
use store::Store;
use topics::Profile;

use crate::Scope;

impl Source {
    /// Plants the source's seeds and gives their number. What came before a failure is planted too.
    pub async fn renew(
        self,
        store: &Store,
        fetcher: &Fetcher,
        settings: &SourceSettings,
        scope: &Scope,
        topic: Option<&Profile>,
    ) -> Result<usize, SourceError> {
        let mut reading = Reading { fetcher, store, settings, seeds: Vec::new() };
        let outcome = match self {
            Self::Registry => reading.registry().await,
            Self::LayerIndex => reading.layer_index().await,
            Self::Searxng | Self::Brave => reading.search(self, topic).await,
            Self::CommonCrawl => reading.common_crawl().await,
        };
        reading.seeds.retain(|seed| scope.allows(&seed.url));
        tokio::task::block_in_place(|| crate::plant(store, &reading.seeds, self.as_str()))?;
        outcome.map(|()| reading.seeds.len())
    }
}
