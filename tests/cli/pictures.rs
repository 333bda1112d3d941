//! Asking for pictures: the verdicts on awkward servers, and the previews and recipes that follow from them.

mod maps;
mod recipes;
mod rig;
mod tiles;
