//! The layout and the parts that all pages share. `assets/parts.css` names the classes that go with them.

mod error_page;
mod icons;
mod layout;
mod parts;
mod text;

pub use error_page::error_page;
pub use icons::{Icon, icon};
pub use layout::Page;
pub use parts::{Tone, badge, bars, copyable, empty, external_link, fact, hidden_fields, notice, pager, table, tile};
pub use text::{capitalised, count, counted, sentence, shortened, time};
