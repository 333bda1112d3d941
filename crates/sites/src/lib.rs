//! Site categories: decisions, review, filter exchange, lists.
//!
//! [`Sites`] is the one way in for commands, pages and routes; its methods stand in a file for each subject. They
//! block. Each one that changes something takes the acting user's name, and writes its [`audit`] entry in the same
//! transaction. What they take can be deserialised and what they give serialised, with categories by name.
//!
//! The crawler carries out what [`survey`] plans. [`filter`] is the far end of the exchange, and needs no store.

pub mod audit;
mod branch_counts;
mod categories;
mod claims;
mod classify;
mod counterexamples;
mod day_one;
mod draft_views;
mod drafts;
mod editing;
mod edition;
mod error;
mod example_analysis;
mod example_search;
mod examples;
mod exchange;
mod explain;
mod export;
pub mod filter;
mod handle;
mod host;
mod installations;
mod judge;
mod lists;
mod lookup;
mod paging;
pub mod policy;
mod preview;
mod profile_edit;
mod profile_views;
mod profiles;
mod progress;
mod read_page;
mod renaming;
mod review;
mod search;
pub mod secrets;
pub mod seen;
mod settings;
mod sources;
pub mod survey;
mod text;
mod training;
mod tree;
mod undo;
mod uploads;
mod usage;
mod views;

pub use audit::SYSTEM_USER;
pub use categories::CategoryView;
pub use counterexamples::Counterexample;
pub use day_one::{FirstProfile, Sample};
pub use draft_views::{Draft, DraftEffect, DraftsPreview};
pub use editing::SiteChange;
pub use error::{Error, Result};
pub use example_analysis::{ExampleAnalysis, Misclassified};
pub use example_search::{ExampleOrigin, ExampleQuery};
pub use examples::{AddedExamples, ExampleView};
pub use exchange::{Batch, BatchCategory, Installation, Receipt, Report};
pub use explain::{Analysis, CategoryEvidence, Mark, PageExplanation, SiteExplanation, TermWeight};
pub use export::{Folder, Format, List, Selection, Served};
pub use handle::Sites;
pub use host::{Host, readable_address, readable_host};
pub use installations::{FilterState, FilterView, IssuedKey, KeyView};
pub use lists::{
    Counts, Downloaded, Import, ImportOptions, Imported, ListView, Progress, Renewal, Source, Subscription,
    UT1_ADDRESS, mapping,
};
pub use paging::{Results, paging};
pub use preview::{OtherChange, Preview, PreviewedSite};
pub use profile_edit::{Edit, ProfileEdit, Threshold};
pub use profile_views::{ProfileHistory, ProfileSummary, ProfileView, TermQuery};
pub use profiles::Version;
pub use progress::{Trained, Training};
pub use renaming::Merged;
pub use review::{Accuracy, ArrivalQuery, ArrivalView, CategoryAccuracy, ReviewQuery, Share, Standing, Turn};
pub use search::{Query, StatusCounts};
pub use settings::SettingsChange;
pub use sources::SourceView;
pub use store::sites::{
    ArrivalState, Decider, Naming, Obstacle, QueueLengths, Sort, Status, SurveySettings as Settings,
};
pub use tables::term_list::Source as TermSource;
pub use training::{Learned, Lesson};
pub use tree::CategoryChange;
pub use undo::{StepView, Undone};
pub use usage::{Usage, UsageRow};
pub use views::{PageView, SiteView};
