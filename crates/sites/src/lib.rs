//! Site categories: decisions, review, filter exchange, lists.
