//! What became of an address or a host in the crawl.

use crawl::why::{self, Account, Explanation, Fact, Subject};
use maud::{Markup, html};

use super::Shown;
use super::forms::field;
use super::frame::heading;
use crate::console::caller::{Asked, Caller};
use crate::ui::{self, Tone};

pub async fn page(caller: Caller, asked: Asked) -> Shown {
    caller.run(move |it| render(it, &asked)).await
}

fn render(caller: &Caller, asked: &Asked) -> Shown {
    let typed = asked.text("url");
    let answer = match typed.parse::<Subject>() {
        _ if typed.is_empty() => html! {},
        Ok(subject) => explanation(&caller.store.snapshot(|db| why::explain(db, &subject))?),
        Err(mistake) => ui::notice(Tone::Bad, ui::sentence(&mistake)),
    };
    let body = html! {
        (heading("Why", "How an address was reached, what it answered, and what stopped it.", html! {}))
        .stack {
            form.card role="search" {
                .filters {
                    (field("Address or host", html! { input type="text" name="url" value=(typed) required placeholder="https://maps.example.org/"; }, ""))
                    button.primary { "Explain" }
                }
            }
            (answer)
        }
    };
    caller.frame("/why", "Why", body)
}

/// Leads to the explanation of an address.
pub fn link(address: &str) -> Markup {
    let query: String = url::form_urlencoded::Serializer::new(String::new()).append_pair("url", address).finish();
    html! { a href={ "/console/why?" (query) } { (ui::shortened(address, 120)) } }
}

fn explanation(explanation: &Explanation) -> Markup {
    let account = |lead: &str, it: &Account| card(&it.url, &format!("{lead} {}.", it.role()), it.facts());
    html! {
        @if let Some(summary) = &explanation.summary { (ui::notice(Tone::Plain, summary)) }
        @if let Some(nearest) = &explanation.nearest { (account("The nearest address, taken for", nearest)) }
        @if let Some(host) = &explanation.host { (card(&host.name, "The host as a whole.", host.facts())) }
        @if !explanation.unread.is_empty() { (card("The whole crawl", "Any of these may name the address.", why::unread_facts(&explanation.unread))) }
        @for address in &explanation.addresses { (account("Taken for", address)) }
    }
}

fn card(title: &str, lead: &str, facts: Vec<Fact>) -> Markup {
    html! {
        section.card.why {
            h2 { (title) }
            p.muted { (lead) }
            dl.facts {
                @for Fact { label, lines } in facts {
                    (ui::fact(label, Some(html! { @for line in &lines { div { (with_links(line)) } } })))
                }
            }
        }
    }
}

fn moment_in(word: &str) -> Option<&str> {
    Some(word.trim_end_matches([' ', ',', ':', ';', '.', ')']))
        .filter(|it| it.len() == "2030-01-01T00:00:00Z".len() && it.ends_with('Z') && store::typed_time(it).is_ok())
}

/// Each address in the line can be asked about in turn, and times are in the reader's zone.
fn with_links(line: &str) -> Markup {
    html! {
        @for word in line.split_inclusive(' ') {
            @let address = word.trim_end_matches([' ', ',', ':']);
            @if address.starts_with("http://") || address.starts_with("https://") {
                (link(address)) (word.strip_prefix(address).unwrap_or_default())
            } @else if let Some(moment) = moment_in(word) {
                (ui::time(moment)) (word.strip_prefix(moment).unwrap_or_default())
            } @else { (word) }
        }
    }
}
