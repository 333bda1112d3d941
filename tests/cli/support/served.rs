//! A running portal, and requests to it.

use serde_json::Value;

use super::{Deepsonde, Running, wait_until};

pub struct Served {
    pub origin: String,
    pub agent: ureq::Agent,
    pub process: Running,
}

pub struct Answer {
    pub status: u16,
    pub media_type: String,
    pub body: String,
}

impl Served {
    pub fn new(deepsonde: &Deepsonde) -> Self {
        Self::with(deepsonde, &[])
    }

    pub fn with(deepsonde: &Deepsonde, flags: &[&str]) -> Self {
        Self::by(deepsonde, &[&["serve"], flags].concat())
    }

    /// By any command that serves.
    pub fn by(deepsonde: &Deepsonde, command: &[&str]) -> Self {
        let process = deepsonde.start(&[command, &["--listen", "127.0.0.1:0"]].concat());
        let origin = || {
            let said = process.stdout() + &process.stderr();
            let line = said.lines().find(|line| line.contains("Ctrl-C stops"))?;
            Some(format!("http://{}", line.split_once("http://")?.1.split_once('/')?.0))
        };
        wait_until("the portal listens", || origin().is_some());
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { origin: origin().unwrap(), agent, process }
    }

    /// By path or whole address.
    pub fn get(&self, path: &str) -> Answer {
        let address = format!("{}{}", self.origin, path.trim_start_matches(&self.origin));
        Answer::of(self.agent.get(url::Url::parse(&address).unwrap().as_str()).call().unwrap())
    }

    pub fn post(&self, path: &str, xml: &str) -> Answer {
        Answer::of(self.agent.post(format!("{}{path}", self.origin)).content_type("text/xml").send(xml).unwrap())
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        let answer = self.get(path);
        assert_eq!(answer.status, 200, "{path}: {}", answer.body);
        serde_json::from_str(&answer.body).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, path: &str, status: u16, cause: &str) {
        let answer = self.get(path);
        assert_eq!((answer.status, answer.media_type.as_str()), (status, "application/problem+json"), "{path}");
        let problem: Value = serde_json::from_str(&answer.body).unwrap();
        assert!(problem["detail"].as_str().unwrap().contains(cause), "{path}: {problem}");
    }
}

impl Answer {
    fn of(mut response: ureq::http::Response<ureq::Body>) -> Self {
        let media_type = response.headers()["content-type"].to_str().unwrap().into();
        Self { status: response.status().as_u16(), media_type, body: response.body_mut().read_to_string().unwrap() }
    }
}
