//! Schema, migrations, every query, and the change feed.
