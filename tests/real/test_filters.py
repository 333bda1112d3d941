"""Real Squid and real unbound, fed by deepsonde.

Each test runs in a network namespace of its own, where sites have names and port 80, and nothing else can be reached.
"""

import contextlib
import http.client
import http.server
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import urllib.parse

import pytest
from browsing import console, expect_message, press
from conftest import BINARY, wait_until
from playwright.sync_api import expect

SQUID, PORTAL, DNS = 3128, 8080, 5353
WORDS = {
    "gambling": "poker casino roulette blackjack jackpot wager betting odds dealer slots bonus bookmaker",
    "school": "lesson pupil teacher homework algebra classroom exam timetable grammar textbook library course",
}


def text(category, number):
    words = WORDS[category].split()
    return " ".join(words[(number * 5 + step) % len(words)] for step in range(7))


class Origin(http.server.BaseHTTPRequestHandler):
    """Every site of the namespace. It takes whole addresses too, so the crawler reaches it as its proxy."""

    def do_GET(self):
        page = urllib.parse.urlsplit(self.path).path.strip("/") or "0"
        links = "".join(f'<a href="/{number}">{number}</a>' for number in range(1, 5))
        body = f"<title>Page {page}</title><p>{text('gambling', int(page))}</p>{links}" if page.isdigit() else ""
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def isolated(request):
    """True inside the namespace. Outside, it runs the test again in one, and the test has nothing left to do."""
    if os.environ.get("DEEPSONDE_TEST_ISOLATED"):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 80), Origin) as origin:
            threading.Thread(target=origin.serve_forever, daemon=True).start()
            yield True
            origin.shutdown()
        return
    # As an ordinary user, Squid does not change to another one, who could not read the test's files.
    namespace = ["unshare", "--user", "--map-user=1000", "--map-group=1000", "--keep-caps", "--net"]
    folder = request.getfixturevalue("tmp_path") / "inside"
    test = [sys.executable, "-m", "pytest", "-q", f"--basetemp={folder}", f"{request.path}::{request.node.name}"]
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    environment["DEEPSONDE_TEST_ISOLATED"] = "1"
    done = subprocess.run(namespace + test, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    yield False


@contextlib.contextmanager
def running(command, port):
    process = subprocess.Popen(command)

    def listens():
        assert process.poll() is None, f"{command[0]} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(f"{command[0]} listens", listens)
        yield
    finally:
        process.terminate()
        process.wait()


def squid(folder, rules, names):
    (folder / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in names))
    (folder / "squid.conf").write_text(
        f"""
        http_port 127.0.0.1:{SQUID}
        hosts_file {folder}/hosts
        dns_nameservers 127.0.0.1
        visible_hostname proxy.test
        pid_filename none
        cache_log {folder}/cache.log
        access_log stdio:{folder}/access.log
        cache deny all
        pinger_enable off
        shutdown_lifetime 0 seconds
        {rules}
        http_access deny blocked
        http_access allow all
        """
    )
    return running(["squid", "-N", "-n", f"deepsonde{os.getpid()}", "-f", folder / "squid.conf"], SQUID)


def through_squid(target, method="GET"):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", SQUID, timeout=60)) as connection:
        connection.request(method, target)
        return connection.getresponse().status


def correct(deepsonde, site, category):
    with console(deepsonde, f"http://127.0.0.1:{PORTAL}", "editor") as page:
        page.get_by_role("link", name="Start reviewing").click()
        expect(page.get_by_role("heading", name=site)).to_be_visible()
        page.get_by_role("button", name="Untick all").click()
        page.get_by_role("checkbox", name=category).check()
        press(page, "Approve")
        expect_message(page, f"{site} is approved: {category}")


