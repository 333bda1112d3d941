//! A usage report as an SVG picture: stacked bars by day, for requests and for bytes. Each request counts
//! once, so a site with several categories is drawn under all their names together.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;

use super::{Share, Usage};

/// Okabe and Ito's colours, which people with weak colour vision can tell apart; the last is for "others".
const COLOURS: [&str; 8] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"];
pub(super) const OTHERS: &str = "(others)";
const LEFT: f64 = 70.0;
const WIDTH: f64 = 620.0;
const HEIGHT: f64 = 190.0;
const DAY_LABELS: i32 = 7;
const LEGEND_LETTERS: usize = 28;

struct Panel {
    title: &'static str,
    top: f64,
    amount: fn(&Share) -> u64,
}

const PANELS: [Panel; 2] = [
    Panel { title: "Requests", top: 40.0, amount: |row| row.requests },
    Panel { title: "Bytes", top: 300.0, amount: |row| row.bytes },
];

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn short(number: f64) -> String {
    let units = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (size, unit) = units.into_iter().find(|(size, _)| number >= *size).unwrap_or((1.0, ""));
    format!("{}{unit}", (number / size * 10.0).round() / 10.0)
}

/// The round distance between grid lines of which four reach `highest`.
fn grid_step(highest: f64) -> f64 {
    let least = (highest / 4.0).max(1.0);
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 3.0, 5.0].into_iter().map(|factor| factor * power).find(|step| *step >= least).unwrap_or(10.0 * power)
}

impl Usage {
    /// A whole SVG document, which can also stand inside a page.
    pub fn chart(&self) -> String {
        let series = self.series();
        let mut svg = String::from(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 920 530\" role=\"img\" font-family=\"sans-serif\" \
             font-size=\"12\" fill=\"#222\"><title>Requests and bytes by category and day</title>\
             <rect width=\"920\" height=\"530\" fill=\"#fff\"/>\n",
        );
        PANELS.iter().for_each(|panel| svg += &self.panel(panel, &series));
        for (at, (name, colour)) in series.iter().zip(COLOURS).enumerate() {
            let y = 40 + 22 * at;
            let cut = if name.chars().count() > LEGEND_LETTERS { "…" } else { "" };
            let start = escaped(&name.chars().take(LEGEND_LETTERS).collect::<String>());
            svg += &format!("<rect x=\"710\" y=\"{y}\" width=\"14\" height=\"14\" fill=\"{colour}\"/>");
            svg += &format!("<text x=\"730\" y=\"{}\">{start}{cut}<title>{}</title></text>\n", y + 11, escaped(name));
        }
        svg + "</svg>\n"
    }

    /// The categories with most requests, and one for the rest.
    fn series(&self) -> Vec<&str> {
        let mut totals = BTreeMap::<&str, u64>::new();
        self.shares.iter().for_each(|share| *totals.entry(&share.categories).or_default() += share.requests);
        let mut names: Vec<&str> = totals.keys().copied().collect();
        names.sort_by_key(|name| (*name == OTHERS, std::cmp::Reverse(totals[name])));
        if names.len() > COLOURS.len() {
            names.splice(COLOURS.len() - 1.., [OTHERS]);
        }
        names
    }

    fn panel(&self, panel: &Panel, series: &[&str]) -> String {
        let mut stacks = BTreeMap::<Date, Vec<f64>>::new();
        for share in &self.shares {
            let at = series.iter().position(|name| *name == share.categories).unwrap_or(series.len() - 1);
            stacks.entry(share.day).or_insert_with(|| vec![0.0; series.len()])[at] += (panel.amount)(share) as f64;
        }
        let step = grid_step(stacks.values().map(|stack| stack.iter().sum()).fold(0.0, f64::max));
        let bottom = panel.top + HEIGHT;
        let scale = HEIGHT / (4.0 * step);
        let mut svg =
            format!("<text x=\"{LEFT}\" y=\"{}\" font-weight=\"bold\">{}</text>\n", panel.top - 14.0, panel.title);
        for value in (0..=4).map(|line| f64::from(line) * step) {
            let y = bottom - value * scale;
            svg += &format!("<path d=\"M{LEFT} {y:.1}h{WIDTH}\" stroke=\"#ddd\"/>");
            svg += &format!(
                "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{}</text>\n",
                LEFT - 8.0,
                y + 4.0,
                short(value)
            );
        }
        let (Some(&first), Some(&last)) = (stacks.keys().next(), stacks.keys().next_back()) else { return svg };
        // A day without requests keeps its place.
        let days = (last - first).get_days() + 1;
        let slot = WIDTH / f64::from(days.max(DAY_LABELS));
        for (day, stack) in &stacks {
            let (x, mut y) = (LEFT + slot * f64::from((*day - first).get_days()), bottom);
            for ((amount, name), colour) in
                stack.iter().zip(series).zip(COLOURS).filter(|((amount, _), _)| **amount > 0.0)
            {
                let left = x + slot * 0.1;
                let width = (slot * 0.8).max(1.0);
                let height = amount * scale;
                let name = escaped(name);
                y -= height;
                svg += &format!(
                    "<rect x=\"{left:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{colour}\">\
                     <title>{day}, {name}: {amount}</title></rect>\n"
                );
            }
        }
        for at in (0..days).step_by(days.unsigned_abs().div_ceil(DAY_LABELS.unsigned_abs()) as usize) {
            let (x, day) = (LEFT + slot * (f64::from(at) + 0.5), first.saturating_add(at.days()));
            svg += &format!("<text x=\"{x:.1}\" y=\"{}\" text-anchor=\"middle\">{day}</text>\n", bottom + 18.0);
        }
        svg
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_has_round_steps_and_short_labels() {
        assert_eq!([0.0, 7.0, 1100.0, 2100.0].map(grid_step), [1.0, 2.0, 300.0, 1000.0]);
        assert_eq!([950.0, 1250.0, 3e9].map(short), ["950", "1.3 k", "3 G"]);
    }
}
