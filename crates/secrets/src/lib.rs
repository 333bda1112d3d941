//! Keeping keys, tokens and passwords out of all that is shown, logged or exported.
//!
//! The address that is fetched stays as it was found, in the frontier. Every other copy of it is a [`Shown`].

mod code;
mod names;
mod shown;

pub use code::{key_in_path, mask_code};
pub use names::is_secret_parameter;
pub use shown::{Shown, mask_addresses};
