"""From a site that speaks TLS, through a survey on PostgreSQL, to a running Squid that blocks it."""

import contextlib
import http.client
import http.server
import json
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import BINARY, wait_until
from filtering import PORTAL, SQUID, WORDS, Origin, running, squid, text

pytest_plugins = ["filtering"]

SITE, POSTGRES = "odds.test", 5432
DATABASE = f"postgres://deepsonde@127.0.0.1:{POSTGRES}/postgres"


def postgres_program(name):
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))


def query(sql):
    done = subprocess.run([postgres_program("psql"), "-XAtc", sql, DATABASE], capture_output=True, text=True)
    return done.stdout.strip()


@contextlib.contextmanager
def postgres(folder):
    creation = [postgres_program("initdb"), "-D", folder, "-U", "deepsonde", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run(creation, check=True, capture_output=True)
    with running([postgres_program("postgres"), "-D", folder, "-F", "-h", "127.0.0.1", "-k", ""], POSTGRES):
        wait_until("PostgreSQL answers", lambda: query("SELECT 1") == "1")
        yield


@contextlib.contextmanager
def tls_site(folder):
    """Gives its certificate."""
    key, certificate = folder / "site.key", folder / "site.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={SITE} -addext subjectAltName=DNS:{SITE}"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 443), Origin) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield certificate
        server.shutdown()


def visit(certificate):
    """The site's home page as a browser gets it through Squid, or Squid's refusal of the tunnel."""
    context = ssl.create_default_context(cafile=certificate)
    with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", SQUID, timeout=60, context=context)) as browser:
        browser.set_tunnel(SITE, 443)
        try:
            browser.request("GET", "/")
        except OSError as refusal:
            return str(refusal)
        return browser.getresponse().read().decode()


@pytest.fixture
def site_and_database(isolated, tmp_path):
    if not isolated:
        yield None
        return
    with postgres(tmp_path / "cluster"), tls_site(tmp_path) as certificate:
        yield certificate


def test_a_tls_site_is_surveyed_on_postgresql_and_then_blocked_by_a_running_squid(
    site_and_database, deepsonde, tmp_path
):
    if not (certificate := site_and_database):
        return
    deepsonde.env |= {"DEEPSONDE_DATABASE": DATABASE, "SSL_CERT_FILE": str(certificate)}
    examples = [{"text": text(category, number), "category": category} for category in WORDS for number in range(12)]
    (tmp_path / "examples.jsonl").write_text("".join(json.dumps(example) + "\n" for example in examples))
    deepsonde.run("train", "--examples", "examples.jsonl")
    (tmp_path / "key").write_text(deepsonde.run("filters", "add", "library"))
    (tmp_path / "settings.toml").write_text("[sources]\nuse = []\n")

    # Only Squid knows the site's address, so the survey tunnels through it, by a port of its own that blocks nothing.
    helper = f"{BINARY} squid-helper --server http://127.0.0.1:{PORTAL} --key-file {tmp_path}/key --every 1"
    rules = f"""
        http_port 127.0.0.1:{SQUID + 1} name=surveys
        acl survey myportname surveys
        http_access allow survey
        external_acl_type category ipv4 concurrency=100 ttl=1 negative_ttl=1 %DST {helper} --copy {tmp_path}/copy
        acl blocked external category gambling
    """
    with squid(tmp_path, rules, [SITE]):
        flags = ["--listen", PORTAL, "--proxy", f"http://127.0.0.1:{SQUID + 1}", "--settings", "settings.toml"]
        deepsonde.start("run", *flags, "--allow-private")
        assert "poker" in visit(certificate)
        wait_until("Squid blocks the site", lambda: "403 Forbidden" in visit(certificate))

        assert query("SELECT host, status, pages FROM sites") == f"{SITE}|classified|5"
        assert query(f"SELECT COUNT(*) FROM pages WHERE address LIKE 'https://{SITE}/%'") == "5"
        assert not list(tmp_path.glob("data/*.sqlite"))
        [site] = deepsonde.json("sites", "list", "--category", "gambling")
        assert site["rating"] >= 1
