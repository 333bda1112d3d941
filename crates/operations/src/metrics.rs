//! The state of the catalogue and the crawl, in the text format of Prometheus.

use std::fmt::{Display, Write};

use store::{Db, State, StoredService, public_id};

pub const MEDIA_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

#[derive(Default)]
struct Gauges(String);

impl Gauges {
    /// Each sample has its labels, as [`labels`] writes them.
    fn add<V: Display>(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, V)>) {
        let _ = writeln!(self.0, "# HELP deepsonde_{name} {help}\n# TYPE deepsonde_{name} gauge");
        for (labels, value) in samples {
            let _ = writeln!(self.0, "deepsonde_{name}{labels} {value}");
        }
    }
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let escaped = |value: &str| value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let pairs: Vec<String> = pairs.iter().map(|(name, value)| format!("{name}=\"{}\"", escaped(value))).collect();
    format!("{{{}}}", pairs.join(","))
}

/// Anyone who may read the catalogue may read this, so a private service goes by its identifier alone.
fn labels_of(service: &StoredService) -> String {
    let url = if service.is_private { "" } else { service.endpoint.url.as_str() };
    labels(&[("service", &public_id(service.id)), ("kind", service.endpoint.kind.as_str()), ("url", url)])
}

/// `crawl` is a [`crawl::public_status`], which is slow to make and may be some seconds old.
pub fn text(db: &Db, crawl: &crawl::Status) -> store::Result<String> {
    let mut gauges = Gauges::default();
    let alone = |value: i64| [(String::new(), value)];
    let counts = db.services_by_state()?;
    let count = |state| counts.iter().find(|(own, _)| *own == state).map_or(0, |(_, count)| *count);
    gauges.add(
        "services",
        "Services in the catalogue.",
        State::OF_SERVICES.map(|state| (labels(&[("state", state.as_str())]), count(state))),
    );
    gauges.add("layers", "Layers in the catalogue.", alone(crawl.layers));
    gauges.add("pages", "Pages that the crawl has read.", alone(crawl.pages));
    gauges.add("queued_addresses", "Addresses that wait for the crawl.", alone(crawl.queued));
    let errors =
        crawl.troubles.errors.iter().map(|error| (labels(&[("cause", &error.cause.to_string())]), error.addresses));
    gauges.add("unread_addresses", "Addresses that were barred, deferred or given up.", errors);
    let jobs = db.jobs(store::now())?.into_iter().map(|job| (labels(&[("name", &job.name)]), job.failures));
    gauges.add("job_failures", "Runs of a job in a row that failed.", jobs);
    add_watched(db, &mut gauges)?;
    Ok(gauges.0)
}

fn add_watched(db: &Db, gauges: &mut Gauges) -> store::Result<()> {
    let [mut up, mut alarms, mut checked, mut times, mut uptimes]: [Vec<(String, f64)>; 5] = Default::default();
    for service in db.watched_services()? {
        let Some(last) = db.checks(service.id, 1)?.pop() else { continue };
        let sample = |value: f64| (labels_of(&service), value);
        up.push(sample(last.state.is_reachable().into()));
        alarms.push(sample(db.alarm(service.id)?.is_raised.into()));
        checked.push(sample((last.at / store::SECOND) as f64));
        times.extend(last.milliseconds.map(|milliseconds| sample(milliseconds as f64 / 1000.0)));
        uptimes.extend(db.recent_uptime(service.id, store::now())?.map(sample));
    }
    gauges.add("service_up", "Whether a watched service gave its description at its last check.", up);
    gauges.add("service_failing", "Whether two checks in a row have found a watched service failing.", alarms);
    gauges.add("service_checked_timestamp_seconds", "When a watched service was last checked.", checked);
    gauges.add("service_response_seconds", "How long its last description took.", times);
    gauges.add("service_uptime_ratio", "Its uptime over the last 30 days.", uptimes);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_text() {
        assert_eq!(labels(&[("url", "a\"}\\\nb")]), r#"{url="a\"}\\\nb"}"#);
    }
}
