//! The review queue: one site at a time, worked by keyboard.

use maud::{Markup, html};
use serde_json::json;
use sites::seen::{Seen, Subject};
use sites::{CategoryView, ReviewQuery, SiteExplanation, SiteView, readable_host};

use super::forms::{Call, Shortcuts, category_picker, category_select};
use super::frame::heading;
use super::parts::{below, category_badges, meter, percent, site_link};
use super::{Shown, evidence, undo};
use crate::Problem;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone};

const QUEUE_SHOWN: usize = 8;
const SAMPLE_LETTERS: usize = 900;
const KEYS: [(&str, &str); 8] = [
    ("Enter", "Approve as ticked"),
    ("1 – 9", "Tick or untick a category"),
    ("/", "Find a category; Enter ticks it"),
    ("n", "Untick all"),
    ("j", "Skip"),
    ("k", "Go back"),
    ("d", "Delete the site"),
    ("u", "Undo, one step at a time"),
];

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let query: ReviewQuery = asked.query()?;
    let lengths = caller.sites.review_lengths(&query)?;
    let categories = caller.sites.categories()?;
    let choice = html! {
        form.row {
            label { span.unseen { "Category" } (category_select("category", &query.category, &[("", "All categories")], &categories)) }
            @if query.sample { label.choice { input type="checkbox" name="sample" value="true" checked; "Only the sample" } }
            button { "Show" }
        }
    };
    let turn = caller.sites.review_turn(caller.name(), &query, asked.parameters.get("site"), QUEUE_SHOWN)?;
    let steps = caller.sites.undo_steps(caller.name())?;
    // The site whose decision is undone comes up again, wherever it stands in the queue.
    let undo = html! {
        @if let Some(step) = steps.first() {
            (undo::call(step).next(asked.parameters.with("site", &step.host).href(&asked.path)).form("action", html! {
                button data-key="u" title={ (readable_host(&step.host)) ": " (step.change) } { "Undo" kbd aria-hidden="true" { "u" } }
            }))
        }
    };
    let Some(&(place, ref first)) = turn.sites.first() else {
        let body = nothing_left(html! { (choice) (undo) }, super::unblocking::waiting(caller)?);
        return caller.frame("/review", "Review", html! { (body) (undo::card(&steps)) });
    };
    let seen = caller.seen(Subject::Site(first.host.clone()))?;
    let explanation = caller.sites.explain_site(&first.host)?;
    let at = |place: usize| asked.parameters.without(&["site"]).with("offset", place).href(&asked.path);
    let moves = html! {
        (choice)
        (undo)
        @if let Some(place) = turn.previous { a.button href=(at(place)) data-key="k" { "Back" kbd aria-hidden="true" { "k" } } }
        @if let Some((place, _)) = turn.sites.get(1) { a.button href=(at(*place)) data-key="j" { "Skip" kbd aria-hidden="true" { "j" } } }
    };
    let order = match lengths.held {
        0 => "the least sure first".into(),
        held => format!("first the {} that filters do not get yet", ui::counted(held, "verdict")),
    };
    let lead = format!(
        "Site {} of {}, {order}. Each decision becomes a training example.",
        ui::count(place + 1),
        ui::count(lengths.total().max(place + 1))
    );
    let body = html! {
        (heading("Review", lead, moves))
        (super::unblocking::waiting(caller)?)
        @if let Some(colleague) = &turn.shared_with {
            (ui::notice(Tone::Warning, format!("{colleague} has this site open too. Only the first decision is taken.")))
        }
        .split.wide {
            .stack {
                (decision(&explanation, &seen, &categories))
                @if !explanation.pages.is_empty() {
                    (evidence::of_site(&explanation))
                    (sample(caller, &explanation)?)
                    (evidence::pages(&explanation.pages))
                }
            }
            .stack {
                (upcoming(&turn.sites, at))
                (undo::card(&steps))
                section.card.keys {
                    h2 { "Keys" }
                    dl.facts { @for (key, meaning) in KEYS { dt { kbd { (key) } } dd { (meaning) } } }
                }
            }
        }
    };
    caller.frame("/review", &format!("Review {}", readable_host(&first.host)), body)
}

