//! Adding sites, one at a time or from a list.

use maud::html;
use sites::seen::Subject;

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use crate::console::Caller;

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let one = Call::new("POST", "/api/sites")
        .next("/console/sites/{host}")
        .done("{host} is added, and waits for its survey.");
    let body = html! {
        (heading("Add sites", "Filters also report the sites that they do not know.", html! {}))
        .columns {
            (one.form("card", html! {
                h2 { "One site" }
                (field("Host or address", html! { input name="site" required autocapitalize="none" placeholder="example.org"; }, "Given an address, its survey starts there."))
                (field("Annotation", html! { textarea name="annotation" rows="2" maxlength="2000" {} }, ""))
                (submit("Add the site"))
            }))
            (super::site_lists::import_form("/console/sites?sort=changed&descending=true", &caller.seen(Subject::Lists)?))
        }
    };
    caller.frame("/sites", "Add sites", body)
}
