//! Which files are wanted. The interpreter hands over the names that it meets, and gets back the files that are here.

mod places;
mod wishes;

pub use places::{import_address, is_config_route, places, places_of_name, viewer_files};
pub use wishes::Loader;
