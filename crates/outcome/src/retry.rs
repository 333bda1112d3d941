//! When to ask again. All tasks climb one ladder of pauses, and differ only in how far.

use std::time::Duration;

use crate::{Failure, Prospect};

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// In seconds. The first outlasts a hiccup and falls within the running command; together they take three weeks.
const PAUSES: [u64; 10] = [2, 10 * MINUTE, HOUR, 3 * HOUR, 9 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 7 * DAY];
/// Most doubtful answers are meant, and each retry costs a stranger a request.
const RETRIES_IF_DOUBTFUL: usize = 3;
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
    let retries = match failure.cause.prospect() {
        _ if patience == Patience::Full => PAUSES.len(),
        Prospect::Passing => PAUSES.len(),
        Prospect::Doubtful => RETRIES_IF_DOUBTFUL,
        Prospect::Barred | Prospect::Pointless | Prospect::Final => 0,
    };
    let usual = Duration::from_secs(*PAUSES[..retries].get(earlier as usize)?);
    let pause = usual.max(failure.least_pause.min(LONGEST_PAUSE));
    (patience != Patience::Brief || pause <= LONGEST_WAIT).then_some(pause)
}

/// The pause before the second retry, for a failure that a quick one will not mend.
pub const fn slow_pause() -> Duration {
    Duration::from_secs(PAUSES[1])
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
    fn passing_trouble_is_given_three_weeks_and_a_last_word_none() {
        let total: u64 = pauses(&Failure::new(Cause::Timeout, ""), Patience::Usual).iter().sum();
        assert_eq!(total / DAY, 21);
        assert_eq!(pauses(&Failure::new(Cause::NoService, ""), Patience::Usual), [2, 600, 3600]);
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
