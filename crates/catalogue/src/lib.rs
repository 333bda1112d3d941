//! Map services: validation, aliases, tags, monitoring, export.
//!
//! [`describe`] asks a candidate for its description, [`Entry::new`] tags it, and [`register`] stores it.
//! [`check`] does the same again for what is due, and tries whether layers draw.

mod clients;
mod connections;
mod describe;
mod export;
mod feature_info;
mod lookup;
mod monitor;
mod outage;
mod overview;
mod picture;
mod preview;
mod register;
mod tag_counts;
mod tag_editing;
mod tagging;
mod time_steps;
mod trial;
mod views;

pub use clients::{ClientRecipes, client_recipes};
pub use describe::{Described, Failure, describe, describe_address};
pub use export::{Exported, Exporter, Format, spreadsheet_text};
pub use lookup::{find_layer, find_service, services};
pub use monitor::{Change, CheckPlan, CheckSummary, check};
pub use outage::OwnOutage;
pub use overview::{Coverage, IpDatabase, Overview, overview};
pub use preview::{LegendEntry, Offer, PreviewError, Previewer, offer};
pub use register::{Entry, Registered, register};
pub use tag_counts::{TagCount, tag_counts};
pub use tag_editing::{TagEdit, edit_tags, edited_layers};
pub use tagging::{Tagger, retag};
pub use views::{CheckView, EventView, LayerDetail, LayerSummary, ServiceDetail, ServiceSummary, date_time};
