//! The control that chooses a layer's time: a menu of a few steps, or a field into which any of many is typed.

use catalogue::Times;
use maud::{Markup, html};

/// A longer menu is slower to use than typing.
const MOST_LISTED: usize = 200;
const ALL_TIMES: &str = "All times";

/// Whether there is anything to choose.
pub fn has_choice(times: &Times<'_>) -> bool {
    times.line.listed(1).is_none_or(|steps| steps.len() > 1)
}

/// `chosen` is shown even if the layer has no such time.
pub fn time_field(times: &Times<'_>, chosen: Option<&str>) -> Markup {
    let chosen = chosen.or(times.usual.as_deref());
    let Some(mut steps) = times.line.listed(MOST_LISTED) else {
        let example = times.line.ends().map(|[_, last]| format!("{last:.10}")).unwrap_or_default();
        return html! {
            input name="time" value=[chosen] autocomplete="off" spellcheck="false" enterkeyhint="go" title=[range(times)]
                placeholder=(if times.usual.is_none() { ALL_TIMES } else { &example });
        };
    };
    steps.extend(chosen.filter(|chosen| !steps.iter().any(|step| step == chosen)).map(String::from));
    html! {
        select name="time" autocomplete="off" {
            @if times.usual.is_none() { option value="" { (ALL_TIMES) } }
            @for step in &steps { option value=(step) selected[chosen == Some(step)] { (step_label(step)) } }
        }
    }
}

/// What can be typed; `None` where a menu shows it.
pub fn range(times: &Times<'_>) -> Option<String> {
    let [first, last] = times.line.ends().filter(|_| times.line.listed(MOST_LISTED).is_none())?;
    Some(format!("Type a time from {} to {}.", step_label(&first), step_label(&last)))
}

/// Midnight says nothing.
pub fn step_label(step: &str) -> &str {
    step.split_once('T').filter(|(_, time)| time.chars().all(|c| "0:.Z".contains(c))).map_or(step, |(day, _)| day)
}
