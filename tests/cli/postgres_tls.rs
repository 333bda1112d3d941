//! TLS to a real PostgreSQL, behind a front that holds the certificate.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use openssl::ssl::{Ssl, SslContext, SslMethod};
use url::Url;

use crate::support::tls::{Certificate, Draft};
use crate::support::*;

/// Gives the front's port. It takes no connection without TLS.
fn front_for(database: SocketAddr, certificate: &Certificate) -> u16 {
    let mut context = SslContext::builder(SslMethod::tls_server()).unwrap();
    context.set_certificate(&certificate.x509).unwrap();
    context.set_private_key(&certificate.key).unwrap();
    let context = context.build();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let ssl = Ssl::new(&context).unwrap();
            std::thread::spawn(move || relay(client, ssl, database));
        }
    });
    port
}

fn relay(mut client: TcpStream, ssl: Ssl, database: SocketAddr) -> io::Result<()> {
    let mut request_for_tls = [0; 8];
    client.read_exact(&mut request_for_tls)?;
    client.write_all(b"S")?;
    let mut client = ssl.accept(client).map_err(io::Error::other)?;
    let mut server = TcpStream::connect(database)?;
    // One TLS stream cannot be read and written by two threads, so the two directions take turns.
    let turn = Some(Duration::from_millis(1));
    client.get_ref().set_read_timeout(turn).and(server.set_read_timeout(turn))?;
    let is_open = |copied: io::Result<u64>| copied.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
    while is_open(io::copy(&mut client, &mut server)) && is_open(io::copy(&mut server, &mut client)) {}
    Ok(())
}

#[test]
fn the_certificate_of_postgresql_is_checked_as_the_address_says() {
    let deepsonde = Deepsonde::new();
    let command = deepsonde.command(&[]);
    let Some((_, Some(database))) = command.get_envs().find(|(name, _)| *name == "DEEPSONDE_DATABASE") else { return };
    let database: Url = database.to_str().unwrap().parse().unwrap();
    let root = Draft::authority("root").self_signed();
    let roots = deepsonde.write("roots.pem", root.x509.to_pem().unwrap());
    let [right, misnamed] = ["127.0.0.1", "127.0.0.2"].map(|host| {
        let mut url = database.clone();
        let port = front_for(database.socket_addrs(|| None).unwrap()[0], &Draft::server(host).signed_by(&root));
        url.set_port(Some(port)).unwrap();
        url
    });
    let accepts = |url: &Url, query| drop(deepsonde.ok(&["status", "--database", &format!("{url}&{query}")]));
    let refuses = |url: &Url, query, why| deepsonde.fails(&["status", "--database", &format!("{url}&{query}")], 1, why);

    accepts(&right, "sslmode=verify-full&sslrootcert=roots.pem");
    accepts(&misnamed, "sslmode=verify-ca&sslrootcert=roots.pem");
    refuses(&misnamed, "sslmode=verify-full&sslrootcert=roots.pem", "IP address mismatch");
    refuses(&right, "sslmode=require", "certificate verify failed");
    refuses(&right, "sslmode=verify-full&sslrootcert=missing.pem", "root certificates of missing.pem");
    let mut by_the_system = deepsonde.command(&["status", "--database", &format!("{right}&sslmode=require")]);
    assert_eq!(Outcome::of(by_the_system.env("SSL_CERT_FILE", roots), b"").status, Some(0));
}
