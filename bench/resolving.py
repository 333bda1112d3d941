"""Crawls 1,500 names, 1,024 at once, behind a stock dnsmasq; and some behind a proxy, with a resolver that is silent.

It runs in network and mount namespaces of its own, as root.
"""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import cast

import rig

NAMES, MISSING, FAILING = 1500, 20, 20
# What a name server far away takes for a name that it has not cached.
UPSTREAM_SECONDS = 0.2
UPSTREAM_PORT = 5300
PROXIED_NAMES, MOST_PROXIED_SECONDS = 20, 5
NO_ERROR, SERVER_FAILURE, NO_SUCH_NAME = 0, 2, 3
PAGE = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 3\r\nConnection: close\r\n\r\n<p>"
INSIDE = "DEEPSONDE_BENCH_NAMESPACE"


class Upstream(asyncio.DatagramProtocol):
    """Gives `site-N.example.org` an address of its own on loopback, and fails for `missing-N` and `failing-N`."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, query: bytes, sender: tuple[str, int]) -> None:
        question = query[12 : query.index(0, 12) + 5]
        kind, _, number = question[1 : 1 + question[0]].decode().partition("-")
        code = {"site": NO_ERROR, "failing": SERVER_FAILURE}.get(kind, NO_SUCH_NAME)
        record = b""
        if code == NO_ERROR and question[-4:-2] == b"\0\1":
            record = b"\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4" + bytes([127, 1, int(number) // 250, int(number) % 250 + 1])
        head = query[:2] + bytes([0x81, 0x80 | code, 0, 1, 0, bool(record), 0, 0, 0, 0])
        asyncio.get_running_loop().call_later(UPSTREAM_SECONDS, self.transport.sendto, head + question + record, sender)


class Web:
    """Answers any request with an empty page, also as a proxy, and notes which hosts were asked."""

    def __init__(self) -> None:
        self.hosts: set[bytes] = set()
        self.listener = socket.create_server(("0.0.0.0", 80), backlog=4096)
        Thread(target=asyncio.run, args=[self.serve()], daemon=True).start()

    async def serve(self) -> None:
        await asyncio.get_running_loop().create_datagram_endpoint(Upstream, ("127.0.0.1", UPSTREAM_PORT))
        await (await asyncio.start_server(self.answer, sock=self.listener, backlog=4096)).serve_forever()

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # The crawler also connects without a request, to see whether its network works.
        with closing(writer), suppress(asyncio.IncompleteReadError):
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            self.hosts.add(head.partition(b"\r\nhost: ")[2].partition(b"\r\n")[0])
            writer.write(PAGE)


def wait_for_resolver() -> None:
    for _ in range(100):
        with suppress(socket.gaierror):
            socket.getaddrinfo("site-0.example.org", None)
            return
        time.sleep(0.1)
    raise RuntimeError("dnsmasq does not answer")


@contextmanager
def dnsmasq() -> Iterator[None]:
    options = ["-k", "-C", "/dev/null", "--pid-file=", "--no-resolv", f"--server=127.0.0.1#{UPSTREAM_PORT}"]
    with subprocess.Popen(["dnsmasq", *options]) as server:
        try:
            wait_for_resolver()
            yield
        finally:
            server.terminate()


def crawl(folder: Path, hosts: list[str], *options: str) -> float:
    """The seconds that it takes."""
    folder.mkdir()
    seeds = folder / "seeds.txt"
    seeds.write_text("".join(f"http://{host}.example.org/\n" for host in hosts))
    command = [rig.BINARY, "crawl", "--data", str(folder), "--seeds", str(seeds), "--delay", "0", "--allow-private"]
    start = time.monotonic()
    subprocess.run([*command, *options], capture_output=True)
    return time.monotonic() - start


def behind_dnsmasq(web: Web, scratch: Path) -> bool:
    counts = {"site": NAMES, "missing": MISSING, "failing": FAILING}
    web.hosts.clear()
    with dnsmasq():
        seconds = crawl(scratch / "dnsmasq", [f"{kind}-{n}" for kind, count in counts.items() for n in range(count)])
    errors = rig.objects("status", "--json", "--data", str(scratch / "dnsmasq"))[0]["errors"]
    causes = {error["cause"]: error["addresses"] for error in errors}
    print(f"{len(web.hosts)} of {NAMES} names reached in {seconds:.1f} s")
    print(f"With {MISSING} names that do not exist and {FAILING} whose server fails: {json.dumps(causes)}")
    return len(web.hosts) == NAMES and causes == {"unknown host": MISSING, "resolver failure": FAILING}


def behind_a_proxy(web: Web, scratch: Path) -> bool:
    web.hosts.clear()
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 53))
        hosts = [f"site-{n}" for n in range(PROXIED_NAMES)]
        seconds = crawl(scratch / "proxy", hosts, "--proxy", "http://127.0.0.1:80", "--connections", "4")
    print(f"Behind a proxy, with a silent resolver: {len(web.hosts)} of {PROXIED_NAMES} names in {seconds:.1f} s")
    return len(web.hosts) == PROXIED_NAMES and seconds < MOST_PROXIED_SECONDS


def main() -> int:
    if INSIDE not in os.environ:
        setup = "ip link set lo up && f=$(mktemp) && echo nameserver 127.0.0.1 >$f && chmod 644 $f"
        script = f'{setup} && mount --bind $f /etc/resolv.conf && rm $f && exec "$@"'
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        command = ["unshare", "--net", "--mount", "sh", "-c", script, "-", sys.executable, *sys.argv]
        return subprocess.run(command, env=environment | {INSIDE: "1"}).returncode
    web = Web()
    return rig.run_parts(
        {"dnsmasq": lambda folder: behind_dnsmasq(web, folder), "proxy": lambda folder: behind_a_proxy(web, folder)},
        __doc__,
    )


if __name__ == "__main__":
    sys.exit(main())
