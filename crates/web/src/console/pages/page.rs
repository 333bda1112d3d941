//! One surveyed page, with the terms of a category marked in its text.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;
use sites::{CategoryView, PageExplanation};

use super::forms::{Call, Shortcuts, category_picker, category_select, field};
use super::frame::heading;
use super::parts::{category_badges, site_link};
use super::{Shown, evidence};
use crate::Parameters;
use crate::console::api::sites::Yardstick;
use crate::console::caller::{Caller, typed};
use crate::ui::{self, Tone, fact};

pub async fn page(caller: Caller, Path(id): Path<i64>, parameters: Parameters) -> Shown {
    let yardstick = typed(&parameters)?;
    caller.run(move |it| render(it, id, &yardstick)).await
}

fn render(caller: &Caller, id: i64, yardstick: &Yardstick) -> Shown {
    let explanation = caller.sites.explain_page(id, &yardstick.category, yardstick.version())?;
    let page = &explanation.page;
    let categories = caller.sites.categories()?;
    let title = ui::shortened(if page.title.is_empty() { &page.address } else { &page.title }, 120);
    let teach = Call::new("PUT", format!("/api/pages/{id}/example")).body(json!({"categories": []}));
    let body = html! {
        (heading(&title, html! { "A page of " (site_link(&page.site)) " " (category_badges(&page.categories)) }, html! {}))
        .split.wide.aside-first {
            section.card {
                .row.apart {
                    h2 { "Text" }
                    p.marked.fine { mark.strong { "speaks for" } " " mark.against { "speaks against" } }
                }
                (evidence::marked(&explanation.text, usize::MAX))
            }
            .stack {
                (score(&explanation, yardstick, &categories))
                @if caller.edits() {
                    (teach.done("The page is an example now.").form("card", html! {
                        h2 { "Use as an example" }
                        (category_picker(&categories, &page.categories, &[], Shortcuts::None))
                        .row { button { "Save as an example" } }
                    }))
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

fn score(explanation: &PageExplanation, yardstick: &Yardstick, categories: &[CategoryView]) -> Markup {
    let mut profiled = categories.to_vec();
    profiled.retain(|category| category.published || category.draft);
    let (tone, verdict) =
        if explanation.belongs { (Tone::Good, "Belongs to ") } else { (Tone::Plain, "Does not belong to ") };
    html! {
        section.card {
            h2 { "Explanation" }
            @if let Some(category) = &explanation.category {
                (ui::notice(tone, html! {
                    b { (verdict) (category) } ". "
                    (format!("Its score is {:.2}, and the threshold {:.2}.", explanation.score, explanation.threshold))
                }))
            } @else {
                p.muted { "No published profile finds anything in this page." }
            }
            (evidence::weights(&explanation.terms, |_| html! {}))
            form.stack {
                (field("Explain for", category_select("category", &yardstick.category, &[("", "The best category")], &profiled), ""))
                .row.apart {
                    label.choice { input type="checkbox" name="draft" value="true" checked[yardstick.draft]; "By its draft" }
                    button { "Explain" }
                }
            }
        }
    }
}
