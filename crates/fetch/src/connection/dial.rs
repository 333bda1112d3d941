//! Opens the way to a host: a TCP connection, or one through a proxy.

use std::convert::Infallible;
use std::error::Error;
use std::future::{Ready, ready};
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use http::uri::Scheme;
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tower::{Service, service_fn};
use url::{Position, Url};

use super::guard::{Guard, Trust, Way, host_of};
use super::names::Addresses;
use super::stream::Stream;
use super::tls::{self, Handshake};
use crate::error::{FetchError, causes, root_cause};
use crate::settings::Settings;

/// The part of a request's time that connecting may take. It ends first, so that silence is told from slowness.
const CONNECT_SHARE: f64 = 0.75;
const SOCKS_PORT: u16 = 1080;

pub(crate) struct Dialer {
    pub guard: Guard,
    connect_timeout: Duration,
}

/// The address as it is sent: without login and fragment.
pub(crate) fn uri_of(url: &Url) -> Result<Uri, FetchError> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(FetchError::Scheme);
    }
    let text = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
    Uri::try_from(text).map_err(|error| FetchError::Setup(format!("HTTP cannot carry this address ({error})")))
}

impl Dialer {
    pub fn new(settings: &Settings) -> Self {
        let proxies = match &settings.proxy {
            Some(proxy) => Matcher::builder().all(proxy.as_str()).build(),
            None => Matcher::from_env(),
        };
        Self {
            guard: Guard::new(settings.private.clone(), proxies),
            connect_timeout: settings.timeout.mul_f64(CONNECT_SHARE),
        }
    }

    /// The proxy that is sent this request itself, as an HTTP proxy is for an address without TLS.
    pub fn forwarder_of(&self, target: &Uri) -> Option<Intercept> {
        self.guard.proxy_for(target).filter(|proxy| forwards(proxy, target))
    }

    pub fn proxy_login_for(&self, target: &Uri) -> Option<HeaderValue> {
        self.forwarder_of(target)?.basic_auth().cloned()
    }

    pub async fn open(&self, target: &Uri, trust: Trust) -> Result<Stream, FetchError> {
        self.open_by(self.guard.admit(target, trust).await?, target, self.connect_timeout).await
    }

    pub async fn open_by(&self, way: Way, target: &Uri, limit: Duration) -> Result<Stream, FetchError> {
        match way {
            Way::Direct(addresses) => connect(addresses, port_of(target), limit).await,
            Way::Proxy { proxy, .. } => Box::pin(self.open_through(proxy, target, limit)).await,
        }
    }

    async fn open_through(&self, proxy: Intercept, target: &Uri, limit: Duration) -> Result<Stream, FetchError> {
        let to_proxy = self.open_proxy(proxy.uri(), limit).await;
        let to_proxy = to_proxy.map_err(|error| FetchError::ProxyUnreachable(error.into()))?;
        if forwards(&proxy, target) {
            return Ok(to_proxy.forwarding());
        }
        let tunnel = tunnel(&proxy, to_proxy, target.clone()).await;
        tunnel.map(TokioIo::into_inner).map_err(|error| FetchError::Proxy(root_cause(&*error)))
    }

    async fn open_proxy(&self, proxy: &Uri, limit: Duration) -> Result<Stream, FetchError> {
        let addresses = self.guard.addresses_of_configured(host_of(proxy)).await?;
        let plain = connect(addresses, port_of(proxy), limit).await?;
        if proxy.scheme() != Some(&Scheme::HTTPS) {
            return Ok(plain);
        }
        match tls::handshake(proxy, plain).await? {
            Handshake::Verified(secured) => Ok(secured),
            Handshake::LacksIssuer(_) => Err(FetchError::Certificate(tls::UNKNOWN_ISSUER.into())),
        }
    }
}

fn forwards(proxy: &Intercept, target: &Uri) -> bool {
    target.scheme() == Some(&Scheme::HTTP) && matches!(proxy.uri().scheme_str(), Some("http" | "https"))
}

fn port_of(target: &Uri) -> u16 {
    target.port_u16().unwrap_or(match target.scheme_str() {
        Some("https") => 443,
        Some("http") => 80,
        _ => SOCKS_PORT,
    })
}

/// Tries the addresses as a browser does, IPv4 beside IPv6.
async fn connect(addresses: Addresses, port: u16, limit: Duration) -> Result<Stream, FetchError> {
    let sockets: Vec<_> = addresses.iter().map(|address| SocketAddr::new(*address, port)).collect();
    let resolved = service_fn(move |_| ready(Ok::<_, Infallible>(sockets.clone().into_iter())));
    let mut connector = HttpConnector::new_with_resolver(resolved);
    connector.set_connect_timeout(Some(limit));
    connector.set_nodelay(true);
    let error = match connector.call(Uri::from_static("http://resolved")).await {
        Ok(connection) => return Ok(Stream::new(connection.into_inner())),
        Err(error) => error,
    };
    Err(match causes(&error).find_map(|cause| cause.downcast_ref()).map(io::Error::kind) {
        Some(ErrorKind::TimedOut) => FetchError::ConnectTimeout(limit),
        Some(ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset) => FetchError::Refused(root_cause(&error)),
        _ => FetchError::NoRoute(root_cause(&error)),
    })
}

/// The proxy resolves the name, also with SOCKS, as it does for a browser.
async fn tunnel(
    proxy: &Intercept,
    to_proxy: Stream,
    target: Uri,
) -> Result<TokioIo<Stream>, Box<dyn Error + Send + Sync>> {
    let mut to_proxy = Some(TokioIo::new(to_proxy));
    let opened = service_fn(move |_: Uri| -> Ready<io::Result<TokioIo<Stream>>> {
        ready(to_proxy.take().ok_or(ErrorKind::NotConnected.into()))
    });
    let address = proxy.uri().clone();
    Ok(match proxy.uri().scheme_str() {
        Some("socks4" | "socks4a") => SocksV4::new(address, opened).call(target).await?,
        Some("socks5" | "socks5h") => {
            let mut socks = SocksV5::new(address, opened);
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }
            socks.call(target).await?
        }
        _ => {
            let mut tunnel = Tunnel::new(address, opened);
            if let Some(login) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(login.clone());
            }
            tunnel.call(target).await?
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_sent_without_login_and_fragment() {
        let sent = |url: &str| uri_of(&url.parse().unwrap());
        assert_eq!(sent("https://ann:secret@[::1]:8443/a?b={c}#d").unwrap(), "https://[::1]:8443/a?b={c}");
        assert!(matches!(sent("ftp://example.org/"), Err(FetchError::Scheme)));
    }
}
