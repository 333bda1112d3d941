use std::error::Error;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use outcome::{Cause, Failure};

#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is a private address; give --allow-private to reach it")]
    Private(IpAddr),
    #[error("{0} is a link-local or reserved address, which is refused even with --allow-private")]
    Reserved(IpAddr),
    #[error("only http and https addresses can be fetched")]
    Scheme,
    #[error("{robots} does not allow it: line {line_number} says \"Disallow: {pattern}\"")]
    Disallowed { robots: String, line_number: usize, pattern: String },
    #[error("the site's robots.txt answers with status {0}, so nothing may be fetched for now")]
    RobotsUnavailable(u16),
    #[error("the name {0} was not found; check its spelling and the network")]
    UnknownHost(String),
    #[error("no connection ({cause}); check the address, the network and any proxy")]
    Unreachable { cause: String, is_refused: bool },
    #[error("no connection within {0:?}; check the address and the network")]
    ConnectTimeout(Duration),
    #[error("the proxy cannot be reached: {0}")]
    ProxyUnreachable(Box<Self>),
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
    #[error("requests cannot be set up ({0}); check the proxy and contact settings")]
    Setup(String),
    #[error("the host cannot be booked among the workers: {0}")]
    Unbooked(String),
}

impl FetchError {
    pub fn cause(&self) -> Cause {
        match self {
            Self::Status(status) => Cause::Status(*status),
            Self::Private(_) | Self::Reserved(_) => Cause::PrivateAddress,
            Self::Scheme | Self::Setup(_) => Cause::BadRequest,
            Self::Unbooked(_) => Cause::Database,
            Self::Disallowed { .. } => Cause::Robots,
            Self::RobotsUnavailable(_) => Cause::RobotsUnavailable,
            Self::UnknownHost(_) => Cause::UnknownHost,
            Self::Unreachable { .. } => Cause::NoConnection,
            Self::ConnectTimeout(_) | Self::Timeout(_) => Cause::Timeout,
            Self::ProxyUnreachable(_) => Cause::Proxy,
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
                | Self::Unreachable { is_refused: false, .. }
                | Self::ConnectTimeout(_)
                | Self::ProxyUnreachable(_)
        )
    }

    pub fn failure(&self) -> Failure {
        Failure::new(self.cause(), self)
    }

    pub(crate) fn from_transport(error: &reqwest::Error, timeout: Duration) -> Self {
        let causes = || std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
        if let Some(refusal) = causes().find_map(|cause| cause.downcast_ref::<Self>()) {
            return refusal.clone();
        }
        // The outer errors repeat the address, which may hold a key.
        let root = causes().skip(1).last().map_or_else(|| "unknown cause".into(), ToString::to_string);
        let refused = |cause: &io::Error| cause.kind() == io::ErrorKind::ConnectionRefused;
        let is_refused = causes().filter_map(|cause| cause.downcast_ref()).any(refused);
        match error {
            _ if error.is_timeout() && error.is_connect() => Self::ConnectTimeout(timeout),
            _ if error.is_timeout() => Self::Timeout(timeout),
            _ if error.is_builder() => Self::Setup(root),
            _ if error.is_connect() => Self::Unreachable { cause: root, is_refused },
            _ => Self::Broken(root),
        }
    }
}
