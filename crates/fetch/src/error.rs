use std::error::Error;
use std::io;
use std::net::IpAddr;
use std::time::Duration;

pub const PRIVATE_CAUSE: &str = "private address";

#[derive(Clone, Debug, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is a private address; give --allow-private to reach it")]
    Private(IpAddr),
    #[error("{0} is a link-local or reserved address, which is refused even with --allow-private")]
    Reserved(IpAddr),
    #[error("only http and https addresses can be fetched")]
    Scheme,
    #[error("the site's robots.txt does not allow it")]
    Disallowed,
    #[error("the site's robots.txt answers with status {0}, so nothing may be fetched for now")]
    RobotsUnavailable(u16),
    #[error("the name {0} was not found; check its spelling and the network")]
    UnknownHost(String),
    #[error("no connection ({cause}); check the address, the network and any proxy")]
    Unreachable { cause: String, is_refused: bool },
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
    /// Whether asking again later may go better.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Status(status) => matches!(status, 408 | 429 | 500 | 502..=504),
            Self::RobotsUnavailable(_)
            | Self::UnknownHost(_)
            | Self::Unreachable { .. }
            | Self::Timeout(_)
            | Self::Unbooked(_)
            | Self::Broken(_) => true,
            _ => false,
        }
    }

    /// A short name under which errors are counted.
    pub fn cause(&self) -> String {
        match self {
            Self::Status(status) => return format!("status {status}"),
            Self::Private(_) | Self::Reserved(_) => PRIVATE_CAUSE,
            Self::Scheme | Self::Setup(_) => "bad request",
            Self::Unbooked(_) => "database",
            Self::Disallowed => "robots.txt",
            Self::RobotsUnavailable(_) => "robots.txt unavailable",
            Self::UnknownHost(_) => "unknown host",
            Self::Unreachable { .. } => "no connection",
            Self::Timeout(_) => "timeout",
            Self::Broken(_) => "broken answer",
            Self::TooLarge(_) => "too large",
            Self::Redirects => "redirect loop",
        }
        .to_owned()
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
            _ if error.is_timeout() => Self::Timeout(timeout),
            _ if error.is_builder() => Self::Setup(root),
            _ if error.is_connect() => Self::Unreachable { cause: root, is_refused },
            _ => Self::Broken(root),
        }
    }
}
