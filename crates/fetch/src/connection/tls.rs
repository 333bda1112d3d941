//! TLS as current browsers speak it.

use std::pin::Pin;
use std::sync::LazyLock;

use http::Uri;
use openssl::error::ErrorStack;
use openssl::ex_data::Index;
use openssl::ssl::{
    self, Ssl, SslContext, SslContextBuilder, SslMethod, SslMode, SslOptions, SslSession, SslSessionCacheMode,
    SslVerifyMode, SslVersion,
};
use openssl::stack::Stack;
use openssl::x509::verify::{X509CheckFlags, X509VerifyFlags, X509VerifyParam};
use openssl::x509::{X509, X509PurposeId, X509StoreContext, X509StoreContextRef, X509VerifyResult};
use openssl_sys::{
    SSL_OP_LEGACY_SERVER_CONNECT, X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
};
use quick_cache::sync::Cache;
use tokio_openssl::SslStream;

use super::guard::host_of;
use super::stream::Stream;
use crate::error::FetchError;
use crate::memo::cache_for_hosts;

pub(super) const UNKNOWN_ISSUER: &str = "its issuer is unknown";

/// For TLS 1.2. Older servers have only CBC, or only RSA key exchange. Browsers have dropped DHE, so a server may
/// prefer it, with a group too weak to accept, and nobody notices.
const CIPHERS: &str = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!AESCCM";
/// For TLS 1.3, in the order of browsers, which is also the cheapest first.
const SUITES: &str = "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";
/// Without the post-quantum share, whose long greeting some old servers drop.
const GROUPS: &str = "X25519:P-256:P-384:P-521";
/// Keys of at least 2,048 bits for RSA, and no SHA-1 in signatures.
const SECURITY_LEVEL: u8 = 2;
/// Twice the hosts that are crawled at once.
const SESSIONS_KEPT: usize = 2048;

/// Reading the roots takes longer than many a command, so it is done once, and only when needed.
static CLIENT: LazyLock<Result<Client, FetchError>> = LazyLock::new(Client::new);
/// By host and port. Resuming a session spares both ends the certificates.
static SESSIONS: LazyLock<Cache<String, SslSession>> = LazyLock::new(|| cache_for_hosts(SESSIONS_KEPT));

struct Client {
    context: SslContext,
    /// Where a connection notes its key in `SESSIONS`.
    session_key: Index<Ssl, String>,
}

pub(super) enum Handshake {
    Verified(Stream),
    LacksIssuer(Unverified),
}

/// A connection whose certificate is for the right host, but does not yet lead to a root.
pub(super) struct Unverified(SslStream<Stream>);

pub(super) enum Verdict {
    Trusted(Stream),
    /// The chain ends at this certificate.
    EndsAt(X509, Unverified),
}

impl From<ErrorStack> for FetchError {
    fn from(errors: ErrorStack) -> Self {
        Self::Setup(format!("TLS cannot be set up ({})", reason_of(&errors)))
    }
}

fn reason_of(errors: &ErrorStack) -> &'static str {
    errors.errors().iter().find_map(|error| error.reason()).unwrap_or("no reason given")
}

fn lacks_issuer(result: X509VerifyResult) -> bool {
    matches!(result.as_raw(), X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY | X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE)
}

impl Client {
    fn new() -> Result<Self, FetchError> {
        let mut builder = SslContext::builder(SslMethod::tls_client())?;
        builder.set_min_proto_version(Some(SslVersion::TLS1_2))?;
        builder.set_security_level(SECURITY_LEVEL.into());
        builder.set_cipher_list(CIPHERS)?;
        builder.set_ciphersuites(SUITES)?;
        builder.set_groups_list(GROUPS)?;
        // Browsers take servers that end without `close_notify`, and those from before secure renegotiation.
        let legacy_servers = SslOptions::from_bits_retain(SSL_OP_LEGACY_SERVER_CONNECT);
        builder.set_options(SslOptions::ALL | SslOptions::IGNORE_UNEXPECTED_EOF | legacy_servers);
        builder
            .set_mode(SslMode::ACCEPT_MOVING_WRITE_BUFFER | SslMode::ENABLE_PARTIAL_WRITE | SslMode::RELEASE_BUFFERS);
        // Else each record takes two system calls.
        builder.set_read_ahead(true);

        trust_the_systems_roots(&mut builder)?;
        // A missing issuer may yet be fetched. The error stays on the connection, where `handshake` finds it.
        builder.set_verify_callback(SslVerifyMode::PEER, |is_good, check| is_good || lacks_issuer(check.error()));

        let session_key = Ssl::new_ex_index::<String>()?;
        builder.set_session_cache_mode(SslSessionCacheMode::CLIENT | SslSessionCacheMode::NO_INTERNAL);
        builder.set_new_session_callback(move |ssl, session| {
            if let Some(key) = ssl.ex_data(session_key).filter(|_| ssl.verify_result() == X509VerifyResult::OK) {
                SESSIONS.insert(key.clone(), session);
            }
        });
        Ok(Self { context: builder.build(), session_key })
    }

