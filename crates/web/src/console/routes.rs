//! The console's part of the table of routes.

use axum::http::Method;

use super::api::{
    accounts, administration, categories, curation, examples, lists, operations, policies, profiles, review, sites,
};
use super::{pages, versions};
use crate::shares::Work;
use crate::{Access, Role, Route, login};

const VIEWER: Access = Access::Role(Role::Viewer);
const EDITOR: Access = Access::Role(Role::Editor);
const ADMINISTRATOR: Access = Access::Role(Role::Administrator);

pub fn routes() -> impl Iterator<Item = Route> {
    [for_people(), of_sites(), of_policies(), of_categories(), of_curation(), of_administration(), of_accounts()]
        .into_iter()
        .flatten()
        .map(versions::heeded_by)
}

fn for_people() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/login", Access::Everyone, login::page),
        Route::new(Method::POST, "/login", Access::Everyone, login::log_in).doing(Work::Login),
        Route::new(Method::GET, "/console", VIEWER, pages::home::page),
        Route::new(Method::GET, "/console/account", VIEWER, pages::account::page),
        Route::new(Method::GET, "/console/accuracy", VIEWER, pages::accuracy::page),
        Route::new(Method::POST, "/console/accuracy", EDITOR, pages::accuracy::of_file).taking_files().expensive(),
        Route::new(Method::GET, "/console/arrivals", VIEWER, pages::arrivals::page),
        Route::new(Method::GET, "/console/audit", EDITOR, pages::audit::page),
        Route::new(Method::GET, "/console/categories", VIEWER, pages::categories::page),
        Route::new(Method::GET, "/console/categories/{name}", VIEWER, pages::category::page),
        Route::new(Method::GET, "/console/categories/{name}/preview", EDITOR, pages::preview::page).expensive(),
        Route::new(Method::GET, "/console/categories/{name}/terms", VIEWER, pages::terms::page),
        Route::new(Method::GET, "/console/crawl", VIEWER, pages::crawl::page),
        Route::new(Method::GET, "/console/drafts", EDITOR, pages::drafts::page).expensive(),
        Route::new(Method::GET, "/console/why", VIEWER, pages::why::page),
        Route::new(Method::GET, "/console/report", VIEWER, pages::monitoring::report).expensive(),
        Route::new(Method::GET, "/console/watches", VIEWER, pages::monitoring::rules),
        Route::new(Method::GET, "/console/examples", VIEWER, pages::examples::page).expensive(),
        Route::new(Method::GET, "/console/examples/{id}", VIEWER, pages::example::page),
        Route::new(Method::GET, "/console/misclassified", VIEWER, pages::examples::misclassified).expensive(),
        Route::new(Method::GET, "/console/filters", ADMINISTRATOR, pages::filters::page),
        Route::new(Method::GET, "/console/layers", VIEWER, pages::layers::list),
        Route::new(Method::GET, "/console/layers/{id}", EDITOR, pages::layers::editor),
        Route::new(Method::GET, "/console/lists", VIEWER, pages::site_lists::page),
        Route::new(Method::GET, "/console/pages", VIEWER, pages::lists::pages),
        Route::new(Method::GET, "/console/pages/{id}", VIEWER, pages::page::page),
        Route::new(Method::GET, "/console/review", EDITOR, pages::review::page),
        Route::new(Method::GET, "/console/settings", ADMINISTRATOR, pages::settings::page),
        Route::new(Method::GET, "/console/sites", VIEWER, pages::lists::sites),
        Route::new(Method::GET, "/console/sites/{host}", VIEWER, pages::site::page),
        Route::new(Method::GET, "/console/add-sites", EDITOR, pages::adding::page),
        Route::new(Method::GET, "/console/training", VIEWER, pages::training::page),
        Route::new(Method::GET, "/console/usage", EDITOR, pages::usage::page),
        Route::new(Method::GET, "/console/users", ADMINISTRATOR, pages::users::page),
        Route::new(Method::POST, "/console/usage", EDITOR, pages::usage::report).taking_files(),
    ]
}

