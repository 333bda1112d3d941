//! When to ask again. All tasks climb one ladder of pauses, and differ only in how far.

use std::time::Duration;

use crate::{Failure, Prospect};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// In seconds. The first outlasts a hiccup and falls within the running command; together they take three weeks.
const PAUSES: [u64; 10] = [2, 10 * MINUTE, HOUR, 3 * HOUR, 9 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 7 * DAY];
/// Most doubtful answers are meant, and each retry costs a stranger a request. So these take every other pause, and
/// still outlast a weekend.
const RETRIES_IF_DOUBTFUL: u32 = 4;
/// A longer pause is not sat out by a command, a survey or a page that waits.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A server's wish for a longer pause is taken for a mistake.
const LONGEST_PAUSE: Duration = Duration::from_secs(30 * DAY);

/// How far up the ladder a task goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    /// Something waits for the answer.
    Brief,
    /// As far as the cause gives hope.
    Usual,
    /// It has worked before, so whatever is wrong now may be mended.
    Full,
}

/// The pause after a failure that follows `earlier` others in a row; `None` to give up.
pub fn pause(failure: &Failure, earlier: u32, patience: Patience) -> Option<Duration> {
    let rung = match failure.cause.prospect() {
        _ if patience == Patience::Full => earlier as usize,
        Prospect::Passing => earlier as usize,
        Prospect::Doubtful if earlier < RETRIES_IF_DOUBTFUL => 2 * earlier as usize,
        _ => return None,
    };
    let usual = Duration::from_secs(*PAUSES.get(rung)?);
    let pause = as_asked(usual, failure);
    (patience != Patience::Brief || pause <= LONGEST_WAIT).then_some(pause)
}

/// The pause, or a longer one that the server has asked for.
pub fn as_asked(pause: Duration, failure: &Failure) -> Duration {
    pause.max(failure.least_pause.min(LONGEST_PAUSE))
}

/// The next pause that is not sat out, for work that knows how long its last one took; `None` past the ladder's end.
pub fn pause_after(last: Duration) -> Option<Duration> {
    PAUSES.into_iter().map(Duration::from_secs).find(|pause| *pause > last.max(LONGEST_WAIT))
}

/// The next pause that is not sat out, for trouble that has lasted so long; `None` once it has outlasted the ladder.
/// Unlike a count of failures, this does not move when someone asks more often.
pub fn pause_in_trouble(lasted: Duration) -> Option<Duration> {
    let mut elapsed = Duration::ZERO;
    PAUSES.into_iter().map(Duration::from_secs).filter(|pause| *pause > LONGEST_WAIT).find(|pause| {
        elapsed += *pause;
        elapsed > lasted
    })
}

/// Asks, and asks again for as long as the pauses are brief and the trouble is of a kind that passes.
pub async fn briefly<T, F: Future<Output = T>>(
    mut ask: impl FnMut() -> F,
    failure_of: impl Fn(&T) -> Option<Failure>,
) -> T {
    let mut earlier = 0;
    loop {
        let answer = ask().await;
        let passing = failure_of(&answer).filter(|failure| failure.cause.prospect() == Prospect::Passing);
        match passing.and_then(|failure| pause(&failure, earlier, Patience::Brief)) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => return answer,
        }
        earlier += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    fn pauses(failure: &Failure, patience: Patience) -> Vec<u64> {
        (0..).map_while(|earlier| pause(failure, earlier, patience)).map(|pause| pause.as_secs()).collect()
    }

    #[test]
    fn trouble_is_given_up_by_how_long_it_has_lasted() {
        let after = |seconds| pause_in_trouble(Duration::from_secs(seconds)).map(|pause| pause.as_secs());
        assert_eq!([after(0), after(599), after(601), after(21 * DAY)], [600, 600, HOUR, 7 * DAY].map(Some));
        assert_eq!(after(22 * DAY), None);
    }

    #[test]
    fn passing_trouble_is_given_three_weeks_and_a_last_word_none() {
        let total: u64 = pauses(&Failure::new(Cause::Timeout, ""), Patience::Usual).iter().sum();
        assert_eq!(total / DAY, 21);
        assert_eq!(pauses(&Failure::new(Cause::NoService, ""), Patience::Usual), [2, HOUR, 9 * HOUR, 2 * DAY]);
        assert_eq!(pauses(&Failure::new(Cause::Status(404), ""), Patience::Usual), [0; 0]);
        assert_eq!(pauses(&Failure::new(Cause::Status(404), ""), Patience::Full).len(), 10);
    }

    #[test]
    fn a_pause_that_the_server_asks_for_is_kept_but_not_waited_out_if_long() {
        let busy = |seconds| Failure::new(Cause::Status(429), "").not_before(Duration::from_secs(seconds));
        assert_eq!(pauses(&busy(30), Patience::Brief), [30]);
        assert_eq!(pauses(&busy(7200), Patience::Brief), [0; 0]);
        assert_eq!(pauses(&busy(7200), Patience::Usual)[..4], [7200, 7200, 7200, 3 * HOUR]);
        assert_eq!(pauses(&busy(u32::MAX.into()), Patience::Usual)[0], 30 * DAY);
    }
}
