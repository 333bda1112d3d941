//! From the address of a PostgreSQL database to a connection, with TLS where the address asks for it.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use openssl::error::ErrorStack;
use openssl::ssl::{SslConnector, SslMethod, SslVersion};
use openssl::x509::store::X509StoreBuilder;
use openssl::x509::verify::X509VerifyFlags;
use percent_encoding::percent_decode_str;
use postgres_openssl::MakeTlsConnector;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config, NoTls};

use crate::error::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Drives all connections, so that callers can block whether or not they run in a runtime of their own.
static DRIVER: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

#[derive(Debug, PartialEq)]
enum Security {
    Plain,
    /// The certificate is checked against these roots, or the system's.
    Tls {
        roots: Option<PathBuf>,
        check: Check,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Check {
    Issuer,
    IssuerAndHost,
}

pub(super) async fn connect(address: &str) -> Result<Client> {
    let (address, security) = split_security(address)?;
    let mut config: Config = address.parse()?;
    config.connect_timeout(CONNECT_TIMEOUT);
    let driver = DRIVER.as_ref().map_err(|error| Error::Query(error.to_string()))?;
    driver.spawn(open(config, security)).await.map_err(|error| Error::Query(error.to_string()))?
}

async fn open(mut config: Config, security: Security) -> Result<Client> {
    let Security::Tls { roots, check } = security else {
        let (client, connection) = config.connect(NoTls).await?;
        tokio::spawn(connection);
        return Ok(client);
    };
    let tls = tls(roots.as_ref(), check).map_err(|errors| {
        let roots = roots.map_or("the system".into(), |file| file.display().to_string());
        let reason = errors.errors().iter().find_map(|error| error.reason()).unwrap_or("no such file");
        Error::Refused(format!("cannot read the root certificates of {roots}: {reason}; give sslrootcert a PEM file"))
    })?;
    let (client, connection) = config.ssl_mode(SslMode::Require).connect(tls).await?;
    tokio::spawn(connection);
    Ok(client)
}

fn tls(roots: Option<&PathBuf>, check: Check) -> Result<MakeTlsConnector, ErrorStack> {
    let mut builder = SslConnector::builder(SslMethod::tls_client())?;
    builder.set_min_proto_version(Some(SslVersion::TLS1_2))?;
    let mut trusted = X509StoreBuilder::new()?;
    // Whatever the operator trusts is a root, though another may have signed it.
    trusted.set_flags(X509VerifyFlags::PARTIAL_CHAIN)?;
    builder.set_cert_store(trusted.build());
    let system = openssl_probe::probe();
    if let Some(file) = roots.or(system.cert_file.as_ref()) {
        builder.load_verify_locations(Some(file), None)?;
    }
    for folder in system.cert_dir.iter().filter(|_| roots.is_none()) {
        builder.load_verify_locations(None, Some(folder))?;
    }
    postgres_openssl::set_postgresql_alpn(&mut builder)?;
    let mut connector = MakeTlsConnector::new(builder.build());
    connector.set_callback(move |connection, _| {
        connection.set_verify_hostname(check == Check::IssuerAndHost);
        Ok(())
    });
    Ok(connector)
}

/// Takes `sslmode` and `sslrootcert` out of an address, since the driver knows only part of them.
fn split_security(address: &str) -> Result<(String, Security)> {
    // A password may hold a question mark.
    let host_start = address.find('@').unwrap_or(0);
    let query_start = address.bytes().skip(host_start).position(|byte| byte == b'?').map(|at| host_start + at);
    let (place, query) = address.split_at(query_start.unwrap_or(address.len()));
    let mut mode = None;
    let mut roots = None;
    let mut others = Vec::new();
    for pair in query.trim_start_matches('?').split('&').filter(|pair| !pair.is_empty()) {
        match pair.split_once('=') {
            Some(("sslmode", value)) => mode = Some(value),
            Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8_lossy()),
            _ => others.push(pair),
        }
    }
    let own_roots = roots.as_deref().filter(|roots| *roots != "system").map(PathBuf::from);
    let security = match mode {
        Some("disable") => Security::Plain,
        None | Some("allow" | "prefer") if roots.is_none() => Security::Plain,
        // Anyone can get a certificate from one of the system's authorities.
        Some("verify-ca") if own_roots.is_some() => Security::Tls { roots: own_roots, check: Check::Issuer },
        None | Some("allow" | "prefer" | "require" | "verify-ca" | "verify-full") => {
            Security::Tls { roots: own_roots, check: Check::IssuerAndHost }
        }
        Some(_) => {
            return Err(Error::Refused(
                "the database's sslmode is unknown; give disable, require, verify-ca or verify-full".into(),
            ));
        }
    };
    Ok((format!("{place}?{}", others.join("&")).trim_end_matches('?').into(), security))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn security(query: &str) -> Security {
        split_security(&format!("postgres://db.example.org/maps?{query}")).unwrap().1
    }

    #[test]
    fn the_rest_of_the_address_goes_to_the_driver() {
        let (rest, _) = split_security("postgres://ann:a?b@db/maps?sslmode=verify-full&options=-cx%3D1").unwrap();
        assert_eq!(rest, "postgres://ann:a?b@db/maps?options=-cx%3D1");
        assert_eq!(split_security("postgres://db/maps").unwrap(), ("postgres://db/maps".into(), Security::Plain));
    }

    #[test]
    fn only_an_authority_of_ones_own_can_stand_in_for_the_host_name() {
        let own = || Some(PathBuf::from("/my ca.pem"));
        let full = |roots| Security::Tls { roots, check: Check::IssuerAndHost };
        assert_eq!(security("sslmode=require"), full(None));
        assert_eq!(security("sslmode=verify-ca&sslrootcert=system"), full(None));
        assert_eq!(security("sslrootcert=/my%20ca.pem"), full(own()));
        let issuer_only = Security::Tls { roots: own(), check: Check::Issuer };
        assert_eq!(security("sslmode=verify-ca&sslrootcert=/my%20ca.pem"), issuer_only);
        assert!(split_security("postgres://db/maps?sslmode=verify").is_err());
    }
}
