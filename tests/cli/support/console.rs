//! A client of the console, logged in or not.

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use super::{Deepsonde, Outcome, Served, texts};

pub const PASSWORD: &str = "several plain words";

#[derive(Clone)]
pub struct Client {
    origin: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Answer {
    pub status: u16,
    pub body: String,
    pub headers: HeaderMap,
}

pub fn add_user(deepsonde: &Deepsonde, name: &str, role: &str) {
    let added = Outcome::of(&mut deepsonde.command(&["users", "add", name, "--role", role]), PASSWORD.as_bytes());
    assert_eq!(added.status, Some(0), "{}", added.stderr);
}

pub fn token(deepsonde: &Deepsonde, name: &str) -> String {
    deepsonde.ok(&["users", "token", name]).stdout.trim().into()
}

impl Client {
    pub fn of(served: &Served) -> Self {
        Self { origin: served.origin.clone(), headers: Vec::new() }
    }

    /// A new user, who is named after the role, with a token.
    pub fn in_role(deepsonde: &Deepsonde, served: &Served, role: &str) -> Self {
        add_user(deepsonde, role, role);
        Self::of(served).bearing(&token(deepsonde, role))
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut client = self.without(header);
        client.headers.push((header, value.into()));
        client
    }

    pub fn without(&self, header: &str) -> Self {
        Self { headers: self.headers.iter().filter(|(own, _)| *own != header).cloned().collect(), ..self.clone() }
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn try_login(&self, name: &str, password: &str, next: &str) -> Answer {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        let form = form.extend_pairs([("name", name), ("password", password), ("next", next)]).finish();
        self.with("content-type", "application/x-www-form-urlencoded").send("POST", "/login", form)
    }

    /// With a session's cookie, and the CSRF token that its pages hold.
    pub fn logged_in(&self, name: &str) -> Self {
        let answer = self.try_login(name, PASSWORD, "");
        let client = self.with("cookie", answer.header("set-cookie").split(';').next().unwrap());
        let page = client.send("GET", "/console/account", "").body;
        let token = page.split_once("name=\"csrf-token\" content=\"").unwrap().1.split('"').next().unwrap();
        client.with("x-csrf-token", token)
    }

    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Answer {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let (agent, request) = (ureq::Agent::from(config.build()), Request::builder().method(method));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let request = request.uri(format!("{}{path}", self.origin));
        let mut response = match method {
            "GET" | "DELETE" => agent.run(request.body(()).unwrap()).unwrap(),
            _ => agent.run(request.body(body.as_ref()).unwrap()).unwrap(),
        };
        let body = String::from_utf8_lossy(&response.body_mut().read_to_vec().unwrap()).into_owned();
        Answer { status: response.status().as_u16(), headers: response.headers().clone(), body }
    }

    /// `route` is a method and a path.
    pub fn call(&self, route: &str, body: Value) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        self.with("content-type", "application/json").send(method, path, body.to_string())
    }

    #[track_caller]
    pub fn ok(&self, route: &str, body: Value) -> Value {
        self.call(route, body).json()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), json!({}))
    }

    /// One text field of each of a list's results.
    #[track_caller]
    pub fn listed(&self, path: &str, field: &str) -> Vec<String> {
        texts(self.get(path)["results"].as_array().unwrap(), field)
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> String {
        let answer = self.send("GET", path, "");
        assert_eq!(answer.status, 200, "{path}: {}", answer.body);
        answer.body
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// As a browser sends it back.
    pub fn cookie(&self, name: &str) -> &str {
        let mut set = self.headers.get_all("set-cookie").iter().map(|value| value.to_str().unwrap());
        set.find(|cookie| cookie.starts_with(name)).unwrap().split(';').next().unwrap()
    }

    /// Of an answer that must be a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.body);
        if self.status == 204 { Value::Null } else { serde_json::from_str(&self.body).unwrap() }
    }

    #[track_caller]
    pub fn refuses(&self, status: u16, cause: &str) {
        assert!(self.status == status && self.body.contains(cause), "{}: {}", self.status, self.body);
    }
}
