"""Checks of many services, a year of history, and the time until an alert."""

import asyncio
import contextlib
import json
import os
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import rig

HOSTS, SERVICES_PER_HOST, SLOW_SECONDS = 5000, 20, 2.0
MOST_MEGABYTES = 500
YEAR_SERVICES, MOST_KILOBYTES = 100, 20
# One day in this many, each service of the simulated year fails.
DAYS_BETWEEN_OUTAGES = 20
MOST_ALERT_SECONDS = 180

DESCRIPTION = """<WMS_Capabilities version="1.3.0"><Service><Title>{title}</Title></Service><Capability><Request>
<GetMap><Format>image/png</Format></GetMap></Request><Layer><Name>roads</Name><Title>Roads</Title><CRS>CRS:84</CRS>
<BoundingBox CRS="CRS:84" minx="5" miny="45" maxx="10" maxy="48"/></Layer></Capability></WMS_Capabilities>"""


def png(shade: int) -> bytes:
    def chunk(name: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    rows = b"".join(b"\0" + bytes([(shade + row) % 200 + 20]) * 256 for row in range(256))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 256, 256, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


PICTURES = [png(shade) for shade in range(199)]


@dataclass
class MapServers:
    """Every loopback address is a host with a WMS at every path, and with a webhook."""

    seconds: float = 0
    fails: Callable[[str], bool] = lambda path: False
    failure: int = 503
    port: int = field(default_factory=rig.free_port)
    waiting: int = 0
    most_waiting: int = 0
    alerts: list[tuple[float, rig.Row]] = field(default_factory=list)

    def url(self, host: int, path: str) -> str:
        return f"http://127.3.{host // 250}.{1 + host % 250}:{self.port}{path}"

    def answer(self, host: str, target: str) -> tuple[int, bytes]:
        path = target.partition("?")[0]
        if path == "/robots.txt":
            return 404, b""
        if self.fails(path):
            return self.failure, b""
        if "getmap" in target.lower():
            return 200, PICTURES[zlib.crc32(target.encode()) % len(PICTURES)]
        return 200, DESCRIPTION.format(title="Atlas" if "atlas" in path else host + path).encode()

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode()
                if head.startswith("POST"):
                    length = int(head.lower().partition("content-length:")[2].split()[0])
                    self.alerts.append((time.monotonic(), json.loads(await reader.readexactly(length))))
                self.waiting += 1
                self.most_waiting = max(self.most_waiting, self.waiting)
                await asyncio.sleep(self.seconds)
                self.waiting -= 1
                status, body = self.answer(host, head.split()[1])
                writer.write(f"HTTP/1.1 {status} -\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        writer.close()

    @contextlib.contextmanager
    def served(self) -> Iterator["MapServers"]:
        with rig.serving(lambda: asyncio.start_server(self.converse, "0.0.0.0", self.port, backlog=HOSTS)):
            yield self


@contextlib.contextmanager
def catalogue_of(urls: list[str]) -> Iterator[Path]:
    """A data folder with these services, which the commands then use."""
    with tempfile.TemporaryDirectory() as data:
        os.environ["DEEPSONDE_DATA"] = data
        seeds = Path(data, "seeds.txt")
        seeds.write_text("".join(f"{url}?SERVICE=WMS&REQUEST=GetCapabilities\n" for url in urls))
        assert len(rig.objects("crawl", "--seeds", str(seeds), "--json")) == len(urls)
        yield Path(data)


def scale(_: Path) -> bool:
    with MapServers().served() as servers:
        urls = [servers.url(host, f"/maps/{number}") for host in range(HOSTS) for number in range(SERVICES_PER_HOST)]
        with catalogue_of(urls):
            servers.seconds, servers.most_waiting, start = SLOW_SECONDS, 0, time.monotonic()
            check = subprocess.Popen([rig.BINARY, "check", "--all"], stdout=subprocess.DEVNULL)
            _pid, status, usage = os.wait4(check.pid, 0)
            seconds, megabytes = time.monotonic() - start, usage.ru_maxrss / 1024
            states = Counter(layer["state"] for layer in rig.objects("export", "layers", "--format", "jsonl"))
    print(
        f"{len(urls)} services in {seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {megabytes:.0f} MB"
    )
    print(f"{servers.most_waiting} of {HOSTS} hosts were asked at once; layers: {dict(states)}")
    return status == 0 and states["draws"] == len(urls) and megabytes < MOST_MEGABYTES and servers.most_waiting >= HOSTS


def stored_bytes(data: Path) -> int:
    with contextlib.closing(sqlite3.connect(data / "deepsonde.sqlite")) as db:
        return int(db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0])


def year(_: Path) -> bool:
    # A 503 would be asked again after two seconds, on each of the days.
    with MapServers(failure=404).served() as servers:
        urls = [servers.url(host, f"/maps/{host}") for host in range(YEAR_SERVICES)]
        with catalogue_of(urls) as data:
            before, day = stored_bytes(data), 0
            servers.fails = lambda path: (int(path.rpartition("/")[2]) + day) % DAYS_BETWEEN_OUTAGES == 0
            for day in range(365):
                later = ["faketime", "-m", "--exclude-monotonic", "-f", f"+{day}d"]
                subprocess.run([*later, rig.BINARY, "check", "--all"], capture_output=True, check=True)
            kilobytes = (stored_bytes(data) - before) / YEAR_SERVICES / 1000
            month = time.strftime("%Y-%m", time.gmtime(time.time() + 180 * 86_400))
            uptimes = [row["uptime"] for row in rig.objects("report", "--month", month, "--json")]
    uptime, true_uptime = sum(uptimes) / YEAR_SERVICES, 1 - 1 / DAYS_BETWEEN_OUTAGES
    print(f"A year adds {kilobytes:.1f} KB for each service; uptime in {month} is {uptime:.4f}, truly {true_uptime}")
    return kilobytes < MOST_KILOBYTES and abs(uptime - true_uptime) < 0.005


def alert(_: Path) -> bool:
    """One service goes down while its mirror answers, and another fails a single request."""
    with MapServers().served() as servers:
        urls = [servers.url(host, path) for host, path in enumerate(["/atlas", "/mirror/atlas", "/hiccup"])]
        with catalogue_of(urls) as data:
            settings = data / "settings.toml"
            settings.write_text(f'[alerts]\nwebhooks = ["{servers.url(9, "/hook")}"]\n')
            rig.objects("check", "--all", "--json")
            for url in urls:
                rig.objects("watch", url, "--every", "1m", "--json")
            command = [rig.BINARY, "run", "--settings", str(settings)]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
                time.sleep(5)
                hiccups, start = [True], time.monotonic()
                servers.fails = lambda path: path == "/atlas" or path == "/hiccup" and bool(hiccups) and hiccups.pop()
                time.sleep(MOST_ALERT_SECONDS)
                run.terminate()
    for at, sent in servers.alerts:
        print(f"After {at - start:.0f} s: {sent['text']}")
    return not hiccups and [(sent["event"], sent["url"]) for _at, sent in servers.alerts] == [("failing", urls[0])]


if __name__ == "__main__":
    rig.isolate()
    os.environ.update(DEEPSONDE_ALLOW_PRIVATE="127.0.0.0/8", DEEPSONDE_DELAY="0")
    sys.exit(rig.run_parts({"scale": scale, "year": year, "alert": alert}, __doc__))