fn nothing_left(choice: Markup, requests: Markup) -> Markup {
    let advice = html! {
        p { "Newly classified sites arrive here. Training again makes the profiles learn from your decisions." }
        .row { a.button.primary href="/console/training" { "Go to training" } a.button href="/console/sites" { "See all sites" } }
    };
    html! { (heading("Review", "New arrivals, the least sure first.", choice)) @if requests.0.is_empty() { .card { (ui::empty("Nothing to review", advice)) } } @else { (requests) } }
}

fn decision(explanation: &SiteExplanation, seen: &Seen, categories: &[CategoryView]) -> Markup {
    let site = &explanation.site;
    let api = below("/api/sites", &explanation.site.host);
    let likely: Vec<&String> = explanation.evidence.iter().map(|evidence| &evidence.category).collect();
    let approve =
        Call::new("PATCH", &api).seen(seen).body(json!({"categories": []})).done("{host} is approved: {categories}.");
    let delete = Call::new("DELETE", &api).seen(seen).done("{host} is deleted.");
    html! {
        section.card.verdict {
            .row.apart {
                h2 { (site_link(&site.host)) }
                .row {
                    span.fine { (ui::external_link(&site.address, "Visit")) }
                    (delete.form("action", html! { button.quiet.small data-key="d" { "Delete" } }))
                }
            }
            p.fine {
                @if let Some(confidence) = site.confidence { (percent(confidence)) " sure · " }
                (ui::counted(site.pages, "page"))
                " · reported " (ui::counted(site.rating, "time"))
                @if !site.annotation.is_empty() { " · " (site.annotation) }
            }
            @if let Some(problem) = &site.problem { p.fine.address { "The last survey: " (problem) } }
            (evidence::standing(site))
            (approve.form("stack", html! {
                (category_picker(categories, &explanation.to_approve, &likely, Shortcuts::Digits))
                .row {
                    button.primary data-key="Enter" { "Approve" kbd aria-hidden="true" { "Enter" } }
                    button type="button" data-untick data-key="n" { "Untick all" kbd aria-hidden="true" { "n" } }
                }
            }))
        }
    }
}

/// The start of a page that speaks for the likeliest category.
fn sample(caller: &Caller, explanation: &SiteExplanation) -> Result<Markup, Problem> {
    let category = explanation.evidence.first().map(|evidence| evidence.category.clone()).unwrap_or_default();
    let telling = explanation.pages.iter().find(|page| page.categories.contains(&category));
    let Some(page) = telling.or(explanation.pages.first()) else { return Ok(html! {}) };
    let explained = caller.sites.explain_page(page.id, &category, sites::Version::Published)?.analysis;
    Ok(html! {
        section.card {
            .row.apart {
                h2 { "One of its pages" @if let Some(category) = &explained.category { ", with the terms of " (category) } }
                a.fine href={ "/console/pages/" (page.id) } { "Whole page" }
            }
            (evidence::marked(&explained.text, SAMPLE_LETTERS))
        }
    })
}

fn upcoming(queue: &[(usize, SiteView)], href: impl Fn(usize) -> String) -> Markup {
    html! {
        section.card {
            h2 { "Queue" }
            ol.queue {
                @for (at, (place, site)) in queue.iter().enumerate() {
                    @let confidence = site.confidence.unwrap_or_default();
                    li aria-current=[(at == 0).then_some("true")] {
                        a.host href=(href(*place)) { (readable_host(&site.host)) }
                        span.fine.number { @if site.confidence.is_some() { (percent(confidence)) } }
                        (category_badges(site.standing.held.as_ref().unwrap_or(&site.categories)))
                        (meter(confidence, Tone::Accent))
                    }
                }
            }
        }
    }
}