    fn get() -> Result<&'static Self, FetchError> {
        CLIENT.as_ref().map_err(Clone::clone)
    }

    fn connection_to(&self, target: &Uri) -> Result<Ssl, ErrorStack> {
        let mut ssl = Ssl::new(&self.context)?;
        let host = host_of(target).trim_end_matches('.');
        ssl.param_mut().set_hostflags(X509CheckFlags::NO_PARTIAL_WILDCARDS | X509CheckFlags::NEVER_CHECK_SUBJECT);
        match host.parse() {
            Ok(address) => ssl.param_mut().set_ip(address)?,
            // OpenSSL checks no name if given none, and takes a leading dot for any subdomain.
            Err(_) if host.is_empty() || host.starts_with('.') => ssl.param_mut().set_host("invalid")?,
            Err(_) => {
                ssl.param_mut().set_host(host)?;
                ssl.set_hostname(host)?;
            }
        }
        let key = target.authority().map(ToString::to_string).unwrap_or_default();
        // Taken out, so that a server that fails on it is asked without it next time.
        if let Some((_, session)) = SESSIONS.remove(&key) {
            // SAFETY: the session must stem from the same context, and there is only one.
            unsafe { ssl.set_session(&session)? };
        }
        ssl.set_ex_data(self.session_key, key);
        Ok(ssl)
    }
}

/// `SSL_CERT_FILE` and `SSL_CERT_DIR` are honoured.
fn trust_the_systems_roots(builder: &mut SslContextBuilder) -> Result<(), FetchError> {
    let found = openssl_probe::probe();
    if let Some(file) = &found.cert_file {
        builder.load_verify_locations(Some(file), None).map_err(|errors| {
            let file = file.display();
            let reason = reason_of(&errors);
            FetchError::Setup(format!("no root certificates in {file} ({reason}); name a PEM file in SSL_CERT_FILE"))
        })?;
    }
    for folder in &found.cert_dir {
        builder.load_verify_locations(None, Some(folder))?;
    }
    // On the store, these also hold for a chain that is completed after the handshake.
    let mut rules = X509VerifyParam::new()?;
    rules.set_purpose(X509PurposeId::SSL_SERVER)?;
    rules.set_auth_level(SECURITY_LEVEL.into());
    // Whatever the operator trusts is a root, though another may have signed it.
    rules.set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
    Ok(builder.cert_store_mut().set_param(&rules)?)
}

pub(super) async fn handshake(target: &Uri, plain: Stream) -> Result<Handshake, FetchError> {
    let mut stream = SslStream::new(Client::get()?.connection_to(target)?, plain)?;
    let ending = Pin::new(&mut stream).connect().await;
    let ssl = stream.ssl();
    match (ending, ssl.verify_result()) {
        (Ok(()), X509VerifyResult::OK) => {
            // TLS 1.2 resumes without handing out a new session.
            let reusable = ssl.session().filter(|_| ssl.session_reused() && ssl.version2() == Some(SslVersion::TLS1_2));
            if let Some((key, session)) = ssl.ex_data(Client::get()?.session_key).zip(reusable) {
                SESSIONS.insert(key.clone(), session.to_owned());
            }
            Ok(Handshake::Verified(Stream::new(stream)))
        }
        (Ok(()), result) if lacks_issuer(result) => Ok(Handshake::LacksIssuer(Unverified(stream))),
        (Err(error), result) if result == X509VerifyResult::OK || lacks_issuer(result) => Err(failed(&error)),
        (_, result) => Err(FetchError::Certificate(result.error_string().into())),
    }
}

fn failed(error: &ssl::Error) -> FetchError {
    match error.ssl_error() {
        Some(errors) => FetchError::Handshake(reason_of(errors).into()),
        // An overloaded server does this too.
        None => FetchError::Refused("the server hung up during the TLS handshake".into()),
    }
}

impl Unverified {
    /// Checks the chain again with further certificates, which get no more trust than those that the server sent.
    pub fn verify_with(self, further: &[X509]) -> Result<Verdict, FetchError> {
        let ssl = self.0.ssl();
        let own = ssl.peer_certificate().ok_or_else(|| FetchError::Certificate("there is none".into()))?;
        let mut untrusted = Stack::new()?;
        let sent = ssl.peer_cert_chain().into_iter().flatten().map(ToOwned::to_owned);
        sent.chain(further.iter().cloned()).try_for_each(|certificate| untrusted.push(certificate))?;
        let verify = |check: &mut X509StoreContextRef| {
            let is_trusted = check.verify_cert()?;
            let last = check.chain().and_then(|chain| chain.iter().last()).map(ToOwned::to_owned);
            Ok(if is_trusted { Ok(()) } else { Err((check.error(), last)) })
        };
        match X509StoreContext::new()?.init(Client::get()?.context.cert_store(), &own, &untrusted, verify)? {
            Ok(()) => Ok(Verdict::Trusted(Stream::new(self.0))),
            Err((result, Some(last))) if lacks_issuer(result) => Ok(Verdict::EndsAt(last, self)),
            Err((result, _)) => Err(FetchError::Certificate(result.error_string().into())),
        }
    }
}
