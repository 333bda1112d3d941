//! How often the profiles are right.

use axum::body::Bytes;
use maud::{Markup, html};
use sites::seen::{Seen, Subject};
use sites::{Accuracy, Share};

use super::Shown;
use super::forms::{Call, field, submit};
use super::frame::heading;
use super::parts::{category_link, percent};
use crate::console::Caller;
use crate::ui::{self, Tone};

pub async fn page(caller: Caller) -> Shown {
    caller.run(of_sample).await
}

fn of_sample(caller: &Caller) -> Shown {
    let report = caller.sites.accuracy_of_sample()?;
    let unreviewed = html! {
        @if report.left_out > 0 {
            (ui::notice(Tone::Warning, html! { .row.apart {
                span { "Still to review: " (ui::counted(report.left_out, "site")) " of the sample. The figures hold only when all are done." }
                @if caller.edits() { a.button.primary href="/console/review?sample=true" { "Review the sample" } }
            } }))
        }
    };
    render(caller, "The verdicts on a random sample of sites, against the decisions of editors.", unreviewed, &report)
}

pub async fn of_file(caller: Caller, file: Bytes) -> Shown {
    caller.run(move |it| scored(it, &it.sites.accuracy_on_upload(&file)?)).await
}

fn scored(caller: &Caller, report: &Accuracy) -> Shown {
    let caveats = html! {
        @if report.left_out > 0 { (ui::notice(Tone::Warning, format!("Left out for want of a survey: {}.", ui::counted(report.left_out, "site")))) }
        @if report.examples > 0 {
            (ui::notice(Tone::Warning, format!("{} of the scored are stored examples, which makes the figures too good.", ui::count(report.examples))))
        }
        @for name in &report.unscored_categories { (ui::notice(Tone::Plain, format!("“{name}” has no published profile, and is not scored."))) }
    };
    render(caller, "The published profiles, against the labels of your file.", caveats, report)
}

fn render(caller: &Caller, lead: &str, notices: Markup, report: &Accuracy) -> Shown {
    let tile = |share: Option<Share>, label: &str| {
        let label =
            |it: Share| format!("{label}: {} of {} ({})", ui::count(it.count), ui::count(it.total), interval(it));
        html! { @if let Some(share) = share { (ui::tile(percent(share.share), &label(share))) } }
    };
    let body = html! {
        (heading("Accuracy", lead, html! {}))
        (notices)
        @if report.exact.or(report.overruled).is_some() {
            .tiles { (tile(report.exact, "just right")) (tile(report.overruled, "of all reviewed verdicts overruled")) }
        }
        .split.wide[caller.edits()].whole[!caller.edits()] {
            .card {
                @if report.scored == 0 {
                    (ui::empty("Nothing is scored yet", html! { p { "Draw a sample and review it, or score a labelled file." } }))
                } @else {
                    (categories(report))
                }
            }
            @if caller.edits() { (forms(&caller.seen(Subject::Sample)?)) }
        }
    };
    caller.frame("/accuracy", "Accuracy", body)
}

fn interval(share: Share) -> String {
    format!("{:.0} to {}", share.low * 100.0, percent(share.high))
}

fn categories(report: &Accuracy) -> Markup {
    let cell = |label: &str, share: Option<Share>| {
        html! { td data-label=[share.map(|_| label)] { @if let Some(it) = share { b { (percent(it.share)) } .fine { (interval(it)) } } } }
    };
    let rows = html! {
        @for it in &report.categories {
            tr {
                td { (category_link(&it.category)) }
                @for (label, number) in [("Right", it.right), ("Wrong", it.wrong), ("Missed", it.missed)] { td.number data-label=(label) { (ui::count(number)) } }
                (cell("Precision", it.precision))
                (cell("Recall", it.recall))
            }
        }
    };
    html! {
        (ui::table("Categories", &["Category", "#Right", "#Wrong", "#Missed", "Precision", "Recall"], rows))
        p.fine { "Each range holds the true figure with a confidence of 95\u{a0}%." }
    }
}

fn forms(seen: &Seen) -> Markup {
    let draw =
        Call::new("POST", "/api/accuracy/sample").seen(seen).done("Sites drawn: {size}.").next("/console/accuracy");
    html! {
        .stack {
            (draw.form("card", html! {
                h2 { "Draw a sample" }
                (field("Sites", html! { input name="size" type="number" min="1" required value="100"; }, "From those that nobody has reviewed. It replaces the earlier sample."))
                (submit("Draw"))
            }))
            (Call::new("POST", "/console/accuracy").form("card", html! {
                h2 { "Score a labelled file" }
                (field("File", html! { input type="file" data-file required; }, "The columns site and category, or text and category. Nothing is stored."))
                .row { button { "Score" } }
            }))
        }
    }
}
