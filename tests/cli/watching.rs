//! Watched services: alerts, the monthly report and the metrics.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::console::Client;
use crate::support::*;

/// A watched service whose requests of one kind can be made to fail, and a webhook.
struct Watched {
    deepsonde: Deepsonde,
    site: Site,
    failing: Arc<Mutex<&'static str>>,
    webhook: Site,
}

impl Watched {
    fn new(webhook: AtFirst) -> Self {
        let failing = Arc::new(Mutex::new("nothing"));
        let current = failing.clone();
        let site = Site::new(move |request| match request.parameter("request") == *current.lock().unwrap() {
            true => exception("out of order"),
            false => wms(request),
        });
        let webhook = Site::on_host(2, move |_| webhook.then(Reply::empty(204)));
        let deepsonde = Deepsonde::new();
        deepsonde.settings(&format!("[alerts]\nwebhooks = [\"{}\"]", webhook.url("/hook/s3cr3t")));
        deepsonde.ok(&["add", &site.url("/wms")]);
        deepsonde.ok(&["watch", "127.0.0.1", "--every", "1m"]);
        Self { deepsonde, site, failing, webhook }
    }

    /// Gives what the last check said.
    fn check_while_failing(&self, request: &'static str, times: usize) -> String {
        *self.failing.lock().unwrap() = request;
        (0..times).fold(String::new(), |_, _| self.deepsonde.ok(&["check", "--all"]).stderr)
    }

    fn alerts(&self) -> Vec<Value> {
        self.webhook.requests().iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
    }
}

fn never() -> AtFirst {
    AtFirst::new(0, Reply::empty(503))
}

#[test]
fn a_confirmed_outage_sends_one_alert_and_its_end_another_and_a_single_failure_none() {
    let watched = Watched::new(never());
    for (failing, checks) in [("nothing", 1), ("GetCapabilities", 1), ("nothing", 2), ("GetMap", 1), ("nothing", 1)] {
        watched.check_while_failing(failing, checks);
    }
    assert!(watched.alerts().is_empty());
    for (failing, checks) in [("GetCapabilities", 4), ("nothing", 3), ("GetMap", 3)] {
        watched.check_while_failing(failing, checks);
    }
    let alerts = watched.alerts();
    assert_eq!(texts(&alerts, "event"), ["failing", "recovered", "failing"]);
    assert_eq!(alerts[0]["url"], watched.site.url("/wms"));
    assert!(texts(&alerts, "text")[0].contains("out of order") && texts(&alerts, "reason")[2].contains("no pictures"));
}

#[test]
fn an_alert_that_was_not_taken_outlasts_the_process_and_run_sends_it() {
    let watched = Watched::new(AtFirst::new(1, Reply::empty(503)));
    let said = watched.check_while_failing("GetCapabilities", 2);
    assert!(said.contains("the webhook at 127.0.0.2 was not sent") && !said.contains("s3cr3t"), "{said}");
    let _running = watched.deepsonde.start(&["run", &watched.site.url("/wms"), "--listen", "127.0.0.1:0"]);
    wait_until("the alert is sent again", || watched.alerts().len() == 2);
    assert_eq!(watched.alerts()[0], watched.alerts()[1]);
}

/// Takes one message by SMTP.
fn receive_mail(listener: &TcpListener) -> String {
    let mut stream = listener.accept().unwrap().0;
    let mut message = None::<String>;
    stream.write_all(b"220 ready\r\n").unwrap();
    for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
        match (&mut message, line.as_str()) {
            (Some(_), ".") => break,
            (Some(message), line) => *message += &format!("{line}\n"),
            (None, "DATA") => {
                message = Some(String::new());
                stream.write_all(b"354 go on\r\n").unwrap();
            }
            (None, _) => stream.write_all(b"250 ok\r\n").unwrap(),
        }
    }
    stream.write_all(b"250 taken\r\n").unwrap();
    message.unwrap()
}

#[test]
fn an_alert_goes_out_by_e_mail() {
    let watched = Watched::new(never());
    watched.deepsonde.settings("[alerts]\nemail_to = [\"gis@example.org\"]");
    watched.deepsonde.fails(&["watch"], 2, "also needs smtp and email_from");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    watched.deepsonde.settings(&format!(
        "[alerts]\nemail_to = [\"gis@example.org\"]\nemail_from = \"deepsonde@example.org\"\nsmtp = \"smtp://{}\"",
        listener.local_addr().unwrap()
    ));
    let server = std::thread::spawn(move || receive_mail(&listener));
    assert!(!watched.check_while_failing("GetCapabilities", 2).contains("warning"));
    let mail = server.join().unwrap();
    assert!(
        mail.contains("To: gis@example.org") && mail.contains("/wms is failing") && mail.contains("out of order"),
        "{mail}"
    );
}

#[test]
fn a_watched_service_is_due_at_its_interval_and_others_are_not() {
    let watched = Watched::new(never());
    let other = Site::on_host(3, wms);
    watched.deepsonde.ok(&["add", &other.url("/wms")]);
    assert!(watched.deepsonde.ok(&["check"]).stderr.contains("Checked 2 services"));
    watched.deepsonde.change_store("UPDATE addresses SET due_at = due_at - 60000");
    assert!(watched.deepsonde.ok(&["check"]).stderr.contains("Checked 1 service"));
    watched.deepsonde.fails(&["watch", "127.0.0.1", "--every", "5s"], 2, "from a minute to a day");
    assert!(watched.deepsonde.json(&["watch", "127.0.0.1", "--stop"]).is_empty());
}

#[test]
fn an_outage_shows_in_the_uptime_the_report_and_the_metrics() {
    let watched = Watched::new(never());
    for (failing, checks) in [("nothing", 1), ("GetCapabilities", 2), ("nothing", 1)] {
        watched.check_while_failing(failing, checks);
    }
    let deepsonde = &watched.deepsonde;
    let line = deepsonde.json(&["report", "--watched"]).remove(0);
    assert_eq!((&line["outages"], &line["checks"]), (&json!(1), &json!(4)));
    assert!(line["uptime"].as_f64().is_some_and(|share| share > 0.0 && share < 1.0), "{line}");
    assert!(deepsonde.json(&["report", "--month", "2020-01"]).is_empty());
    deepsonde.fails(&["report", "--month", "May"], 2, "2026-12");

    let served = Served::new(deepsonde);
    let viewer = Client::in_role(deepsonde, &served, "viewer");
    let id = line["id"].as_str().unwrap();
    assert!(served.json(&format!("/api/services/{id}"))["uptime"].as_f64().is_some_and(|share| share < 1.0));
    let csv = viewer.page("/api/report");
    assert!(csv.contains("month,id,url") && csv.contains(&format!("{id},{}", watched.site.url("/wms"))), "{csv}");
    assert!(viewer.page("/console/report").contains(&watched.site.url("/wms")));
    let metrics = Client::of(&served).page("/metrics");
    let sample =
        format!("deepsonde_service_up{{service=\"{id}\",kind=\"wms\",url=\"{}\"}} 1", watched.site.url("/wms"));
    assert!(metrics.contains(&sample) && metrics.contains("deepsonde_services{state=\"up\"} 1"), "{metrics}");
}
