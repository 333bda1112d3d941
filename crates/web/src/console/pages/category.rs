//! One category: its threshold, its terms and its settings.

use axum::extract::Path;
use maud::{Markup, html};
use serde_json::json;
use sites::seen::{Seen, Subject};
use sites::{CategoryView, ProfileView, TermWeight};

use super::forms::{Call, category_select, field};
use super::frame::heading;
use super::parts::{below, figure, filtered, profile_badges};
use super::{Shown, evidence, plot};
use crate::console::Caller;
use crate::ui::{self, Tone};

const SAVED: &str = "The draft is saved.";
/// The API gives them all.
const TYPED_SHOWN: usize = 300;
/// A category's draft, or without one its published profile.
struct Working<'a> {
    profile: ProfileView,
    /// The draft's path in the API.
    api: &'a str,
    seen: Seen,
    is_editable: bool,
}

pub async fn page(caller: Caller, Path(name): Path<String>) -> Shown {
    caller.run(move |it| render(it, &name)).await
}

fn render(caller: &Caller, name: &str) -> Shown {
    let seen = caller.seen(Subject::Category(name.into()))?;
    let draft_seen = caller.seen(Subject::Draft(name.into()))?;
    let category = caller.sites.category(name)?;
    let api = below("/api/categories", &category.name);
    let lead = html! { (profile_badges(&category)) " " (category.description) };
    let restore = Call::new("POST", format!("{api}/restore"));
    if category.deleted {
        let actions = html! { @if caller.edits() { (restore.seen(&seen).done("The category is restored.").button("primary", "Restore")) } };
        let advice = html! { p { "Lists and filters do not see it. Its profile, its examples and the decisions for it are kept." } };
        let body = html! { (heading(&category.name, lead, actions)) .card { (ui::empty("This category is deleted", advice)) } };
        return caller.frame("/categories", &category.name, body);
    }
    let draft_api = format!("{api}/draft");
    let working = Working {
        profile: caller.sites.category_profile(name)?.into(),
        api: &draft_api,
        seen: draft_seen,
        is_editable: caller.edits(),
    };
    let delete = Call::new("DELETE", &api).seen(&seen).done("The category is deleted.").undo(restore);
    let delete = delete.confirm(format!("Delete {}? Filters stop blocking its sites.", category.name));
    let sites_labels = match category.all_sites > category.sites {
        true => ["site, in a category below", "sites, with the categories below"],
        false => ["site", "sites"],
    };
    let body = html! {
        (heading(&category.name, lead, html! { a.button href=(filtered("/console/arrivals", "category", &category.name)) { "New arrivals" } (downloads(&category)) @if caller.edits() { (delete.button("danger", "Delete")) } }))
        @if category.draft { (draft_notice(&category, &working)) }
        .tiles {
            a.tile href=(filtered("/console/sites", "category", &category.name)) { (figure(category.all_sites, sites_labels)) }
            a.tile href=(filtered("/console/examples", "category", &category.name)) { (figure(category.examples, ["stored example", "stored examples"])) }
            a.tile href={ (below("/console/categories", &category.name)) "/terms" } { strong { (ui::count(working.profile.terms)) } span { "terms: search and reweight" } }
            (ui::tile(format!("{}\u{a0}%", category.share), "of a site's pages needed"))
        }
        .split.wide {
            .stack { (working.threshold()) (working.learned_terms()) }
            .stack {
                (working.typed_terms())
                @if caller.edits() { (settings(&category, &api, &seen, caller.sites.categories()?)) }
                @if caller.edits() { (super::categories::renaming(&category, &api, &seen, caller.sites.categories()?)) }
            }
        }
    };
    caller.frame("/categories", &category.name, body)
}

fn downloads(category: &CategoryView) -> Markup {
    let list = filtered("/api/site-lists", "category", &category.name);
    html! {
        details.menu {
            summary.button { "Download list" }
            .options {
                @for (format, label) in super::policies::LISTS { a href={ (list) "&format=" (format) } download={ (category.name) "." (format) } { (label) } }
            }
        }
    }
}

fn draft_notice(category: &CategoryView, working: &Working<'_>) -> Markup {
    let discard = Call::new("DELETE", working.api)
        .seen(&working.seen)
        .confirm("Discard the draft?")
        .done("The draft is discarded.");
    let message = html! {
        .row.apart {
            span { b { "This is a draft. " } "No site and no filter is affected until it is published." }
            @if working.is_editable {
                .row {
                    (discard.button("quiet", "Discard"))
                    a.button.primary href={ (below("/console/categories", &category.name)) "/preview" } { "Preview and publish" }
                }
            }
        }
    };
    ui::notice(Tone::Warning, message)
}

