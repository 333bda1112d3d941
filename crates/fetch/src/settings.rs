use std::time::Duration;

use url::Url;

use crate::private::PrivateAccess;

pub const PROXY_SCHEMES: [&str; 6] = ["http", "https", "socks5", "socks5h", "socks4", "socks4a"];

#[derive(Clone, Debug)]
pub struct Settings {
    pub delay: Duration,
    pub timeout: Duration,
    /// An address or e-mail that tells a site's owner who is crawling.
    pub contact: Option<String>,
    /// With one of the [`PROXY_SCHEMES`]. Without it, the usual environment variables apply.
    pub proxy: Option<Url>,
    pub private: PrivateAccess,
    pub robots_for_services: bool,
}
