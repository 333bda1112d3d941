//! A problem as a person sees it.

use maud::html;

use super::{Page, sentence};
use crate::Problem;

pub fn error_page(problem: &Problem) -> Page {
    let heading = match problem.status.as_u16() {
        401 | 403 => "No access",
        404 => "Nothing here",
        429 => "Too many requests",
        500.. => "Something went wrong",
        _ => "That request cannot be answered",
    };
    let advice = html! {
        p { (sentence(&problem.detail)) }
        p { a.button href="/" { "Search the catalogue" } }
    };
    Page::new(heading, html! { .sheet { .empty { p.status { (problem.status.as_u16()) } h1 { (heading) } (advice) } } })
}
