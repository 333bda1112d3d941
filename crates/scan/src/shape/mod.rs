//! What the text of an address says by itself.

mod address;
mod leads;

pub use address::{Address, Base, Shape, fill_placeholder, layer_names};
pub use leads::{
    HOLE, addresses_in, has_service_word, is_absolute, is_fragment, is_lead, is_program, is_promising, loaded_extension,
};
