//! Map services: validation, aliases, tags, monitoring, export.
//!
//! [`describe`] asks a candidate for its description, [`Entry::new`] tags it, and [`register`] stores it.
//! A [`Checker`] does the same again when that is due, and tries whether layers draw.

mod alarm;
mod blocking;
mod changes;
mod check_summary;
mod clients;
mod compare;
mod connections;
mod cover_class;
mod data;
mod describe;
mod export;
mod failure;
mod feature_info;
mod folding;
mod footprint;
mod layer_tree;
mod legends;
mod lookup;
mod monitor;
mod overview;
mod picture;
mod preview;
mod register;
mod statements;
mod tag_counts;
mod tag_editing;
mod tagging;
mod times;
mod trial;
mod views;

pub use blocking::in_turn;
pub use changes::{Before, as_it_was};
pub use check_summary::{Change, CheckSummary};
pub use clients::{ClientRecipes, RecipeChoice, client_recipes};
pub use compare::{
    Compared, Comparison, ComparisonSheet, PairAgreement, Point, PointComparison, Reading, comparison_format,
    read_points,
};
pub use connections::connection_type;
pub use cover_class::{CoverClass, LegendClass, cover_class, legend_of};
pub use data::{FilePart, describe_file};
pub use describe::{Described, describe, describe_address};
pub use export::{Citation, Exported, Exporter, Format, Rows, Sheet, cell_text};
pub use failure::Failure;
pub use layer_tree::LayerTree;
pub use lookup::{find_layer, find_service, services};
pub use monitor::{Checked, Checker};
pub use overview::{Coverage, IpDatabase, Overview, Places, overview};
pub use preview::{LegendEntry, Medium, Offer, PreviewError, Previewer, offer};
pub use register::{Entry, Registered, register};
pub use statements::{is_code, rejoin};
pub use tag_counts::{TagCount, tag_counts};
pub use tag_editing::{TagEdit, edit_tags, edited_layers};
pub use tagging::{Tagger, retag};
pub use times::{NoSuchTime, Times, time_step};
pub use views::{
    ChangeView, CheckView, EventView, LayerDetail, LayerSummary, ServiceDetail, ServiceSummary, Terms, uptime_percent,
};
