//! What a browser reaches is reached, and what it refuses is refused.

use openssl::ssl::{NameType, SniError, SslContextBuilder, SslVersion};

use crate::support::tls::{Certificate, Draft, TlsFront};
use crate::support::*;

fn as_usual(_: &mut SslContextBuilder) {}

fn trusting(root: &Certificate, arguments: &[&str]) -> Outcome {
    let deepsonde = Deepsonde::new();
    let roots = deepsonde.write("roots.pem", root.x509.to_pem().unwrap());
    Outcome::of(deepsonde.command(arguments).env("SSL_CERT_FILE", roots), b"")
}

#[track_caller]
fn assert_read(root: &Certificate, front: &TlsFront) {
    let outcome = trusting(root, &["inspect", &front.url("/wms")]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

#[track_caller]
fn assert_refused(root: &Certificate, front: &TlsFront, reason: &str) {
    let outcome = trusting(root, &["inspect", &front.url("/wms"), "--allow-private=127.0.0.1"]);
    assert_eq!(outcome.status, Some(1), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(reason), "expected \"{reason}\": {}", outcome.stderr);
}

fn serving(certificate: &Certificate, host: u8) -> Site {
    let reply = Reply::new("application/pkix-cert", certificate.x509.to_der().unwrap());
    Site::on_host(host, move |request| match request.path() {
        "/moved" => Reply::redirect(301, "/issuer.cer"),
        _ => reply.clone(),
    })
}

#[test]
fn older_servers_with_cbc_or_rsa_key_exchange_are_read() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let certificate = Draft::server("127.0.0.1").signed_by(&root);
    for cipher in ["ECDHE-RSA-AES128-SHA", "ECDHE-RSA-AES256-SHA384", "AES256-SHA", "AES128-GCM-SHA256"] {
        let front = TlsFront::new(&site, &certificate, |server| {
            server.set_max_proto_version(Some(SslVersion::TLS1_2)).unwrap();
            server.set_cipher_list(cipher).unwrap();
        });
        assert_read(&root, &front);
    }
}

#[test]
fn sessions_are_resumed() {
    let root = Draft::authority("root").self_signed();
    let certificate = Draft::server("127.0.0.1").signed_by(&root);
    for version in [SslVersion::TLS1_2, SslVersion::TLS1_3] {
        let site = Site::new(|request| page(request.path(), ["/a", "/b"]));
        let front = TlsFront::new(&site, &certificate, |server| server.set_max_proto_version(Some(version)).unwrap());
        trusting(&root, &["crawl", &front.url("/"), "--topic", "none"]);
        assert_eq!((site.requests().len(), front.resumptions()), (4, 3), "{version:?}");
    }
}

#[test]
fn a_bad_certificate_is_refused_and_named() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let stranger = Draft::authority("stranger").self_signed();
    for (certificate, reason) in [
        (Draft::server("127.0.0.1").expired().signed_by(&root), "certificate has expired"),
        (Draft::server("127.0.0.2").signed_by(&root), "IP address mismatch"),
        (Draft::server("127.0.0.1").self_signed(), "self-signed certificate"),
        (Draft::server("127.0.0.1").signed_by(&stranger), "its issuer is unknown"),
    ] {
        let front = TlsFront::new(&site, &certificate, as_usual);
        assert_refused(&root, &front, &format!("certificate is refused: {reason}"));
    }
    assert!(site.requests().is_empty());
}

#[test]
fn a_name_is_told_to_the_server_and_must_be_in_its_certificate() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let said_for = |name| {
        let front = TlsFront::new(&site, &Draft::server(name).signed_by(&root), |server| {
            server.set_servername_callback(|ssl, _| match ssl.servername(NameType::HOST_NAME) {
                Some("localhost") => Ok(()),
                _ => Err(SniError::ALERT_FATAL),
            });
        });
        trusting(&root, &["inspect", &front.url("/wms").replace("127.0.0.1", "localhost"), "--allow-private"])
    };
    assert_eq!(said_for("localhost").status, Some(0));
    assert!(said_for("maps.example.org").stderr.contains("hostname mismatch"));
}

