//! All incoming requests: pages, JSON API, catalogue standards.
