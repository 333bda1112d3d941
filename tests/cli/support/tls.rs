//! Certificates made on the spot, and a TLS front for a [`Site`].

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use openssl::asn1::Asn1Time;
use openssl::bn::BigNum;
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Private};
use openssl::rsa::Rsa;
use openssl::ssl::{Ssl, SslContext, SslContextBuilder, SslMethod, SslStream};
use openssl::x509::{X509, X509Extension, X509Name};

use super::Site;

const DAY: i64 = 86_400;

#[derive(Clone)]
pub struct Certificate {
    pub x509: X509,
    pub key: PKey<Private>,
}

/// What a certificate is to say. Extensions are written as in OpenSSL's configuration.
pub struct Draft {
    name: String,
    extensions: Vec<(&'static str, String)>,
    days_left: i64,
}

impl Draft {
    pub fn authority(name: &str) -> Self {
        Self { name: name.into(), extensions: vec![("basicConstraints", "critical,CA:TRUE".into())], days_left: 1 }
    }

    pub fn server(host: &str) -> Self {
        let form = if host.parse::<std::net::IpAddr>().is_ok() { "IP" } else { "DNS" };
        Self { name: host.into(), extensions: vec![("subjectAltName", format!("{form}:{host}"))], days_left: 1 }
    }

    pub fn pointing_to(mut self, issuer_url: &str) -> Self {
        self.extensions.push(("authorityInfoAccess", format!("caIssuers;URI:{issuer_url}")));
        self
    }

    pub fn expired(self) -> Self {
        Self { days_left: -1, ..self }
    }

    pub fn self_signed(self) -> Certificate {
        self.sign(None)
    }

    pub fn signed_by(self, issuer: &Certificate) -> Certificate {
        self.sign(Some(issuer))
    }

    fn sign(self, issuer: Option<&Certificate>) -> Certificate {
        let key = PKey::from_rsa(Rsa::generate(2048).unwrap()).unwrap();
        let mut name = X509Name::builder().unwrap();
        name.append_entry_by_text("CN", &self.name).unwrap();
        let name = name.build();
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        let mut x509 = X509::builder().unwrap();
        x509.set_version(2).unwrap();
        x509.set_serial_number(&BigNum::from_u32(fastrand::u32(1..)).unwrap().to_asn1_integer().unwrap()).unwrap();
        x509.set_subject_name(&name).unwrap();
        x509.set_issuer_name(issuer.map_or(&name, |issuer| issuer.x509.subject_name())).unwrap();
        x509.set_not_before(&Asn1Time::from_unix(now - 2 * DAY).unwrap()).unwrap();
        x509.set_not_after(&Asn1Time::from_unix(now + self.days_left * DAY).unwrap()).unwrap();
        x509.set_pubkey(&key).unwrap();
        for (extension, value) in &self.extensions {
            #[allow(deprecated, reason = "the issuer's pointer has no builder")]
            x509.append_extension(X509Extension::new(None, None, extension, value).unwrap()).unwrap();
        }
        x509.sign(issuer.map_or(&key, |issuer| &issuer.key), MessageDigest::sha256()).unwrap();
        Certificate { x509: x509.build(), key }
    }
}

/// Passes requests on to a site. It sends its own certificate and no other, gives no length for a body, and ends each
/// answer by hanging up, without `close_notify`.
pub struct TlsFront {
    origin: String,
    resumptions: Arc<AtomicUsize>,
}

impl TlsFront {
    pub fn new(site: &Site, certificate: &Certificate, configure: impl FnOnce(&mut SslContextBuilder)) -> Self {
        let mut context = SslContext::builder(SslMethod::tls_server()).unwrap();
        context.set_certificate(&certificate.x509).unwrap();
        context.set_private_key(&certificate.key).unwrap();
        configure(&mut context);
        let context = context.build();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let front = Self { origin: format!("https://{}", listener.local_addr().unwrap()), resumptions: Arc::default() };
        let resumptions = front.resumptions.clone();
        let behind = site.url("").replace("http://", "");
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Ok(mut stream) = Ssl::new(&context).unwrap().accept(stream) else { continue };
                resumptions.fetch_add(stream.ssl().session_reused().into(), SeqCst);
                let _ = relay(&mut stream, &behind);
            }
        });
        front
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn resumptions(&self) -> usize {
        self.resumptions.load(SeqCst)
    }
}

fn relay(client: &mut SslStream<TcpStream>, behind: &str) -> std::io::Result<()> {
    let lines = BufReader::new(&mut *client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: String = lines.map(|line| line + "\r\n").collect();
    let mut site = TcpStream::connect(behind)?;
    site.write_all(format!("{head}\r\n").as_bytes())?;
    let mut answer = String::new();
    site.read_to_string(&mut answer)?;
    client.write_all(answer.replacen("Content-Length", "Former-Length", 1).as_bytes())
}