def test_squid_lets_an_unknown_site_through_then_blocks_it_until_an_editor_corrects_it(isolated, deepsonde, tmp_path):
    if not isolated:
        return
    examples = [{"text": text(category, number), "category": category} for category in WORDS for number in range(12)]
    (tmp_path / "examples.jsonl").write_text("".join(json.dumps(example) + "\n" for example in examples))
    deepsonde.run("train", "--examples", "examples.jsonl")
    (tmp_path / "key").write_text(deepsonde.run("filters", "add", "library"))
    (tmp_path / "settings.toml").write_text("[sources]\nuse = []\n")
    flags = ["--listen", PORTAL, "--proxy", "http://127.0.0.1:80", "--settings", "settings.toml"]
    # Behind a proxy, a name without a public suffix counts as private.
    server = deepsonde.start("run", *flags, "--allow-private")

    helper = (
        f"{BINARY} squid-helper --server http://127.0.0.1:{PORTAL} --key-file {tmp_path}/key --copy {tmp_path}/copy"
    )
    rules = f"""
        external_acl_type category ipv4 concurrency=100 children-max=2 ttl=1 negative_ttl=1 %DST {helper} --every 1
        acl blocked external category gambling
    """
    page = "http://www.odds.test/3"
    with squid(tmp_path, rules, ["www.odds.test"]):
        assert through_squid(page) == 200
        wait_until("Squid blocks the site", lambda: through_squid(page) == 403)
        assert through_squid("odds.test:443", "CONNECT") == 403
        [site] = deepsonde.json("sites", "list", "--review")
        assert (site["host"], site["categories"], site["pages"]) == ("odds.test", ["gambling"], 5)
        assert site["rating"] >= 1

        correct(deepsonde, "odds.test", "school")
        wait_until("Squid lets the site through again", lambda: through_squid(page) == 200)

        deepsonde.run("sites", "add", "dice.test", "--category", "gambling")
        wait_until("Squid blocks a second site", lambda: through_squid("http://dice.test/") == 403)

    server.kill()
    with squid(tmp_path, rules, ["www.odds.test"]):
        assert (through_squid("http://dice.test/"), through_squid(page)) == (403, 200)
    usage = deepsonde.json("sites", "usage", "access.log")
    assert {row["category"] for row in usage} == {"gambling", "school"}


def import_overlapping_sites(deepsonde):
    sites = ["x.deep.games.test", "www.games.test", "games.test", "игры.test", "192.0.2.7", "8.0.0.0.10.rpz-ip"]
    rows = "".join(f"{site},games\n" for site in sites) + "poker.games.test,gambling\nnews.test,news\n"
    (deepsonde.folder / "sites.csv").write_text(f"site,category\n{rows}")
    deepsonde.run("sites", "import", "sites.csv")


def test_squid_loads_an_export_of_overlapping_categories(isolated, deepsonde, tmp_path):
    if not isolated:
        return
    import_overlapping_sites(deepsonde)
    deepsonde.run("sites", "export", "--format", "squid", "--category", "games", "--category", "gambling", "-o", "list")
    with squid(tmp_path, f'acl blocked dstdomain -n "{tmp_path}/list"', ["news.test", "notgames.test"]):
        for host in ["games.test", "y.deep.games.test", "xn--c1ajz8b.test", "192.0.2.7"]:
            assert through_squid(f"http://{host}/") == 403, host
        assert (through_squid("http://news.test/"), through_squid("http://notgames.test/")) == (200, 200)


def name_exists(name):
    question = b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0\0\1\0\1"
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(60)
        client.sendto(struct.pack(">6H", 1, 0x100, 1, 0, 0, 0) + question, ("127.0.0.1", DNS))
        return {0: True, 3: False}[client.recv(512)[3] & 15]


def test_unbound_loads_the_policy_zone_and_hides_the_listed_sites(isolated, deepsonde, tmp_path):
    if not isolated:
        return
    import_overlapping_sites(deepsonde)
    deepsonde.run("sites", "export", "--format", "rpz", "--category", "games", "--output", "games.rpz")
    (tmp_path / "test.zone").write_text("$TTL 60\ntest. SOA ns.test. root.test. 1 1 1 1 1\n*.test. A 127.0.0.1\n")
    (tmp_path / "unbound.conf").write_text(
        f"""
        server:
            interface: 127.0.0.1@{DNS}
            username: ""
            chroot: ""
            pidfile: ""
            use-syslog: no
            module-config: "respip iterator"
            local-zone: "test." nodefault
        auth-zone:
            name: "test."
            zonefile: "{tmp_path}/test.zone"
            for-downstream: no
        rpz:
            name: "games.rpz."
            zonefile: "{tmp_path}/games.rpz"
        """
    )
    with running(["unbound", "-d", "-c", tmp_path / "unbound.conf"], DNS):
        for name in ["games.test", "www.games.test", "y.deep.games.test", "xn--c1ajz8b.test"]:
            assert not name_exists(name), name
        assert name_exists("news.test") and name_exists("notgames.test")
