//! A page, script or config read into text, links and service candidates.
