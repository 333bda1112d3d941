//! Forms that call the API, and their fields. `assets/calls.js` says how fields become a request.

use maud::{Markup, Render, html};
use serde_json::Value;
use sites::CategoryView;
use sites::seen::Seen;

/// With more categories than there are digit keys, a field to find them by is offered.
const DIGIT_KEYS: usize = 9;

/// A request to the API, and what follows it. By default the page is brought up to date.
#[derive(Default)]
pub struct Call {
    route: String,
    body: Option<String>,
    version: Option<String>,
    question: Option<String>,
    done: Option<String>,
    next: Option<String>,
    undo: Option<String>,
    secret: Option<&'static str>,
    stays: bool,
}

impl Call {
    pub fn new(method: &str, path: impl AsRef<str>) -> Self {
        Self { route: format!("{method} {}", path.as_ref()), ..Self::default() }
    }

    /// What is sent besides the fields.
    pub fn body(self, body: Value) -> Self {
        Self { body: Some(body.to_string()), ..self }
    }

    /// The call is refused if what the page shows has changed since.
    pub fn seen(self, seen: &Seen) -> Self {
        Self { version: Some(seen.to_string()), ..self }
    }

    pub fn confirm(self, question: impl Into<String>) -> Self {
        Self { question: Some(question.into()), ..self }
    }

    /// The message of success, in which `{field}` stands for a field of the answer.
    pub fn done(self, message: impl Into<String>) -> Self {
        Self { done: Some(message.into()), ..self }
    }

    /// The page to go to, in which `{field}` stands for a field of the answer.
    pub fn next(self, path: impl Into<String>) -> Self {
        Self { next: Some(path.into()), ..self }
    }

    pub fn undo(self, call: Self) -> Self {
        Self { undo: Some(call.route), ..self }
    }

    /// The field of the answer that is shown once, to be copied.
    pub fn secret(self, field: &'static str) -> Self {
        Self { secret: Some(field), ..self }
    }

    /// Leaves the page as it is.
    pub fn stay(self) -> Self {
        Self { stays: true, ..self }
    }

    pub fn form(self, class: &str, content: Markup) -> Markup {
        html! {
            // Until the script takes over, this method sends nothing and leaves what was typed in the form.
            form class=(class) method="dialog" autocomplete="off" data-call=(self.route) data-body=[self.body]
                data-version=[self.version] data-confirm=[self.question] data-done=[self.done] data-next=[self.next] data-undo=[self.undo]
                data-secret=[self.secret] data-stay[self.stays] { (content) }
        }
    }

    pub fn button(self, class: &str, label: impl Render) -> Markup {
        self.form("action", html! { button class=(class) { (label) } })
    }
}

pub fn field(label: &str, control: Markup, hint: &str) -> Markup {
    html! { label.field { span { (label) } (control) @if !hint.is_empty() { small { (hint) } } } }
}

pub fn submit(label: &str) -> Markup {
    html! { .row { button.primary { (label) } } }
}

/// `choices` are values with their labels.
pub fn select<'a>(name: &str, chosen: &str, choices: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    html! {
        select name=(name) {
            @for (value, label) in choices { option value=(value) selected[value == chosen] { (label) } }
        }
    }
}

/// The categories that are not deleted, after some `other` choices.
pub fn category_select(name: &str, chosen: &str, other: &[(&str, &str)], all: &[CategoryView]) -> Markup {
    let live = all.iter().filter(|it| !it.deleted).map(|it| (it.name.as_str(), it.name.as_str()));
    select(name, chosen, other.iter().copied().chain(live))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shortcuts {
    None,
    /// One for each of the first nine categories, and `/` to find another.
    Digits,
}

/// Check boxes for `categories`: the chosen ones first, then the `likely` ones.
pub fn category_picker(all: &[CategoryView], chosen: &[String], likely: &[&String], shortcuts: Shortcuts) -> Markup {
    let has_keys = shortcuts == Shortcuts::Digits;
    let mut names: Vec<&String> = all.iter().filter(|it| !it.deleted).map(|it| &it.name).collect();
    names.sort_by_key(|name| (!chosen.contains(name), likely.iter().position(|it| it == name).unwrap_or(usize::MAX)));
    html! {
        fieldset.picker {
            legend.unseen { "Categories" }
            @if names.is_empty() { p.muted { "There are no categories yet. " a href="/console/categories" { "Create one" } "." } }
            .chips {
                @for (at, name) in names.iter().enumerate() {
                    @let key = (has_keys && at < DIGIT_KEYS).then_some(at + 1);
                    label.chip {
                        input type="checkbox" name="categories[]" value=(name) checked[chosen.contains(name)] data-key=[key];
                        span dir="auto" { (name) }
                        @if let Some(key) = key { kbd aria-hidden="true" { (key) } }
                    }
                }
            }
            @if names.len() > DIGIT_KEYS {
                input type="search" data-find data-key=[has_keys.then_some("/")] placeholder="Find a category" aria-label="Find a category";
            }
        }
    }
}
