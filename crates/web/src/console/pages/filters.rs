//! The register of filters and their keys.

use maud::{Markup, html};
use sites::seen::{Seen, Subject};
use sites::{FilterState, FilterView};

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use super::parts::below;
use crate::console::Caller;
use crate::ui::{self, Tone, badge};

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let filters = caller.each_seen(|| caller.sites.filters(), |filter| Subject::Filter(filter.name.clone()))?;
    let body = html! {
        (heading("Filters", "Each installation keeps its own copy of the categories in step, with its own keys.", html! {}))
        .split.wide {
            .stack {
                @if filters.is_empty() {
                    .card { (ui::empty("No filters yet", html! { p { "Register one, and give its key to " code { "deepsonde squid-helper" } "." } })) }
                }
                @for (filter, seen) in &filters { (card(filter, seen)) }
            }
            (Call::new("POST", "/api/filters").secret("key").form("card", html! {
                h2 { "New filter" }
                (field("Name", html! { input name="name" required maxlength="80" placeholder="library"; }, "Its first key is shown once."))
                (submit("Register"))
            }))
        }
    };
    caller.frame("/filters", "Filters", body)
}

fn card(filter: &FilterView, seen: &Seen) -> Markup {
    let api = below("/api/filters", &filter.name);
    let tone = match filter.state {
        FilterState::NoValidKey => Tone::Bad,
        FilterState::NeverConnected => Tone::Plain,
        FilterState::Behind => Tone::Warning,
        FilterState::TakesLists | FilterState::UpToDate => Tone::Good,
    };
    let state = badge(tone, ui::capitalised(filter.state.in_words()));
    let remove =
        Call::new("DELETE", &api).seen(seen).confirm(format!("Remove {}? It gets no more updates.", filter.name));
    let keys = html! {
        @for key in &filter.keys {
            @let revoke = Call::new("DELETE", format!("{api}/keys/{}", key.id)).seen(seen).confirm("Revoke this key? A filter that uses it gets no more updates.");
            tr {
                td { "Key " (key.id) }
                td.fine data-label="Made" { (ui::time(&key.created)) }
                td.number {
                    @if let Some(revoked) = &key.revoked { span.fine { "Revoked on " (ui::time(revoked)) } }
                    @else { (revoke.done("The key is revoked.").button("danger small", "Revoke")) }
                }
            }
        }
    };
    html! {
        section.card {
            .row.apart {
                .row { h2 dir="auto" { (filter.name) } (state) }
                .row {
                    (Call::new("POST", format!("{api}/keys")).seen(seen).secret("key").button("small", "New key"))
                    (remove.done("The filter is removed.").button("danger small", "Remove"))
                }
            }
            @if filter.state == FilterState::NoValidKey { p { "It gets no more changes until it has a new key." } }
            @if let Some(committed) = &filter.committed { p.fine { "Last took changes on " (ui::time(committed)) "." } }
            @if let Some(listed) = &filter.listed { p.fine { "Last asked for a list on " (ui::time(listed)) "." } }
            @if !filter.unknown_names.is_empty() {
                (ui::notice(Tone::Bad, format!("Within the last hour its ACLs named what is no category or policy: {}. Correct that in squid.conf.", filter.unknown_names.join(", "))))
            }
            (ui::table("Keys", &["Key", "Made", ""], keys))
            (Call::new("PATCH", &api).seen(seen).done("The batch size is saved.").form("row", html! {
                label.choice { "Sites in a batch" input.short name="batch_size" type="number" min="1" required value=(filter.batch_size); }
                button { "Save" }
            }))
        }
    }
}
