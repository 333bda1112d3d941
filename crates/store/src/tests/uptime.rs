use super::Place;
use crate::{CHECKS_KEPT, Check, DAY, Db, HOUR, MINUTE, State};

/// The start of 31 December 2026.
const EVE: i64 = 20_818 * DAY;

fn check(db: &Db, at: i64, state: State) {
    db.add_check(1, &Check { at, state, milliseconds: state.is_reachable().then_some(40) }).unwrap();
}

#[test]
fn an_outage_weighs_by_its_length_in_each_month_however_many_checks_follow() {
    let place = Place::new();
    let test = |db: &Db| {
        check(db, EVE, State::Up);
        check(db, EVE + 18 * HOUR, State::Down);
        (0..200).for_each(|minute| check(db, EVE + 30 * HOUR + minute * MINUTE, State::Up));
        let now = EVE + 2 * DAY - 1;
        assert_eq!(db.recent_uptime(1, now)?, Some(0.75));
        let [december, january] =
            ["2026-12", "2027-01"].map(|month| db.uptime_in(1, month.parse().unwrap(), now).unwrap());
        assert_eq!((december.up_ms, december.known_ms, december.outages), (18 * HOUR, DAY, 1));
        assert_eq!((january.up_ms, january.known_ms, january.checks, january.outages), (18 * HOUR, DAY, 200, 0));
        assert_eq!(db.checks(1, 1000)?.len(), CHECKS_KEPT);
        Ok(())
    };
    place.open().write(test).unwrap();
}

#[test]
fn time_in_which_nobody_checked_counts_neither_way() {
    let place = Place::new();
    let test = |db: &Db| {
        check(db, EVE + DAY, State::Up);
        check(db, EVE + 20 * DAY, State::Down);
        assert_eq!(db.recent_uptime(1, EVE + 22 * DAY - 1)?, Some(0.5));
        Ok(())
    };
    place.open().write(test).unwrap();
}
