//! Intermediate certificates that a server should have sent, fetched from where its certificate points.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{HOST, LOCATION, PROXY_AUTHORIZATION, USER_AGENT};
use http::{HeaderValue, Request, Response};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use openssl::nid::Nid;
use openssl::pkcs7::Pkcs7;
use openssl::x509::X509;
use url::{Position, Url};

use super::dial::{Dialer, uri_of};
use super::guard::Trust;
use super::stream::Stream;
use super::tls::{UNKNOWN_ISSUER, Unverified, Verdict};
use crate::error::FetchError;
use crate::memo::{BRIEFLY, Lifetimes, Memo};

/// Real chains have one or two intermediates.
const MAX_MISSING: usize = 3;
const MAX_REDIRECTS: usize = 3;
/// A certificate takes 2 KiB, and a bundle holds a few.
const MAX_BYTES: usize = 64 << 10;
/// A few hundred intermediates sign nearly all of the web.
const POINTERS_KEPT: usize = 512;
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// The part of a request's time that one pointer may take, so that the failure is named as the certificate's.
const TIME_SHARE: f64 = 0.33;

pub(crate) struct Issuers {
    dialer: Arc<Dialer>,
    user_agent: HeaderValue,
    timeout: Duration,
    known: Memo<Arc<[X509]>>,
}

impl Issuers {
    pub fn new(dialer: Arc<Dialer>, user_agent: HeaderValue, request_timeout: Duration) -> Self {
        let known = Memo::new(POINTERS_KEPT, Lifetimes { success: LIFETIME, failure: BRIEFLY });
        Self { dialer, user_agent, timeout: request_timeout.mul_f64(TIME_SHARE), known }
    }

    /// The connection, once its chain leads to a root.
    pub(super) async fn complete(&self, unverified: Unverified) -> Result<Stream, FetchError> {
        let mut fetched = Vec::new();
        let mut verdict = unverified.verify_with(&fetched)?;
        for _ in 0..MAX_MISSING {
            let Verdict::EndsAt(last, unverified) = verdict else { break };
            fetched.extend_from_slice(&self.issuers_of(&last).await?);
            verdict = unverified.verify_with(&fetched)?;
        }
        match verdict {
            Verdict::Trusted(stream) => Ok(stream),
            Verdict::EndsAt(..) => Err(FetchError::Certificate(UNKNOWN_ISSUER.into())),
        }
    }

    async fn issuers_of(&self, certificate: &X509) -> Result<Arc<[X509]>, FetchError> {
        let pointer = pointer_in(certificate).ok_or_else(|| FetchError::Certificate(UNKNOWN_ISSUER.into()))?;
        let download = async {
            let in_time = tokio::time::timeout(self.timeout, self.download(pointer.clone())).await;
            Ok(certificates_in(&in_time.unwrap_or(Err(FetchError::Timeout(self.timeout)))?).into())
        };
        self.known.get_or_ask(pointer.as_str(), download).await.map_err(|error| {
            let host = pointer.host_str().unwrap_or_default();
            let cause = error.cause();
            FetchError::Certificate(format!("{UNKNOWN_ISSUER}, and cannot be fetched from {host} ({cause})"))
        })
    }

    async fn download(&self, mut url: Url) -> Result<Bytes, FetchError> {
        for _ in 0..=MAX_REDIRECTS {
            let answer = self.get(&url).await?;
            if answer.status().is_success() {
                let body = Limited::new(answer.into_body(), MAX_BYTES).collect().await;
                return body.map(|body| body.to_bytes()).map_err(|error| FetchError::of_exchange(&*error));
            }
            let location = answer.headers().get(LOCATION).and_then(|location| url.join(location.to_str().ok()?).ok());
            url = location.filter(is_plain_http).ok_or(FetchError::Status(answer.status().as_u16()))?;
        }
        Err(FetchError::Redirects)
    }

    /// Whoever runs a server chooses the pointer, so it passes the guard like any link.
    async fn get(&self, url: &Url) -> Result<Response<Incoming>, FetchError> {
        let target = uri_of(url)?;
        let stream = self.dialer.open(&target, Trust::Stranger).await?;
        let mut request = Request::builder()
            .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
            .header(USER_AGENT, &self.user_agent);
        if let Some(login) = self.dialer.proxy_login_for(&target) {
            request = request.header(PROXY_AUTHORIZATION, login);
        }
        let request = match self.dialer.forwarder_of(&target) {
            Some(_) => request.uri(target),
            None => request.uri(&url[Position::BeforePath..Position::AfterQuery]),
        };
        let request = request.body(Empty::<Bytes>::new()).map_err(|error| FetchError::Setup(error.to_string()))?;
        let broken = |error: hyper::Error| FetchError::of_exchange(&error);
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(broken)?;
        tokio::spawn(connection);
        sender.send_request(request).await.map_err(broken)
    }
}

/// Browsers follow no other pointer: one with TLS could need a certificate fetched in turn.
fn is_plain_http(url: &Url) -> bool {
    url.scheme() == "http"
}

fn pointer_in(certificate: &X509) -> Option<Url> {
    let pointers = certificate.authority_info()?;
    let issuers = pointers.iter().filter(|pointer| pointer.method().nid() == Nid::AD_CA_ISSUERS);
    issuers.filter_map(|pointer| pointer.location().uri()?.parse().ok()).find(is_plain_http)
}

/// RFC 5280 allows one certificate or a PKCS #7 bundle, both in DER; some authorities serve PEM.
fn certificates_in(bytes: &[u8]) -> Vec<X509> {
    let bundled = || {
        let bundle = Pkcs7::from_der(bytes).ok()?;
        Some(bundle.signed()?.certificates()?.iter().map(ToOwned::to_owned).collect())
    };
    let single = X509::from_der(bytes).ok().map(|certificate| vec![certificate]);
    single.or_else(bundled).or_else(|| X509::stack_from_pem(bytes).ok()).unwrap_or_default()
}