#[test]
fn a_server_without_a_common_cipher_fails_in_the_handshake() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let front = TlsFront::new(&site, &Draft::server("127.0.0.1").signed_by(&root), |server| {
        server.set_max_proto_version(Some(SslVersion::TLS1_2)).unwrap();
        server.set_cipher_list("AES128-CCM").unwrap();
    });
    assert_refused(&root, &front, "TLS handshake failed");
}

#[test]
fn missing_intermediates_are_fetched_once() {
    let root = Draft::authority("root").self_signed();
    let upper = Draft::authority("upper").signed_by(&root);
    let upper_site = serving(&upper, 2);
    let lower = Draft::authority("lower").pointing_to(&upper_site.url("/moved")).signed_by(&upper);
    let lower_site = serving(&lower, 3);
    let certificate = Draft::server("127.0.0.1").pointing_to(&lower_site.url("/issuer.cer")).signed_by(&lower);
    let site = Site::new(|request| page(request.path(), ["/a", "/b"]));
    let front = TlsFront::new(&site, &certificate, as_usual);
    trusting(&root, &["crawl", &front.url("/"), "--topic", "none"]);
    assert_eq!([site.hits("/b"), lower_site.hits("/issuer.cer"), upper_site.hits("/issuer.cer")], [1, 1, 1]);
}

#[test]
fn a_fetched_certificate_earns_no_trust() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let intermediate = Draft::authority("intermediate").signed_by(&root);
    for (issuer, draft, reason) in [
        (Draft::authority("stranger").self_signed(), Draft::server("127.0.0.1"), "self-signed"),
        (Draft::server("127.0.0.9").signed_by(&root), Draft::server("127.0.0.1"), "certificate is refused"),
        (intermediate.clone(), Draft::server("127.0.0.2"), "IP address mismatch"),
        (intermediate, Draft::server("127.0.0.1").expired(), "has expired"),
    ] {
        let certificate = draft.pointing_to(&serving(&issuer, 1).url("/issuer.cer")).signed_by(&issuer);
        assert_refused(&root, &TlsFront::new(&site, &certificate, as_usual), reason);
    }
    assert!(site.requests().is_empty());
}

#[test]
fn a_certificate_cannot_point_to_a_private_address() {
    let root = Draft::authority("root").self_signed();
    let intermediate = Draft::authority("intermediate").signed_by(&root);
    let inner = serving(&intermediate, 2);
    let target = inner.url("/issuer.cer");
    let detour = Site::new(move |_| Reply::redirect(302, &target));
    for pointer in [inner.url("/issuer.cer"), detour.url("/")] {
        let certificate = Draft::server("127.0.0.1").pointing_to(&pointer).signed_by(&intermediate);
        assert_refused(&root, &TlsFront::new(&Site::new(wms), &certificate, as_usual), "(private address)");
    }
    assert!(inner.requests().is_empty());
}

#[test]
fn a_cookie_is_sent_back_to_its_host_only() {
    let other = Site::on_host(2, |request| page(request.path(), ["/"]));
    let elsewhere = other.url("/");
    let site = Site::new(move |request| match (request.path(), request.header("cookie")) {
        ("/enter", _) => Reply::redirect(302, "/wms?request=GetCapabilities").header("Set-Cookie", "visit=1; Path=/"),
        ("/wms", "visit=1") => wms(request),
        ("/wms", _) => Reply::redirect(302, "/enter"),
        ("/", _) => page("home", ["/next", &elsewhere]).header("Set-Cookie", "seen=1"),
        (path, _) => page(path, ["/"]),
    });
    Deepsonde::new().ok(&["inspect", &site.url("/wms")]);
    Deepsonde::new().ok(&["crawl", &site.url("/"), "--topic", "none"]);
    let cookie_at = |site: &Site, path| {
        site.requests().iter().find(|request| request.path() == path).unwrap().header("cookie").to_owned()
    };
    assert_eq!([cookie_at(&site, "/next"), cookie_at(&other, "/")], ["seen=1", ""]);
}
