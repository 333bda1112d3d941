//! When a watched service is worth an alert: once two checks in a row say that it has begun or ceased to fail.

use std::time::Duration;

use store::{Alarm, Alert, Db, State, StoredService};

/// Long enough for a hiccup to pass, and short beside the shortest interval.
pub(crate) const UNTIL_CONFIRMATION: Duration = Duration::from_secs(10);

/// What a check says of a watched service.
pub(crate) struct Verdict {
    pub is_failing: bool,
    pub state: State,
    pub reason: Option<String>,
}

/// The alarm after a check, and since when its verdict has held if that is now confirmed.
fn advance(alarm: Alarm, verdict: &Verdict, now: i64) -> (Alarm, Option<i64>) {
    let settled = Alarm { is_raised: verdict.is_failing, doubted_at: None, ..alarm };
    match alarm.doubted_at {
        _ if verdict.is_failing == alarm.is_raised => (settled, None),
        Some(since) => (settled, Some(since)),
        None => (Alarm { doubted_at: Some(now), ..alarm }, None),
    }
}

/// Gives whether the verdict waits for a check that confirms it.
pub(crate) fn record(
    db: &Db,
    service: &StoredService,
    alarm: Alarm,
    verdict: Verdict,
    now: i64,
) -> store::Result<bool> {
    let (alarm, confirmed) = advance(alarm, &verdict, now);
    db.save_alarm(service.id, alarm)?;
    if let Some(since) = confirmed {
        let Verdict { is_failing, state, reason } = verdict;
        let ogc::Endpoint { kind, url } = service.endpoint.clone();
        db.add_alert(
            &Alert { service: service.id, url, kind, title: service.label().into(), is_failing, state, reason, since },
            now,
        )?;
    }
    Ok(alarm.doubted_at.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The checks that send an alert, where `x` is a failed one.
    fn alerting(checks: &str) -> Vec<usize> {
        let mut alarm = Alarm::default();
        let alerts = |(_, check): &(usize, char)| {
            let confirmed;
            (alarm, confirmed) =
                advance(alarm, &Verdict { is_failing: *check == 'x', state: State::Up, reason: None }, 0);
            confirmed.is_some()
        };
        checks.char_indices().filter(alerts).map(|(at, _)| at).collect()
    }

    #[test]
    fn only_a_confirmed_change_alerts_and_only_once() {
        assert_eq!(alerting("..x..x.x."), [0; 0]);
        assert_eq!(alerting(".xxxx.xx..."), [2, 9]);
    }
}
