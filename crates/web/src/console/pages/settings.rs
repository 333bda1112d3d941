//! How surveys go, and which actions are logged.

use maud::html;
use serde_json::json;
use sites::seen::Subject;

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use crate::console::Caller;

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let (survey_seen, actions_seen) = (caller.seen(Subject::Settings)?, caller.seen(Subject::LoggedActions)?);
    let survey = caller.sites.settings()?;
    let actions = caller.sites.logged_actions()?;
    let numbers = [
        ("depth", survey.depth, "Depth", "Links away from the start page."),
        ("pages", survey.pages, "Pages of a survey", ""),
        (
            "extended_pages",
            survey.extended_pages,
            "Pages of an extended survey",
            "A site gets one when its verdict is unsure.",
        ),
        ("recheck_days", survey.recheck_days, "Days to a recheck", ""),
        (
            "linked_sites_per_day",
            survey.linked_sites_per_day,
            "Linked sites a day",
            "New sites that surveyed pages link to; 0 takes none.",
        ),
        (
            "least_precision",
            survey.least_precision,
            "Least precision, in %",
            "Verdicts of a profile that is measured below it, or not at all, wait for review; 0 holds none back.",
        ),
    ];
    let choose = Call::new("PUT", "/api/audit/actions").body(json!({"logged": []})).done("The choice is saved.");
    let body = html! {
        (heading("Settings", "They count at once, for every process that uses this store.", html! {}))
        .split.narrow-first {
            (Call::new("PATCH", "/api/survey-settings").seen(&survey_seen).done("The settings are saved.").form("card", html! {
                h2 { "Surveys" }
                @for (name, value, label, hint) in numbers { (field(label, html! { input name=(name) type="number" min="0" required value=(value); }, hint)) }
                (submit("Save the settings"))
            }))
            (choose.seen(&actions_seen).form("card", html! {
                h2 #logged { "What the audit log records" }
                .two-columns {
                    @for it in &actions {
                        label.choice title=(it.action) { input type="checkbox" name="logged[]" value=(it.action) checked[it.logged]; (it.meaning) }
                    }
                }
                .row { button.primary { "Save the choice" } span.fine { "A change to this choice is always logged." } }
            }))
        }
    };
    caller.frame("/settings", "Settings", body)
}
