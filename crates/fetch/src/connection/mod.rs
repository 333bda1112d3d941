//! Connections for the HTTP client.
//!
//! `guard` decides whether a host may be reached, and by which way; `dial` opens that way, directly or through a
//! proxy; `tls` secures it; and `issuers` completes a chain of certificates that the server has sent only in part.

mod dial;
mod guard;
mod issuers;
mod names;
mod stream;
mod tls;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::Uri;
use http::uri::Scheme;
use hyper_util::rt::TokioIo;

pub(crate) use self::dial::{Dialer, uri_of};
pub(crate) use self::guard::Trust;
pub(crate) use self::issuers::Issuers;
use self::stream::Stream;
use self::tls::Handshake;
use crate::error::FetchError;

#[derive(Clone)]
pub(crate) struct Connector {
    pub dialer: Arc<Dialer>,
    pub issuers: Arc<Issuers>,
    pub trust: Trust,
}

impl Connector {
    async fn connect(self, target: Uri) -> Result<TokioIo<Stream>, FetchError> {
        let plain = self.dialer.open(&target, self.trust).await?;
        if target.scheme() != Some(&Scheme::HTTPS) {
            return Ok(TokioIo::new(plain));
        }
        let secured = match tls::handshake(&target, plain).await? {
            Handshake::Verified(secured) => secured,
            Handshake::LacksIssuer(unverified) => Box::pin(self.issuers.complete(unverified)).await?,
        };
        Ok(TokioIo::new(secured))
    }
}

impl tower::Service<Uri> for Connector {
    type Response = TokioIo<Stream>;
    type Error = FetchError;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, FetchError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), FetchError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        Box::pin(self.clone().connect(target))
    }
}
