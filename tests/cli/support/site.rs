//! A web server on loopback that answers from a function and remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use url::Url;

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    pub at: Instant,
    pub body: String,
    headers: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

pub struct Site {
    origin: String,
    is_stopped: Arc<AtomicBool>,
    listening: JoinHandle<()>,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.url.path()
    }

    /// The value of a query parameter, whose name may be in any letter case; empty if there is none.
    pub fn parameter(&self, name: &str) -> String {
        let found = self.url.query_pairs().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.into_owned()).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    }

    /// The address of a path on the site that was asked.
    pub fn here(&self, path: &str) -> String {
        format!("{}{path}", self.url.origin().ascii_serialization())
    }
}

impl Reply {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: vec![("Content-Type".into(), media_type.into())], body: body.into() }
    }

    pub fn html(body: impl Into<Vec<u8>>) -> Self {
        Self::new("text/html", body)
    }

    pub fn xml(body: impl Into<Vec<u8>>) -> Self {
        Self::new("text/xml", body)
    }

    pub fn json(body: &serde_json::Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    /// An answer with no body.
    pub fn empty(status: u16) -> Self {
        Self::new("text/plain", "").status(status)
    }

    pub fn redirect(status: u16, to: &str) -> Self {
        Self::empty(status).header("Location", to)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

/// An answer that a server gives only for the first few requests.
pub struct AtFirst {
    reply: Reply,
    left: AtomicI32,
}

impl AtFirst {
    pub fn new(times: i32, reply: Reply) -> Self {
        Self { reply, left: AtomicI32::new(times) }
    }

    pub fn then(&self, later: Reply) -> Reply {
        if self.left.fetch_sub(1, Ordering::SeqCst) > 0 { self.reply.clone() } else { later }
    }
}

impl Site {
    pub fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::on_host(1, answer)
    }

    /// On 127.0.0.`number`, which a crawler takes for another host.
    pub fn on_host(number: u8, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(format!("127.0.0.{number}:0")).unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let (log, is_stopped) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicBool::new(false)));
        let (shared, must_stop) = (Arc::new((origin.clone(), log.clone(), answer)), is_stopped.clone());
        let listening = std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !must_stop.load(Ordering::SeqCst)) {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    let (origin, log, answer) = &*shared;
                    let request = receive(&stream, origin)?;
                    log.lock().unwrap().push(request.clone());
                    send(&stream, &answer(&request)).ok()
                });
            }
        });
        Self { origin, is_stopped, listening, log }
    }

    /// Closes the port, so that connections are refused.
    pub fn stop(self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener.
        drop(TcpStream::connect(self.origin.trim_start_matches("http://")));
        self.listening.join().unwrap();
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    /// How often a path was asked for, with any query.
    pub fn hits(&self, path: &str) -> usize {
        self.log.lock().unwrap().iter().filter(|request| request.path() == path).count()
    }
}

fn receive(stream: &TcpStream, origin: &str) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let target = head.first()?.split(' ').nth(1)?;
    let headers = head.iter().filter_map(|line| line.split_once(": ").map(|(name, value)| (name.into(), value.into())));
    // A proxy is asked for whole addresses.
    let url = if target.starts_with('/') { format!("{origin}{target}") } else { target.into() };
    let mut request =
        Request { url: url.parse().ok()?, headers: headers.collect(), at: Instant::now(), body: String::new() };
    let length = request.header("content-length").parse().unwrap_or(0);
    reader.take(length).read_to_string(&mut request.body).ok()?;
    Some(request)
}

fn send(mut stream: &TcpStream, reply: &Reply) -> std::io::Result<()> {
    let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let (status, length) = (reply.status, reply.body.len());
    let head = format!("HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n");
    stream.write_all(&[head.as_bytes(), &reply.body].concat())
}
