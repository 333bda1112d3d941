//! The frame around every page.

use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use crate::{Access, Role, Settings, Visitor, assets};

/// The navigation. A visitor sees the entries that admit them.
const SECTIONS: &[(&str, &str, Access)] = &[
    ("/", "Search", Access::Catalogue),
    ("/preview", "Map", Access::Catalogue),
    ("/overview", "Overview", Access::Catalogue),
    ("/connect", "Connect", Access::Catalogue),
    ("/console", "Console", Access::Role(Role::Viewer)),
];

/// A handler's answer to a person. The envelope, which knows the visitor, renders it.
#[derive(Clone)]
pub struct Page {
    title: String,
    body: Markup,
    assets: Vec<&'static str>,
    feed: Option<String>,
}

impl Page {
    /// Most pages put their body in a `.sheet`.
    pub fn new(title: impl Into<String>, body: Markup) -> Self {
        Self { title: title.into(), body, feed: None, assets: vec!["base.css", "parts.css", "parts.js"] }
    }

    /// Adds style sheets and scripts by their names in `assets.rs`.
    pub fn with(mut self, assets: &[&'static str]) -> Self {
        self.assets.extend(assets);
        self
    }

    /// Where a feed reader that is given this page finds its feed.
    pub fn with_feed(self, feed: Option<String>) -> Self {
        Self { feed, ..self }
    }

    pub(crate) fn render(&self, path: &str, visitor: &Visitor, settings: &Settings) -> Markup {
        let sections = SECTIONS.iter().filter(|(_, _, access)| access.admits(visitor, settings));
        let is_current =
            |own: &str| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    @if let Some(token) = visitor.csrf_token() { meta name="csrf-token" content=(token); }
                    title { (self.title) " · deepsonde" }
                    link rel="icon" href=(assets::href("icon.svg"));
                    @if let Some(feed) = &self.feed { link rel="alternate" type=(::records::FEED_MEDIA_TYPE) href=(feed); }
                    // The sizes for fingers come last, as they override all others.
                    @for name in self.assets.iter().chain(&["touch.css"]) {
                        @if name.ends_with(".css") {
                            link rel="stylesheet" href=(assets::href(name));
                        } @else if *name == "ol.js" {
                            script defer src=(assets::href(name)) {}
                        } @else if *name == "console.js" {
                            // Its buttons and keys would do nothing yet, so the page is not shown without it.
                            script type="module" blocking="render" src=(assets::href(name)) {}
                        } @else {
                            script type="module" src=(assets::href(name)) {}
                        }
                    }
                }
                body {
                    a.skip href="#content" { "Skip to the content" }
                    header.masthead {
                        a.brand href="/" {
                            img src=(assets::href("icon.svg")) alt="" width="28" height="28";
                            span { "deepsonde" }
                        }
                        nav aria-label="Sections" {
                            @for (own, label, _) in sections {
                                a href=(own) aria-current=[is_current(own).then_some("page")] { (label) }
                            }
                            @match visitor.role {
                                Some(_) => a.account href="/console/account" { (visitor.name) }
                                None => a.account href="/login" aria-current=[is_current("/login").then_some("page")] { "Log in" }
                            }
                        }
                    }
                    main #content tabindex="-1" { (self.body) }
                }
            }
        }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        axum::Extension(self).into_response()
    }
}
