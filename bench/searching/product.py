"""The binary, catalogues for it, and the timing of a server."""

import contextlib
import gzip
import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

from rig import BINARY, SHARED, Row, free_port, objects

FILES_AT_ONCE = 500

Box = tuple[float, float, float, float]


def rows(data: Path, *arguments: str) -> list[Row]:
    return objects(*arguments, "--data", str(data))


def real_catalogue(data: Path) -> list[Row]:
    """Adds the shared descriptions, and gives their layers. Error reports and those without an address are refused."""
    with tempfile.TemporaryDirectory() as scratch:
        for source in [*SHARED.glob("capabilities/files/*"), *SHARED.glob("landcover/files/*")]:
            content = source.read_bytes()
            Path(scratch, source.stem).write_bytes(gzip.decompress(content) if source.suffix == ".gz" else content)
        files = sorted(map(str, Path(scratch).iterdir()))
        subprocess.run([BINARY, "add", *files, "--data", str(data)], capture_output=True, check=False)
    return rows(data, "export", "layers", "--format", "jsonl")


def wms_layer(name: str, title: str, abstract: str, keywords: Iterable[str], box: Box) -> str:
    west, south, east, north = box
    listed = "".join(f"<Keyword>{escape(keyword)}</Keyword>" for keyword in keywords)
    return (
        f"<Layer><Name>{escape(name)}</Name><Title>{escape(title)}</Title><Abstract>{escape(abstract)}</Abstract>"
        f"<KeywordList>{listed}</KeywordList><EX_GeographicBoundingBox>"
        f"<westBoundLongitude>{west}</westBoundLongitude><eastBoundLongitude>{east}</eastBoundLongitude>"
        f"<southBoundLatitude>{south}</southBoundLatitude><northBoundLatitude>{north}</northBoundLatitude>"
        "</EX_GeographicBoundingBox></Layer>"
    )


def wms(address: str, title: str, abstract: str, layers: Iterable[str]) -> str:
    return (
        '<WMS_Capabilities version="1.3.0" xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<Service><Title>{escape(title)}</Title><Abstract>{escape(abstract)}</Abstract></Service>"
        "<Capability><Request><GetMap><Format>image/png</Format>"
        f'<DCPType><HTTP><Get><OnlineResource xlink:href="{address}"/></Get></HTTP></DCPType></GetMap></Request>'
        f"<Layer><CRS>EPSG:4326</CRS><CRS>EPSG:3857</CRS>{''.join(layers)}</Layer></Capability></WMS_Capabilities>"
    )


def add(data: Path, descriptions: Iterator[str]) -> None:
    while batch := list(islice(descriptions, FILES_AT_ONCE)):
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{number}.xml") for number in range(len(batch))]
            for file, description in zip(files, batch, strict=True):
                file.write_text(description)
            rows(data, "add", "--json", *map(str, files))


@dataclass
class Answer:
    body: bytes
    wall_ms: float
    cpu_ms: float


class Server:
    def __init__(self, pid: int, port: int) -> None:
        self.pid = pid
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)

    def ask(self, path: str, xml: str | None = None) -> Answer:
        cpu, start = self.cpu_seconds(), time.perf_counter()
        self.connection.request("POST" if xml else "GET", path, xml and xml.encode(), {"Content-Type": "text/xml"})
        response = self.connection.getresponse()
        body = response.read()
        wall = time.perf_counter() - start
        if response.status != 200:
            raise RuntimeError(f"{path} gave {response.status}: {body[:300]!r}")
        return Answer(body, wall * 1000, (self.cpu_seconds() - cpu) * 1000)

    def cpu_seconds(self) -> float:
        """Of all its threads: Linux has a clock for each process, numbered as clock_getcpuclockid(3) does."""
        return time.clock_gettime((~self.pid << 3) | 2)

    def peak_resident_mb(self) -> float:
        """Mapped files included."""
        return int(Path(f"/proc/{self.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


@contextlib.contextmanager
def running(command: list[str], port: int) -> Iterator[Server]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield Server(process.pid, port)
    finally:
        process.kill()
        process.wait()


def serving(data: Path) -> contextlib.AbstractContextManager[Server]:
    port = free_port()
    return running([BINARY, "serve", "--data", str(data), "--listen", f"127.0.0.1:{port}"], port)
