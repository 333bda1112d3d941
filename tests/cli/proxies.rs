//! The ways through a proxy.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use crate::support::tls::{Draft, TlsFront};
use crate::support::*;

/// What a client has asked of a proxy.
#[derive(Debug, PartialEq)]
struct Wish {
    target: String,
    login: String,
}

/// A proxy that opens tunnels; gives its host and port.
fn tunnels(greet: fn(&TcpStream) -> io::Result<Wish>) -> (String, Receiver<Wish>) {
    let listener = TcpListener::bind("127.0.0.2:0").unwrap();
    let place = listener.local_addr().unwrap().to_string();
    let (log, wishes) = mpsc::channel();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let wish = greet(&client).unwrap();
            let server = TcpStream::connect(&wish.target).unwrap();
            log.send(wish).unwrap();
            std::thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &client, &mut &server));
                let _ = io::copy(&mut &server, &mut &client);
                let _ = client.shutdown(Shutdown::Both);
            });
        }
    });
    (place, wishes)
}

fn greet_by_http(mut client: &TcpStream) -> io::Result<Wish> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let login = head.iter().find_map(|line| line.strip_prefix("Proxy-Authorization: ")).unwrap_or_default();
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    Ok(Wish { target: head[0].split(' ').nth(1).unwrap().into(), login: login.into() })
}

fn take<const N: usize>(mut client: &TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// For an IPv4 address, and with no user's name.
fn greet_by_socks_4(mut client: &TcpStream) -> io::Result<Wish> {
    take::<2>(client)?;
    let port = u16::from_be_bytes(take(client)?);
    let target = format!("{}:{port}", Ipv4Addr::from(take::<4>(client)?));
    take::<1>(client)?;
    client.write_all(&[0, 90, 0, 0, 0, 0, 0, 0])?;
    Ok(Wish { target, login: String::new() })
}

/// SOCKS 5 with a password, for an IPv4 address.
fn greet_by_socks(mut client: &TcpStream) -> io::Result<Wish> {
    fn counted(client: &TcpStream) -> io::Result<String> {
        let [length] = take(client)?;
        io::read_to_string(client.take(length.into()))
    }
    take::<1>(client)?;
    counted(client)?;
    client.write_all(&[5, 2])?;
    take::<1>(client)?;
    let login = format!("{}:{}", counted(client)?, counted(client)?);
    client.write_all(&[1, 0])?;
    take::<4>(client)?;
    let target = format!("{}:{}", Ipv4Addr::from(take::<4>(client)?), u16::from_be_bytes(take(client)?));
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(Wish { target, login })
}

#[test]
fn a_socks_proxy_is_used_with_its_login() {
    let (site, (proxy, wishes)) = (Site::new(wms), tunnels(greet_by_socks));
    Deepsonde::new().ok(&["inspect", &site.url("/wms"), "--proxy", &format!("socks5://ann:secret@{proxy}")]);
    let wish = Wish { target: site.url("").replace("http://", ""), login: "ann:secret".into() };
    assert_eq!(wishes.try_recv(), Ok(wish));
}

#[test]
fn a_proxy_may_speak_socks_4() {
    let (site, (proxy, wishes)) = (Site::new(wms), tunnels(greet_by_socks_4));
    Deepsonde::new().ok(&["inspect", &site.url("/wms"), "--proxy", &format!("socks4a://{proxy}")]);
    assert_eq!(wishes.try_recv().unwrap().target, site.url("").replace("http://", ""));
}

#[test]
fn a_proxy_may_speak_tls() {
    let (root, proxy, site) = (Draft::authority("root").self_signed(), Site::new(wms), Site::on_host(2, wms));
    let front = TlsFront::new(&proxy, &Draft::server("127.0.0.1").signed_by(&root), |_| {});
    let deepsonde = Deepsonde::new();
    let mut command = deepsonde.command(&["inspect", &site.url("/wms"), "--proxy", &front.url("")]);
    command.env("SSL_CERT_FILE", deepsonde.write("roots.pem", root.x509.to_pem().unwrap()));
    assert_eq!(Outcome::of(&mut command, b"").status, Some(0));
    assert_eq!((proxy.requests()[0].here("/wms"), site.requests().len()), (site.url("/wms"), 0));
}

#[test]
fn tls_goes_through_a_tunnel_of_the_proxy_that_the_environment_names() {
    let (root, site) = (Draft::authority("root").self_signed(), Site::new(wms));
    let front = TlsFront::new(&site, &Draft::server("127.0.0.1").signed_by(&root), |_| {});
    let (deepsonde, (proxy, wishes)) = (Deepsonde::new(), tunnels(greet_by_http));
    let mut command = deepsonde.command(&["inspect", &front.url("/wms")]);
    command.env("SSL_CERT_FILE", deepsonde.write("roots.pem", root.x509.to_pem().unwrap()));
    let outcome = Outcome::of(command.env("HTTPS_PROXY", format!("http://ann:secret@{proxy}")), b"");
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    assert_eq!(wishes.try_recv().unwrap().login, "Basic YW5uOnNlY3JldA==");
    assert_eq!(site.requests()[0].header("proxy-authorization"), "");
}

#[test]
fn behind_a_proxy_a_name_without_a_public_suffix_is_private() {
    let proxy = Site::on_host(2, wms);
    let arguments = ["inspect", "http://maps.corp/wms", "--proxy", &proxy.url(""), "--allow-private=none"];
    Deepsonde::new().fails(&arguments, 1, "maps.corp is a private name");
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_proxy_that_fails_is_named_without_its_password() {
    let (proxy, site) = (Site::on_host(2, |_| Reply::empty(407)), Site::new(wms));
    let address = proxy.url("").replace("//", "//ann:secret@");
    let said = || Deepsonde::new().run(&["inspect", &site.url("/wms"), "--proxy", &address]).stderr;
    let refusing = said();
    assert_eq!(proxy.requests()[0].header("proxy-authorization"), "Basic YW5uOnNlY3JldA==");
    proxy.stop();
    for (said, reason) in [(refusing, "proxy authorization required"), (said(), "the proxy cannot be reached")] {
        assert!(said.contains(reason) && !said.contains("secret"), "{said}");
    }
}
