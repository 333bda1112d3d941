//! From format 1 to format 2.

mod claims;
mod evidence;
mod facts;
mod fingerprints;
mod frontier;
mod monitoring;
mod numbers;
mod overlaps;
mod site_facts;
mod stac;

use super::Step;

pub const STEPS: &[Step] = &[
    Step::Rust(facts::move_to_tables),
    Step::Rust(site_facts::move_to_tables),
    Step::Sql(include_str!("frontier.sql")),
    Step::Sql(include_str!("script_sets.sql")),
    Step::Rust(frontier::type_tasks),
    Step::Rust(frontier::plan_checks),
    Step::Sql("DROP INDEX services_due; ALTER TABLE services DROP COLUMN due_at"),
    Step::Rust(evidence::hide_secrets),
    Step::Sql(include_str!("monitoring.sql")),
    Step::Rust(monitoring::sum_up_history),
    Step::Rust(fingerprints::renew),
    Step::Sql(include_str!("claims.sql")),
    Step::Rust(claims::credit_sources),
    Step::Sql("CREATE INDEX layers_listed ON layers (service, position) WHERE listed = 1 AND gone_at IS NULL"),
    Step::Sql(include_str!("review.sql")),
    Step::Sql(include_str!("statements.sql")),
    Step::Rust(crate::Db::begin_layer_changes),
    Step::Sql(include_str!("policies.sql")),
    Step::Rust(stac::tell_from_ogc_api),
    Step::Rust(crate::Db::add_subject_keys),
    Step::Rust(crate::Db::file_international_names),
    Step::Rust(numbers::spend_used),
    Step::Rust(overlaps::count),
    Step::Sql(include_str!("steps.sql")),
    Step::Sql("CREATE INDEX examples_by_checksum ON examples (checksum)"),
    Step::Sql("ALTER TABLE layers ADD COLUMN first_seen BIGINT NOT NULL DEFAULT 0"),
];
