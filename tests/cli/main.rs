//! Tests of the real binary, against servers that they start on loopback.
//!
//! They run on SQLite, or on PostgreSQL where `DEEPSONDE_TEST_DATABASE` names one.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests may fail as tests do")]

mod support;

mod api;
mod backup;
mod catalogue;
mod changes;
mod compare;
mod connections;
mod console;
mod crawling;
mod cross_origin;
mod day_one;
mod descriptions;
mod examples;
mod exchange;
mod exports;
mod feeds;
mod fetching;
mod formats;
mod geodata;
mod going_on;
mod harvest;
mod importing;
mod inventory;
mod keys;
mod land_cover;
mod large_catalogue;
mod leaks;
mod legends;
mod log;
mod long_input;
mod manual;
mod meaning;
mod mishaps;
mod monitoring;
mod offering;
mod operating;
mod outcomes;
mod pictures;
mod places;
mod policies;
mod portal;
mod postgres_tls;
mod previewing;
mod profile_tools;
mod profiles;
mod proxies;
mod renaming;
mod review;
mod rights;
mod scan;
mod search;
mod sharing;
mod site_exports;
mod site_logs;
mod sites;
mod sources;
mod spelling;
mod stand_ins;
mod standards;
mod statements;
mod subscriptions;
mod survey;
mod true_figures;
mod typed_input;
mod undo;
mod untidy_files;
mod usage;
mod versions;
mod watching;
mod why;
