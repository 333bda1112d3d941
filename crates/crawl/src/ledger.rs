//! Writing visits to the store.

use store::{Address, Db};

use crate::Found;
use crate::traps::Traps;
use crate::visit::Visit;

/// Gives the services that are new.
pub fn record(db: &Db, visits: &[Visit], traps: &mut Traps, now: i64) -> store::Result<Vec<Found>> {
    let (mut links, mut found) = (Vec::<&Address>::new(), Vec::new());
    for visit in visits {
        db.end_visit(visit.id, &visit.ending, now)?;
        if let Some(surveyed) = &visit.surveyed {
            crate::survey::record(db, surveyed, &visit.ending, now)?;
        }
        let leads_elsewhere = |traps: &Traps| visit.links.iter().any(|link| !link.looped && !traps.holds(link));
        // A service in the footer of a calendar must not keep the calendar going.
        let is_fruitful = !visit.finds.is_empty() && visit.links.iter().any(|link| link.task.starts_with("service"));
        let is_followed = match &visit.footprint {
            Some(footprint) if is_fruitful => traps.reward(db, footprint).map(|()| true)?,
            Some(footprint) => traps.settle(db, footprint, leads_elsewhere)?,
            None => true,
        };
        links.extend(visit.links.iter().filter(|link| is_followed && !traps.holds(link)));
        for (endpoint, evidence) in &visit.finds {
            db.add_evidence(endpoint, evidence)?;
        }
        if let Some((endpoint, state, reason)) = &visit.refusal {
            db.refuse_endpoint(endpoint, *state, reason)?;
        }
        if let Some(entry) = &visit.entry {
            let registered = catalogue::register(db, entry)?;
            let new = || Found {
                endpoint: entry.endpoint.clone(),
                title: entry.about.title.clone(),
                layer_count: registered.layer_count,
            };
            found.extend(registered.is_new.then(new));
        }
    }
    links.sort_by(|a, b| a.id.cmp(&b.id).then(b.priority.total_cmp(&a.priority)));
    links.dedup_by_key(|link| link.id);
    db.enqueue(&links)?;
    let terms: Vec<&str> = visits.iter().flat_map(|visit| &visit.terms).map(String::as_str).collect();
    db.count_fruitful_terms(&terms)?;
    Ok(found)
}
