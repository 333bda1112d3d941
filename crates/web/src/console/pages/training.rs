//! Training in the background, and how its drafts did.

use maud::{Markup, html};
use sites::{CategoryView, Trained, Training};
use topics::MIN_EXAMPLES;

use super::Shown;
use super::forms::Call;
use super::frame::heading;
use super::parts::{below, category_link, meter, percent, profile_badges};
use crate::console::Caller;
use crate::ui::{self, Tone, notice};

pub async fn page(caller: Caller) -> Shown {
    caller.run(render).await
}

fn render(caller: &Caller) -> Shown {
    let training = caller.sites.training();
    let mut categories = caller.sites.categories()?;
    categories.retain(|category| !category.deleted);
    let drafts = ui::counted(categories.iter().filter(|category| category.draft).count(), "draft");
    let actions = html! {
        @if caller.edits() && !training.running && !categories.is_empty() {
            @if categories.iter().any(|category| category.draft) {
                a.button href="/console/drafts" { "Preview and publish " (drafts) }
            }
            (Call::new("POST", "/api/training").button("primary", "Train"))
        }
    };
    let lead = format!(
        "Makes a draft for each category with {MIN_EXAMPLES} or more stored examples. Your own terms and thresholds stay."
    );
    let statistics = caller.sites.statistics()?;
    let rows = html! {
        @for category in &categories {
            (row(category, statistics.iter().find(|it| it.category.to_lowercase() == category.name.to_lowercase()), caller))
        }
    };
    let headings = ["Category", "Profile", "#Examples", "#Terms", "Precision", "Recall", ""];
    let body = html! {
        (heading("Training", lead, actions))
        (state(&training))
        .card {
            @if categories.is_empty() {
                (ui::empty("Nothing to train yet", html! { a.button.primary href="/console/examples" { "Add examples" } }))
            } @else {
                (ui::table("Categories", &headings, rows))
                p.fine { "Cross-validated, for each draft or else published profile at its threshold. One whose terms have been edited has no figures until it is trained again." }
            }
        }
    };
    Ok(caller.frame("/training", "Training", body)?.with(&["training.js"]))
}

fn state(training: &Training) -> Markup {
    html! {
        @if training.running {
            section.card data-training {
                .row.apart { h2 { "Training…" } span.fine role="status" { (training.step) } }
                progress value=(training.progress) aria-label="Progress" {}
                p.fine { "It goes on if you leave this page." }
            }
        } @else if let Some(error) = &training.error {
            (notice(Tone::Bad, html! { b { "The training failed. " } (ui::sentence(error)) }))
        } @else if let Some(finished) = &training.finished {
            (notice(Tone::Good, html! { "The training finished on " (ui::time(finished)) " with " (ui::counted(training.trained.len(), "draft")) "." }))
        }
    }
}

fn row(category: &CategoryView, trained: Option<&Trained>, caller: &Caller) -> Markup {
    let share = |label: &str, share: Option<f64>| {
        html! { td data-label=[share.map(|_| label)] { @if let Some(share) = share { span.share { (percent(share)) (meter(share, Tone::Accent)) } } } }
    };
    html! {
        tr {
            td { b { (category_link(&category.name)) } }
            td { (profile_badges(category)) }
            td.number data-label="Examples" { (ui::count(category.examples)) }
            td.number data-label=[trained.map(|_| "Terms")] { @if let Some(trained) = trained { (ui::count(trained.terms)) } }
            (share("Precision", trained.and_then(|it| it.precision)))
            (share("Recall", trained.and_then(|it| it.recall)))
            td.number { @if category.draft && caller.edits() { a href={ (below("/console/categories", &category.name)) "/preview" } { "Preview" } } }
        }
    }
}