impl Working<'_> {
    fn edit(&self) -> Call {
        Call::new("PATCH", self.api).seen(&self.seen).done(SAVED)
    }

    fn threshold(&self) -> Markup {
        let profile = &self.profile;
        let automatic = self.edit().body(json!({"automatic_threshold": true}));
        let content = html! {
            @if let Some(report) = &profile.report {
                @let marker = plot::Marker { threshold: profile.threshold, is_movable: self.is_editable };
                (plot::curves(report, marker).unwrap_or_default())
                p.fine {
                    "Precision is the share of accepted texts that belong; recall is the share of belonging texts that are accepted. "
                    "Cross-validated on " (ui::counted(report.examples, "example")) " and "
                    (ui::counted(report.counterexamples, "counterexample")) "."
                    @if !profile.languages.is_empty() { " Languages of the examples: " (profile.languages.join(", ")) "." }
                }
            } @else if profile.edited_since_training {
                p.muted { "Terms have been edited since the training, so precision and recall are not known. " a href="/console/training" { "Train again" } " to measure them with your terms." }
            } @else {
                p.muted { "A page belongs when the weights of its terms add up to the threshold. " a href="/console/training" { "Training" } " adds a plot of precision and recall." }
            }
            .row {
                label.choice { "Threshold" input.short name="threshold" type="number" step="any" required value=(profile.threshold) readonly[!self.is_editable]; }
                @if self.is_editable { button { "Set" } }
            }
        };
        html! {
            section.card {
                .row.apart {
                    h2 { "Threshold" }
                    @if profile.threshold_is_fixed && self.is_editable { (automatic.button("quiet small", "Leave it to training")) }
                }
                (self.edit().form("stack", content))
            }
        }
    }

    fn learned_terms(&self) -> Markup {
        let ban = |term: &TermWeight| {
            let button = html! { button.quiet.small aria-label={ "Ban " (term.term) } { "Ban" } };
            html! { @if self.is_editable { (self.edit().body(json!({"ban": [term.term]})).form("action", button)) } }
        };
        let lists =
            [("Learned terms", &self.profile.strongest), ("Learned terms against it", &self.profile.strongest_against)];
        html! {
            @for (title, terms) in lists.into_iter().filter(|(_, terms)| !terms.is_empty()) {
                section.card { h2 { (title) } .two-columns { (evidence::weights(terms, ban)) } }
            }
        }
    }

    fn typed_terms(&self) -> Markup {
        let typed = &self.profile.typed;
        let banned = &self.profile.banned;
        let terms = typed.iter().map(|it| (&it.term, Some(it.weight))).chain(banned.iter().map(|term| (term, None)));
        let import = || Call::new("POST", format!("{}/terms", self.api)).seen(&self.seen).done(SAVED);
        let hint = "One a line, if you like with a weight or “ban” after a comma. A * stands for any letters.";
        html! {
            section.card {
                h2 { "Your terms" }
                @if typed.is_empty() && banned.is_empty() { p.muted { "Terms that you add or ban overrule what training learns." } }
                ul.typed { @for (term, weight) in terms.take(TYPED_SHOWN) { (self.typed_term(term, weight)) } }
                @if typed.len() + banned.len() > TYPED_SHOWN {
                    p.fine { "And " (ui::count(typed.len() + banned.len() - TYPED_SHOWN)) " more; add a term again to change its weight." }
                }
                @if self.is_editable {
                    (import().form("stack", html! {
                        input type="hidden" name="typed" value="true";
                        (field("Add terms", html! { textarea data-file rows="3" required placeholder="poker\nonline casino, 2" {} }, hint))
                        .row { button { "Add" } }
                    }))
                    (import().form("stack", html! {
                        (field("Or import a list", html! { input type="file" data-file required; }, ""))
                        .row { button { "Import" } }
                    }))
                }
            }
        }
    }

    /// A term without a weight is banned.
    fn typed_term(&self, term: &str, weight: Option<f64>) -> Markup {
        let forget = html! { button.quiet.small aria-label={ "Take back " (term) } { (ui::icon(ui::Icon::Close)) } };
        html! {
            li {
                span dir="auto" { (term) }
                @match weight {
                    None => (ui::badge(Tone::Bad, "Banned")),
                    Some(weight) => (self.edit().form("action", html! {
                        input.short type="number" step="any" required name={ "weights." (term) } value=(weight)
                            aria-label={ "Weight of " (term) } readonly[!self.is_editable] data-submit;
                    })),
                }
                @if self.is_editable { (self.edit().body(json!({"forget": [term]})).form("action", forget)) }
            }
        }
    }
}

fn settings(category: &CategoryView, api: &str, seen: &Seen, mut others: Vec<CategoryView>) -> Markup {
    others.retain(|other| other.name != category.name);
    let parent = category_select(
        "parent",
        category.parent.as_deref().unwrap_or_default(),
        &[("", "Nothing: at the top")],
        &others,
    );
    let share = html! { input name="share" type="number" min="1" max="100" required value=(category.share); };
    let least_pages = html! { input name="least_pages" type="number" min="0" required value=(category.least_pages); };
    let fields = html! {
        h2 { "Settings" }
        (field("Description", html! { textarea name="description" rows="2" maxlength="2000" { (category.description) } }, ""))
        (field("Below", parent, ""))
        (field("Share of pages, in %", share, "A site takes the category when so many of its pages do."))
        (field("Least number of pages", least_pages, "With 0, two are needed, unless the site has only one."))
        .row { button { "Save" } }
    };
    Call::new("PATCH", api).seen(seen).done("The category is saved.").form("card", fields)
}
