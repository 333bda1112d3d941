//! The index, derived from the store: queries and ranking.
