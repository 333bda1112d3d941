//! The editor's own latest changes to sites, with the buttons that undo them.

use maud::{Markup, html};
use sites::StepView;

use super::forms::Call;
use super::parts::{below, site_link};
use crate::ui;

const STEPS_SHOWN: usize = 5;

/// Undoes the caller's latest change to a site.
pub fn latest_on(host: &str) -> Call {
    Call::new("POST", format!("{}/undo", below("/api/sites", host)))
}

/// Undoes just this step. A key that is pressed by mistake must not undo an earlier sitting's work unasked.
pub fn call(step: &StepView) -> Call {
    let StepView { id, host, change, made } = step;
    let call = Call::new("POST", format!("{}/undo?step={id}", below("/api/sites", host)));
    let call = call.done("Undone for {host}: {undone}.");
    if *made > store::date_time(store::now() - store::HOUR) {
        return call;
    }
    call.confirm(format!("Undo your change to {host} ({change})? You made it more than an hour ago."))
}

/// Nothing without steps.
pub fn card(steps: &[StepView]) -> Markup {
    html! {
        @if !steps.is_empty() {
            section.card {
                h2 { "Your last changes" }
                ol.entries {
                    @for step in steps.iter().take(STEPS_SHOWN) {
                        li { div { (site_link(&step.host)) } span.fine dir="auto" { (ui::capitalised(&step.change)) } }
                    }
                }
                p.fine { "Undo takes back the top one." @if steps.len() > STEPS_SHOWN { " There are " (steps.len()) " in all." } }
            }
        }
    }
}
