//! The other ways of asking that a description offers.

use super::formats;
use super::plan::{Drawing, routes, systems, tile_sets};
use super::way::{Aspect, Route, Way};
use crate::{Crs, Dimension, Kind, time_steps};

/// Of systems, styles, formats and dimensions, only this many others are offered: each costs a stranger a request.
const OTHERS: usize = 3;

impl Drawing<'_> {
    /// Ways that differ from this one in a single aspect, the likeliest to help first.
    pub fn variations(&self) -> Vec<(Aspect, Way)> {
        let mut ways = Vec::new();
        let mut vary = |aspect, change: &dyn Fn(&mut Way)| {
            let mut way = self.way.clone();
            change(&mut way);
            ways.push((aspect, way));
        };
        let kind = self.endpoint.kind;
        for route in routes(self.endpoint, self.service, self.layer).into_iter().filter(|route| *route != self.route) {
            vary(if route == Route::Cache { Aspect::Cache } else { Aspect::Address }, &|way| way.route = Some(route));
        }
        for name in self.other_systems() {
            vary(Aspect::System, &|way| way.system = Some(name.into()));
        }
        for dimension in self.layer.dimensions.iter().take(OTHERS).filter(|_| kind != Kind::ArcGis) {
            for value in telling_values(dimension) {
                vary(Aspect::Dimension, &|way| way.values.extend([(dimension.name.clone(), value.clone())]));
            }
        }
        // Tile servers that list no style often want this name.
        let usual = (kind == Kind::Wmts && self.style().is_empty()).then_some("default");
        let styles = self.layer.styles.iter().map(|style| style.name.as_str()).chain(usual);
        for style in styles.filter(|style| *style != self.style()).take(OTHERS) {
            vary(Aspect::Style, &|way| way.style = Some(style.into()));
        }
        for format in self.other_formats() {
            vary(Aspect::Format, &|way| way.format = Some(format.into()));
        }
        if kind == Kind::Wmts || (kind == Kind::Wms && self.crs.north_first) {
            vary(Aspect::Axes, &|way| way.swaps_axes = !way.swaps_axes);
        }
        if kind == Kind::Wms && self.is_wms_13() {
            vary(Aspect::Version, &|way| way.version = Some("1.1.1".into()));
        }
        if kind == Kind::Wms && self.is_transparent() {
            vary(Aspect::Transparency, &|way| way.is_opaque = true);
        }
        ways
    }

    fn other_systems(&self) -> Vec<&str> {
        if let Some(own) = self.tiles {
            let sets = tile_sets(self.endpoint.kind, self.service, self.layer).into_iter();
            return sets.filter(|set| set.name != own.name).take(OTHERS).map(|set| set.name.as_str()).collect();
        }
        // Another name of the same system fails alike, unless its axes differ.
        let mut known = vec![(self.crs.code, self.crs.north_first)];
        let mut others = systems(self.endpoint.kind, self.service, self.layer);
        others.retain(|name| {
            let system = Crs::named(name).map(|crs| (crs.code, crs.north_first)).filter(|it| !known.contains(it));
            known.extend(system);
            system.is_some()
        });
        others.truncate(OTHERS);
        others
    }

    /// One of each other family, before the other flavours of any.
    fn other_formats(&self) -> Vec<&str> {
        let mut offered = formats::readable(self.offered_formats());
        if self.endpoint.kind == Kind::ArcGis && self.tiles.is_some() {
            return Vec::new();
        }
        let family = |format: &str| formats::preference(format).map(|(family, _)| family);
        let mut families = vec![family(self.format())];
        offered.retain(|format| *format != self.format());
        let (mut first, mut later) = (Vec::new(), Vec::new());
        for format in offered {
            let list = if families.contains(&family(format)) { &mut later } else { &mut first };
            list.push(format);
            families.push(family(format));
        }
        first.into_iter().chain(later).take(OTHERS).collect()
    }
}

/// The newest step is often announced before it has data, and some servers want even their default named.
fn telling_values(dimension: &Dimension) -> Vec<String> {
    let steps = time_steps(dimension);
    let last = steps.len().saturating_sub(1);
    let usual = steps.iter().position(|step| Some(step) == dimension.default.as_ref()).unwrap_or(last);
    let others = [usual.saturating_sub(1), last, last / 2, 0].into_iter().filter_map(|position| steps.get(position));
    let mut values: Vec<String> = Vec::new();
    for value in dimension.default.iter().chain(others) {
        if !values.contains(value) {
            values.push(value.clone());
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_named_and_then_the_step_before_it() {
        let years = Dimension { values: "2000/2010/P1Y".into(), default: Some("2008".into()), ..Dimension::default() };
        assert_eq!(telling_values(&years), ["2008", "2007", "2010", "2005", "2000"]);
        assert!(telling_values(&Dimension::default()).is_empty());
    }
}
