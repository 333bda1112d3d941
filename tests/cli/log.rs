//! The log: its levels and formats, and what `run` reports by itself.

use serde_json::Value;

use crate::support::*;

#[test]
fn verbose_logs_each_visit_with_its_time_and_json_makes_every_line_an_object() {
    let site = Site::new(|request| if request.path() == "/" { page("home", ["/gone"]) } else { Reply::empty(404) });
    assert!(!Deepsonde::new().ok(&["crawl", &site.url("/")]).stderr.contains("DEBUG"));
    let said = Deepsonde::new().ok(&["crawl", &site.url("/"), "-v", "--log-format", "json"]).stderr;
    let entries: Vec<Value> = said.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let gone = entries.iter().find(|entry| entry["url"] == site.url("/gone")).unwrap();
    assert_eq!([&gone["level"], &gone["message"], &gone["cause"]], ["DEBUG", "given up", "status 404"]);
    assert!(gone["timestamp"].as_str().unwrap().ends_with('Z'));
    assert!(texts(&entries, "message").iter().any(|message| message.starts_with("The catalogue holds")));

    let failed = Deepsonde::new().run(&["--log-format", "json", "restore", "missing"]).stderr;
    assert_eq!(serde_json::from_str::<Value>(&failed).unwrap()["level"], "ERROR");
}

#[test]
fn run_reports_a_failed_source_and_a_change_of_state_and_a_restart_asks_again_at_once() {
    let site = Site::new(|request| if request.path() == "/wms" { wms(request) } else { Reply::empty(404) });
    let deepsonde = Deepsonde::new();
    deepsonde.ok(&["add", &site.url("/wms")]);
    deepsonde.settings(&format!("[sources]\nuse = [\"registry\"]\nregistry_url = \"{}\"", site.url("/list")));
    for asked in [1, 2] {
        let running = deepsonde.start(&["run", "--listen", "127.0.0.1:0"]);
        wait_until("the failure is reported", || running.stderr().contains("WARN the job failed"));
        wait_until("the check is reported", || asked > 1 || running.stderr().contains("to=\"draws\""));
        running.interrupt();
        assert_eq!(site.hits("/list"), asked);
    }
}