fn of_sites() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/sites", VIEWER, sites::search),
        Route::new(Method::POST, "/api/sites", EDITOR, sites::create),
        Route::new(Method::GET, "/api/sites/{host}", VIEWER, sites::one),
        Route::new(Method::PATCH, "/api/sites/{host}", EDITOR, sites::change),
        Route::new(Method::DELETE, "/api/sites/{host}", EDITOR, sites::delete),
        Route::new(Method::DELETE, "/api/sites/{host}/decision", EDITOR, sites::release),
        Route::new(Method::GET, "/api/sites/{host}/explanation", VIEWER, sites::explanation),
        Route::new(Method::POST, "/api/sites/{host}/restore", EDITOR, sites::restore),
        Route::new(Method::POST, "/api/sites/{host}/survey", EDITOR, sites::survey),
        Route::new(Method::POST, "/api/sites/{host}/undo", EDITOR, review::undo),
        Route::new(Method::GET, "/api/undo-steps", EDITOR, review::undo_steps),
        Route::new(Method::GET, "/api/site-counts", VIEWER, sites::counts),
        Route::new(Method::GET, "/api/site-lists", VIEWER, policies::export).expensive(),
        Route::new(Method::POST, "/api/site-lists", EDITOR, lists::import).taking_files(),
        Route::new(Method::GET, "/api/lists", VIEWER, lists::all),
        Route::new(Method::POST, "/api/lists", ADMINISTRATOR, lists::subscribe),
        Route::new(Method::GET, "/api/lists/{name}", VIEWER, lists::one),
        Route::new(Method::DELETE, "/api/lists/{name}", EDITOR, lists::remove).expensive(),
        Route::new(Method::POST, "/api/lists/{name}/renew", EDITOR, lists::renew),
        Route::new(Method::GET, "/api/review", VIEWER, review::queue),
        Route::new(Method::GET, "/api/arrivals", VIEWER, review::arrivals),
        Route::new(Method::GET, "/api/accuracy", VIEWER, review::accuracy_of_sample),
        Route::new(Method::POST, "/api/accuracy", EDITOR, review::accuracy_on_file).taking_files().expensive(),
        Route::new(Method::POST, "/api/accuracy/sample", EDITOR, review::draw_sample),
        Route::new(Method::GET, "/api/pages", VIEWER, sites::search_pages),
        Route::new(Method::GET, "/api/pages/{id}", VIEWER, sites::page),
        Route::new(Method::PUT, "/api/pages/{id}/example", EDITOR, sites::teach_page),
        Route::new(Method::POST, "/api/usage", EDITOR, policies::usage).taking_files(),
        Route::new(Method::POST, "/api/unknown-sites", EDITOR, sites::queue_unknown).taking_files(),
    ]
}

fn of_policies() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/console/policies", VIEWER, pages::policies::page),
        Route::new(Method::GET, "/console/allowed", VIEWER, pages::policies::allowed),
        Route::new(Method::GET, "/console/review/requests", EDITOR, pages::unblocking::page),
        Route::new(Method::GET, "/api/policies", VIEWER, policies::list),
        Route::new(Method::POST, "/api/policies", ADMINISTRATOR, policies::create),
        Route::new(Method::PATCH, "/api/policies/{name}", ADMINISTRATOR, policies::change),
        Route::new(Method::DELETE, "/api/policies/{name}", ADMINISTRATOR, policies::remove),
        Route::new(Method::GET, "/api/allow-entries", VIEWER, policies::allow_entries),
        Route::new(Method::POST, "/api/allow-entries", EDITOR, policies::allow),
        Route::new(Method::DELETE, "/api/allow-entries/{id}", EDITOR, policies::remove_allow_entry),
        Route::new(Method::GET, "/api/unblock-requests", EDITOR, policies::requests),
        Route::new(Method::DELETE, "/api/unblock-requests/{id}", EDITOR, policies::decline),
    ]
}

fn of_categories() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/categories", VIEWER, categories::list),
        Route::new(Method::POST, "/api/categories", EDITOR, categories::create),
        Route::new(Method::GET, "/api/categories/{name}", VIEWER, categories::one),
        Route::new(Method::PATCH, "/api/categories/{name}", EDITOR, categories::change),
        Route::new(Method::DELETE, "/api/categories/{name}", EDITOR, categories::delete),
        Route::new(Method::POST, "/api/categories/{name}/restore", EDITOR, categories::restore),
        Route::new(Method::POST, "/api/categories/{name}/rename", EDITOR, categories::rename),
        Route::new(Method::POST, "/api/categories/{name}/merge", EDITOR, categories::merge).expensive(),
        Route::new(Method::GET, "/api/categories/{name}/profile", VIEWER, categories::profile),
        Route::new(Method::PATCH, "/api/categories/{name}/draft", EDITOR, categories::edit_draft),
        Route::new(Method::DELETE, "/api/categories/{name}/draft", EDITOR, categories::discard_draft),
        Route::new(Method::GET, "/api/categories/{name}/draft/preview", EDITOR, categories::preview).expensive(),
        Route::new(Method::POST, "/api/categories/{name}/draft/publish", EDITOR, categories::publish),
        Route::new(Method::POST, "/api/categories/{name}/draft/terms", EDITOR, categories::import_terms),
        Route::new(Method::GET, "/api/categories/{name}/terms", VIEWER, profiles::terms),
        Route::new(Method::POST, "/api/categories/{name}/counterexamples", EDITOR, profiles::add_counterexample),
        Route::new(Method::GET, "/api/examples/{id}", VIEWER, profiles::analyse_example),
        Route::new(Method::GET, "/api/misclassified-examples", VIEWER, profiles::misclassified).expensive(),
        Route::new(Method::GET, "/api/drafts", EDITOR, categories::drafts).expensive(),
        Route::new(Method::POST, "/api/drafts/publish", EDITOR, categories::publish_all),
        Route::new(Method::GET, "/api/examples", VIEWER, examples::search).expensive(),
        Route::new(Method::POST, "/api/examples", EDITOR, examples::add),
        Route::new(Method::DELETE, "/api/examples", EDITOR, examples::remove_origin),
        Route::new(Method::GET, "/api/example-origins", VIEWER, examples::origins),
        Route::new(Method::PATCH, "/api/examples/{id}", EDITOR, examples::relabel),
        Route::new(Method::DELETE, "/api/examples/{id}", EDITOR, examples::remove),
        Route::new(Method::POST, "/api/example-lists", EDITOR, examples::import).taking_files(),
        Route::new(Method::GET, "/api/training", VIEWER, categories::training),
        Route::new(Method::POST, "/api/training", EDITOR, categories::start_training),
    ]
}

