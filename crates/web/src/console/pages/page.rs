//! One surveyed page, with the terms of a category marked in its text.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;
use sites::CategoryView;
use sites::seen::Subject;

use super::forms::{Call, Shortcuts, category_picker, category_select, field};
use super::frame::heading;
use super::parts::{below, category_badges, site_link};
use super::{Shown, evidence};
use crate::Parameters;
use crate::console::api::sites::Yardstick;
use crate::console::caller::{Caller, typed};
use crate::ui::{self, fact};

pub async fn page(caller: Caller, Path(id): Path<i64>, parameters: Parameters) -> Shown {
    let yardstick = typed(&parameters)?;
    caller.run(move |it| render(it, id, &yardstick)).await
}

fn render(caller: &Caller, id: i64, yardstick: &Yardstick) -> Shown {
    let explanation = caller.sites.explain_page(id, &yardstick.category, yardstick.version())?;
    let page = &explanation.page;
    let categories = caller.sites.categories()?;
    let title = ui::shortened(if page.title.is_empty() { &page.address } else { &page.title }, 120);
    let seen = caller.seen(Subject::Examples(page.address.clone()))?;
    let teach = Call::new("PUT", format!("/api/pages/{id}/example")).seen(&seen).body(json!({"categories": []}));
    let body = html! {
        (heading(&title, html! { "A page of " (site_link(&page.site)) " " (category_badges(&page.categories)) }, html! {}))
        .split.wide.aside-first {
            (evidence::text(&explanation.analysis))
            .stack {
                (evidence::score(&explanation.analysis, choice(yardstick, &categories)))
                @if caller.edits() {
                    (teach.done("The page is an example now.").form("card", html! {
                        h2 { "Use as an example" }
                        (category_picker(&categories, &page.categories, &[], Shortcuts::None))
                        .row { button { "Save as an example" } }
                    }))
                    @if let Some(category) = &explanation.analysis.category { (counterexample(id, category)) }
                }
                section.card {
                    h2 { "About" }
                    dl.facts {
                        (fact("Address", Some(ui::external_link(&page.address, &page.address))))
                        (fact("Key terms", Some(page.key_terms.join(", "))))
                        (fact("Changed", Some(ui::time(&page.changed))))
                        (fact("Surveyed", Some(ui::time(&page.surveyed))))
                    }
                }
            }
        }
    };
    caller.frame("/pages", &title, body)
}

fn choice(yardstick: &Yardstick, categories: &[CategoryView]) -> Markup {
    let mut profiled = categories.to_vec();
    profiled.retain(|category| category.published || category.draft);
    html! {
        (field("Explain for", category_select("category", &yardstick.category, &[("", "The best category")], &profiled), ""))
        .row.apart {
            label.choice { input type="checkbox" name="draft" value="true" checked[yardstick.draft]; "By its draft" }
            button { "Explain" }
        }
    }
}

fn counterexample(page: i64, category: &str) -> Markup {
    let add = Call::new("POST", format!("{}/counterexamples", below("/api/categories", category)))
        .body(json!({"page": page}));
    add.done("The page is a counter-example now.").form(
        "card",
        html! {
            h2 { "Use as a counter-example" }
            p.fine { "It then counts against " (category) ", and says nothing about other categories." }
            .row { button { "It is not " (category) } }
        },
    )
}
