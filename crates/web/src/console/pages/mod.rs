//! The console's pages, a file for each. `frame`, `forms`, `parts`, `evidence` and `plot` are what they share.

pub mod account;
pub mod accuracy;
pub mod adding;
pub mod arrivals;
pub mod audit;
pub mod categories;
pub mod category;
pub mod crawl;
pub mod drafts;
mod evidence;
pub mod example;
pub mod examples;
pub mod filters;
mod forms;
mod frame;
pub mod home;
pub mod layers;
pub mod lists;
pub mod monitoring;
pub mod page;
mod parts;
mod plot;
pub mod policies;
pub mod preview;
pub mod review;
pub mod settings;
pub mod site;
pub mod site_lists;
pub mod terms;
pub mod training;
pub mod unblocking;
mod undo;
pub mod usage;
pub mod users;
pub mod why;

type Shown = Result<crate::ui::Page, crate::Problem>;
