use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use outcome::{Cause, Failure};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is a private address; give --allow-private to reach it")]
    Private(IpAddr),
    #[error("{0} is a private name, as it ends in no public suffix; give --allow-private to reach it")]
    PrivateName(String),
    #[error("{0} is a link-local or reserved address, which is refused even with --allow-private")]
    Reserved(IpAddr),
    #[error("only http and https addresses can be fetched")]
    Scheme,
    #[error("{robots} does not allow it: line {line_number} says \"Disallow: {pattern}\"")]
    Disallowed { robots: String, line_number: usize, pattern: String },
    #[error("the site's robots.txt cannot be read (status {0}), so nothing may be fetched for now")]
    RobotsUnavailable(u16),
    #[error("the name {0} was not found; check its spelling")]
    UnknownHost(String),
    #[error("the name server gave no answer for {0}; check the network and its DNS")]
    Resolver(String),
    #[error("no connection ({0}); check the address and the network")]
    NoRoute(String),
    #[error("no connection within {0:?}; check the address and the network")]
    ConnectTimeout(Duration),
    #[error("no connection ({0}); check the address and its port")]
    Refused(String),
    #[error("the proxy cannot be reached: {0}")]
    ProxyUnreachable(Box<Self>),
    #[error("the proxy gave no connection to the host ({0}); check the address, and the proxy's rules and login")]
    Proxy(String),
    #[error("the server's certificate is refused: {0}; an authority of your own can be named in SSL_CERT_FILE")]
    Certificate(String),
    #[error("the TLS handshake failed ({0}); the server must speak TLS 1.2 or later on this port")]
    Handshake(String),
    #[error("no complete answer within {0:?}; --timeout gives slow servers longer")]
    Timeout(Duration),
    #[error("the answer broke off ({0})")]
    Broken(String),
    #[error("the answer is over the limit of {} MiB", .0.div_ceil(1 << 20))]
    TooLarge(usize),
    #[error("it redirects without end")]
    Redirects,
    #[error("the server answers with status {0}")]
    Status(u16),
    #[error("the request cannot be made: {0}")]
    Setup(String),
    #[error("the host cannot be asked while the store fails: {0}")]
    Unbooked(String),
}

impl FetchError {
    pub fn cause(&self) -> Cause {
        match self {
            Self::Status(status) => Cause::Status(*status),
            Self::Private(_) | Self::PrivateName(_) | Self::Reserved(_) => Cause::PrivateAddress,
            Self::Scheme | Self::Setup(_) => Cause::BadRequest,
            Self::Unbooked(_) => Cause::Database,
            Self::Disallowed { .. } => Cause::Robots,
            Self::RobotsUnavailable(_) => Cause::RobotsUnavailable,
            Self::UnknownHost(_) => Cause::UnknownHost,
            Self::Resolver(_) => Cause::Resolver,
            Self::NoRoute(_) | Self::Refused(_) => Cause::NoConnection,
            Self::ProxyUnreachable(_) | Self::Proxy(_) => Cause::Proxy,
            Self::Certificate(_) => Cause::Certificate,
            Self::Handshake(_) => Cause::Handshake,
            Self::ConnectTimeout(_) | Self::Timeout(_) => Cause::Timeout,
            Self::Broken(_) => Cause::BrokenAnswer,
            Self::TooLarge(_) => Cause::TooLarge,
            Self::Redirects => Cause::RedirectLoop,
        }
    }

    /// Whether nothing at all came back from the host, so that our own network may be at fault. A host that refuses
    /// a connection has been reached; behind a proxy that refuses, none has.
    pub fn is_silence(&self) -> bool {
        matches!(
            self,
            Self::UnknownHost(_)
                | Self::Resolver(_)
                | Self::NoRoute(_)
                | Self::ConnectTimeout(_)
                | Self::ProxyUnreachable(_)
        )
    }

    pub fn failure(&self) -> Failure {
        Failure::new(self.cause(), self)
    }

    /// What the HTTP client reports: our own error, if the connection failed, or else a broken answer.
    pub(crate) fn of_exchange(error: &(dyn Error + 'static)) -> Self {
        let own = causes(error).find_map(|cause| cause.downcast_ref::<Self>());
        own.cloned().unwrap_or_else(|| Self::Broken(root_cause(error)))
    }
}

pub(crate) fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&cause| cause.source())
}

/// The outer errors only name the step that failed.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}
