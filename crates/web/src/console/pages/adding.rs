//! Adding sites, one at a time or from a list.

use maud::html;

use super::Shown;
use super::forms::{Call, field, select, submit};
use super::frame::heading;
use crate::console::Caller;

const MODES: [(&str, &str); 2] =
    [("approved", "Approved sites, with these categories"), ("examples", "Examples, to be surveyed and trained on")];

pub async fn page(caller: Caller) -> Shown {
    let one = Call::new("POST", "/api/sites")
        .next("/console/sites/{host}")
        .done("{host} is added, and waits for its survey.");
    let list = Call::new("POST", "/api/site-lists").next("/console/sites?sort=changed&descending=true");
    let counts = "{added} added, {changed} changed, {unchanged} unchanged, {kept} kept as an editor left them, {skipped} skipped.";
    let body = html! {
        (heading("Add sites", "Filters also report the sites that they do not know.", html! {}))
        .columns {
            (one.form("card", html! {
                h2 { "One site" }
                (field("Host or address", html! { input name="site" required autocapitalize="none" placeholder="example.org"; }, "Given an address, its survey starts there."))
                (field("Annotation", html! { textarea name="annotation" rows="2" maxlength="2000" {} }, ""))
                (submit("Add the site"))
            }))
            (list.done(counts).form("card", html! {
                h2 { "A list" }
                (field("CSV file", html! { input type="file" data-file required; }, "With the columns site and category. New categories are created."))
                (field("Take them as", select("as", "", MODES), ""))
                (submit("Import"))
                p.fine { "For UT1 folders, and for very long lists, use " code { "deepsonde sites import" } "." }
            }))
        }
    };
    caller.run(|it| it.frame("/sites", "Add sites", body)).await
}
