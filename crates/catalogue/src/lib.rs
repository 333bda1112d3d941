//! Map services: validation, aliases, tags, monitoring, export.