fn of_curation() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/crawl", VIEWER, curation::status),
        Route::new(Method::GET, "/api/why", VIEWER, curation::why),
        Route::new(Method::GET, "/api/report", VIEWER, operations::report).expensive(),
        Route::new(Method::GET, "/api/watches", VIEWER, operations::watches),
        Route::new(Method::POST, "/api/watches", EDITOR, operations::watch),
        Route::new(Method::DELETE, "/api/watches/{place}", EDITOR, operations::end_watch),
        Route::new(Method::GET, "/api/removals", VIEWER, operations::removals),
        Route::new(Method::POST, "/api/removals", EDITOR, operations::remove),
        Route::new(Method::DELETE, "/api/removals/{place}", EDITOR, operations::restore),
        Route::new(Method::PUT, "/api/corrections/{id}", EDITOR, operations::correct),
        Route::new(Method::DELETE, "/api/corrections/{id}", EDITOR, operations::reset_correction),
        Route::new(Method::POST, "/api/jobs/{name}/run", EDITOR, curation::run_job),
        Route::new(Method::GET, "/api/seeds", VIEWER, curation::seeds),
        Route::new(Method::POST, "/api/seeds", EDITOR, curation::add_seeds),
        Route::new(Method::DELETE, "/api/seeds/{id}", EDITOR, curation::remove_seed),
        Route::new(Method::GET, "/api/edited-layers", VIEWER, curation::edited_layers),
        Route::new(Method::PUT, "/api/layers/{id}/tags", EDITOR, curation::set_tags),
        Route::new(Method::DELETE, "/api/layers/{id}/tags", EDITOR, curation::reset_tags),
    ]
}

fn of_administration() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/version", EDITOR, versions::current),
        Route::new(Method::GET, "/api/audit", EDITOR, administration::audit_log),
        Route::new(Method::GET, "/api/audit/actions", EDITOR, administration::actions),
        Route::new(Method::PUT, "/api/audit/actions", ADMINISTRATOR, administration::choose_actions),
        Route::new(Method::GET, "/api/filters", ADMINISTRATOR, administration::filters),
        Route::new(Method::POST, "/api/filters", ADMINISTRATOR, administration::create_filter),
        Route::new(Method::PATCH, "/api/filters/{name}", ADMINISTRATOR, administration::change_filter),
        Route::new(Method::DELETE, "/api/filters/{name}", ADMINISTRATOR, administration::remove_filter),
        Route::new(Method::POST, "/api/filters/{name}/keys", ADMINISTRATOR, administration::issue_key),
        Route::new(Method::DELETE, "/api/filters/{name}/keys/{id}", ADMINISTRATOR, administration::revoke_key),
        Route::new(Method::GET, "/api/survey-settings", VIEWER, administration::settings),
        Route::new(Method::PATCH, "/api/survey-settings", ADMINISTRATOR, administration::change_settings),
    ]
}

fn of_accounts() -> Vec<Route> {
    vec![
        Route::new(Method::GET, "/api/account", VIEWER, accounts::account),
        Route::new(Method::PUT, "/api/account/password", VIEWER, accounts::change_password),
        Route::new(Method::DELETE, "/api/account/session", VIEWER, accounts::log_out),
        Route::new(Method::GET, "/api/account/tokens", VIEWER, accounts::tokens),
        Route::new(Method::POST, "/api/account/tokens", VIEWER, accounts::issue_token),
        Route::new(Method::DELETE, "/api/account/tokens/{id}", VIEWER, accounts::revoke_token),
        Route::new(Method::GET, "/api/users", ADMINISTRATOR, accounts::users),
        Route::new(Method::POST, "/api/users", ADMINISTRATOR, accounts::add_user),
        Route::new(Method::PATCH, "/api/users/{name}", ADMINISTRATOR, accounts::change_user),
        Route::new(Method::DELETE, "/api/users/{name}", ADMINISTRATOR, accounts::remove_user),
    ]
}
