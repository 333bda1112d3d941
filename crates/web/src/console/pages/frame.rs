//! The navigation around every page of the console.

use maud::{Markup, Render, html};

use super::Shown;
use super::forms::Call;
use crate::Role::{self, Administrator, Editor, Viewer};
use crate::console::Caller;
use crate::ui::{self, Page};

/// The address below `/console`, the label, and the role that sees it.
type Entry = (&'static str, &'static str, Role);

const GROUPS: [(&str, &[Entry]); 4] = [
    (
        "Web sites",
        &[
            ("", "Summary", Viewer),
            ("/review", "Review", Editor),
            ("/arrivals", "New arrivals", Viewer),
            ("/sites", "Sites", Viewer),
            ("/lists", "Lists", Viewer),
            ("/pages", "Pages", Viewer),
            ("/policies", "Policies", Viewer),
            ("/allowed", "Allowed", Viewer),
            ("/usage", "Usage", Editor),
        ],
    ),
    (
        "Profiles",
        &[
            ("/categories", "Categories", Viewer),
            ("/examples", "Examples", Viewer),
            ("/training", "Training", Viewer),
            ("/accuracy", "Accuracy", Viewer),
        ],
    ),
    (
        "Map catalogue",
        &[
            ("/crawl", "Seeds and jobs", Viewer),
            ("/why", "Why", Viewer),
            ("/report", "Uptime report", Viewer),
            ("/watches", "Watched and removed", Viewer),
            ("/layers", "Layer tags", Viewer),
        ],
    ),
    (
        "Administration",
        &[
            ("/audit", "Audit log", Editor),
            ("/filters", "Filters", Administrator),
            ("/users", "Users", Administrator),
            ("/settings", "Settings", Administrator),
            ("/account", "Your account", Viewer),
        ],
    ),
];

impl Caller {
    /// Whether to offer changes. The routes decide whether they are made.
    pub(super) fn edits(&self) -> bool {
        self.visitor.is_at_least(Editor)
    }

    /// `section` is the navigation's entry that the page belongs to.
    pub(super) fn frame(&self, section: &str, title: &str, body: Markup) -> Shown {
        let to_review = self.sites.review_lengths(&sites::ReviewQuery::default())?.total() as i64
            + self.sites.count_unblock_requests()?;
        let body = html! {
            .console data-user=(self.name()) {
                nav.sidebar aria-label="Console" {
                    @for (group, entries) in GROUPS {
                        h2 { (group) }
                        @for (own, label, _) in entries.iter().filter(|(_, _, role)| self.visitor.is_at_least(*role)) {
                            a href={ "/console" (own) } aria-current=[(*own == section).then_some("page")] {
                                (label)
                                @if *own == "/review" && to_review > 0 { span.badge.warning { (ui::count(to_review)) } }
                            }
                        }
                    }
                    (Call::new("DELETE", "/api/account/session").next("/login").button("quiet", "Log out"))
                }
                .workspace {
                    noscript { (ui::notice(ui::Tone::Warning, "Changes need JavaScript; switch it on for this site.")) }
                    (body)
                }
            }
        };
        Ok(Page::new(title, body).with(&["console.css", "console.js"]))
    }
}

/// A page's title, the line below it, and its main buttons.
pub fn heading(title: &str, lead: impl Render, actions: Markup) -> Markup {
    html! {
        header.title {
            .heading { h1 dir="auto" { (title) } p { (lead) } }
            @if !actions.0.is_empty() { .row { (actions) } }
        }
    }
}
