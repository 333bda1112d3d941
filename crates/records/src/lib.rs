//! Search results as catalogue records, and the queries of CSW and OGC API Records.
//!
//! A [`Record`] is a layer as both standards show it. A CSW constraint is read by [`filter`] or [`cql`] into a
//! [`Condition`], which [`select`] turns into a search of the index. [`Items`] turns the parameters
//! of OGC API Records into a search. [`SearchResult`] is a result as the JSON API and the command give it.

mod changes;
mod condition;
pub mod cql;
mod feed;
pub mod filter;
mod items;
mod land_cover_overview;
mod product_row;
mod record;
mod search_result;
mod selection;
mod sheets;

pub use changes::{ChangedLayer, Changes, Since, changes_since, sheet_for_changes};
pub use condition::{COMPARISONS, Condition, PROPERTIES, Property};
pub use feed::{FEED_MEDIA_TYPE, Feed};
pub use items::{DEFAULT_ITEMS, Items};
pub use land_cover_overview::LandCoverOverview;
pub use product_row::{ProductRow, ResultRow};
pub use record::{Link, Record};
pub use search_result::SearchResult;
pub use selection::{Selection, Wanted, select};
pub use sheets::{sheet_for, write_hit};
