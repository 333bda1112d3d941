"""Runs each recipe of the portal against real servers, and compares what it saves with the data that they serve.

Parts: `gdal` runs the commands and the Python snippets; `qgis` draws each layer file in a project of another system.
"""

import contextlib
import functools
import html
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rig import BINARY, SHARED, TOOLS, Row, run_parts

Box = tuple[float, float, float, float]

# Debian's bindings of GDAL and QGIS belong to the system's Python. QGIS_PYTHON may name that of another QGIS.
SYSTEM_PYTHON = "/usr/bin/python3"
QGIS_PYTHON = os.environ.get("QGIS_PYTHON", SYSTEM_PYTHON)
CLIENTS = str(Path(__file__).with_name("recipe_clients.py"))
CLASSES = [(230, 0, 77), (255, 255, 168), (0, 166, 0), (166, 166, 255), (0, 204, 242)]
GERMANY: Box = (10, 50, 12, 51)
PART: Box = (10.4, 50.2, 11.2, 50.8)
PARCELS: Box = (10.4, 50.2, 10.6, 50.4)
FIJI: Box = (179, -18, 181, -17)

MAP_FILE = """MAP NAME "all" EXTENT -180 -90 180 90 UNITS DD MAXSIZE {own.largest} PROJECTION "init=epsg:4326" END
  WEB METADATA "wms_title" "{own.name}" "wms_onlineresource" "{address}" "wms_srs" "{own.system}"
    "wms_enable_request" "*" END END
  LAYER NAME "{own.name}" TYPE RASTER STATUS ON DATA "{own.data}" PROJECTION "init=epsg:4326" END
    INCLUDE "classes.inc" END
END"""


@dataclass(frozen=True)
class OwnMap:
    """A WMS of one layer, beside those that the servers come with."""

    name: str
    data: str
    system: str
    largest: int


OWN_MAPS = [OwnMap("fiji", "fiji.vrt", "EPSG:3857", 4096), OwnMap("small", "lc2021.tif", "EPSG:4326", 600)]


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    # "raster" and "parcels" are the two patterns of the servers' data, in colours; "values" is the raster's classes.
    # "features" and "anything" need only hold something.
    expected: str = "raster"
    box: Box = GERMANY
    year: int = 2021
    query: dict[str, str] = field(default_factory=dict)
    size: tuple[int, int] | None = None
    in_demo: bool = False

    def __str__(self) -> str:
        return " ".join([self.kind, self.name, *(f"{name}={value}" for name, value in self.query.items())])


def area(box: Box) -> dict[str, str]:
    return {"bbox": ",".join(str(edge - 360 if edge > 180 else edge) for edge in box)}


CASES = [
    Case("wms", "lc2021"),
    Case("wms", "lc2021", box=PART, query=area(PART)),
    Case("wms", "bb2018", year=2018),
    Case("wms", "lc_series"),
    Case("wms", "lc_series", year=2018, query={"time": "2018-01-01"}),
    Case("wms", "parcels", "anything"),
    Case("wms", "parcels", "parcels", PARCELS, query=area(PARCELS)),
    Case("wms", "fiji", box=FIJI, query=area(FIJI)),
    Case("wms", "small"),
    Case("wmts", "lc2021"),
    Case("wmts", "lc2021", box=PART, query=area(PART)),
    Case("wcs", "lc2021", "values", size=(200, 100)),
    Case("wcs", "lc2021", "values", PART, query=area(PART), size=(80, 60)),
    Case("wfs", "parcels", "features"),
    Case("wfs", "parcels", "features", PART, query=area(PART)),
    Case("ogcapi", "parcels", "features"),
    Case("wms", "lc_2020", "anything", (-60, -16, -52, -10), in_demo=True),
    Case("arcgis", "0", "anything", (35, -1.5, 38.5, 2), in_demo=True),
]


@dataclass(frozen=True)
class Portals:
    real: str
    demo: str

    def page(self, case: Case, below: str = "") -> str:
        portal = self.demo if case.in_demo else self.real
        layers = map(json.loads, read(f"{portal}/export?format=jsonl&kind={case.kind}").splitlines())
        layer = next(layer["id"] for layer in layers if (layer["name"] or "").split(":")[-1] == case.name)
        return read(f"{portal}/layers/{layer}{below}?{urllib.parse.urlencode(case.query)}")


def read(address: str) -> str:
    with urllib.request.urlopen(address) as answer:
        return str(answer.read().decode())


def free_ports(count: int) -> int:
    """The first of some free ports in a row."""
    for first in range(18_100, 30_000, count):
        with contextlib.suppress(OSError):
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
            return first
    raise RuntimeError("no ports are free")


def start(command: list[str], sign: str, environment: dict[str, str] | None = None) -> str:
    """Leaves a server running until the benchmark ends, and gives the line by which it says that it is ready."""
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    RUNNING.callback(process.wait)
    RUNNING.callback(process.terminate)
    assert process.stdout
    return next(line for line in process.stdout if sign in line)


def add_own_maps(folder: Path, mapserver: str) -> None:
    # The raster of 2021, moved so that the antimeridian halves it.
    for name, first_column, west in (("west", 0, 179), ("east", 100, -180)):
        window = f"-srcwin {first_column} 0 100 100 -a_ullr {west} -17 {west + 1} -18"
        subprocess.run(["gdal_translate", "-q", *window.split(), "lc2021.tif", f"{name}.tif"], cwd=folder, check=True)
    subprocess.run(["gdalbuildvrt", "-q", "fiji.vrt", "west.tif", "east.tif"], cwd=folder, check=True)
    settings = folder / "mapserver.conf"
    for own in OWN_MAPS:
        file = folder / f"{own.name}.map"
        file.write_text(MAP_FILE.format(own=own, address=f"{mapserver}/?map={own.name}&"))
        settings.write_text(settings.read_text().replace("MAPS", f'MAPS "{own.name}" "{file}"', 1))


@functools.cache
def portals() -> Portals:
    folder = Path(RUNNING.enter_context(tempfile.TemporaryDirectory()))
    for installed in Path(os.environ.get("SERVERS", TOOLS / "servers")).resolve().glob("venv-*"):
        (folder / installed.name).symlink_to(installed)
    port = free_ports(4)
    start([str(SHARED / "servers/start"), str(folder), str(port), "--records", "2"], "ready")
    mapserver, mapproxy, _, pygeoapi = (f"http://127.0.0.1:{port + offset}" for offset in range(4))
    add_own_maps(folder, mapserver)
    addresses = [f"{mapserver}/?map=landcover&SERVICE={kind}" for kind in ("WMS", "WFS", "WCS")]
    addresses += [f"{mapserver}/?map={name}&SERVICE=WMS" for name in ("national", *(own.name for own in OWN_MAPS))]
    addresses += [f"{mapproxy}/wmts/1.0.0/WMTSCapabilities.xml", pygeoapi]

    environment = {"HOME": str(folder), "DEEPSONDE_ALLOW_PRIVATE": "127.0.0.0/8", "DEEPSONDE_DELAY": "0"}
    for command in (["add", *addresses], ["check"]):
        subprocess.run([BINARY, *command], env=environment, capture_output=True, check=True)
    lines = [start([BINARY, command, "--listen", "0"], "Ctrl-C stops", environment) for command in ("serve", "demo")]
    return Portals(*(re.findall(r"http://[^/]+", line)[0] for line in lines))


def probes(case: Case) -> Iterator[tuple[tuple[float, float], list[int]]]:
    """The centre of each patch of the data within the case's box, and what must be found there."""
    west, south, east, north = FIJI if case.name == "fiji" else GERMANY
    side = 0.1 if case.expected == "parcels" else 0.2
    columns, rows = round((east - west) / side), round((north - south) / side)
    for column, row in itertools.product(range(columns), range(rows)):
        x, y = west + (column + 0.5) * side, north - (row + 0.5) * side
        number = column * rows + rows - row if case.expected == "parcels" else column + row + case.year
        if case.box[0] < x < case.box[2] and case.box[1] < y < case.box[3]:
            yield (x, y), [1 + number % 5] if case.expected == "values" else list(CLASSES[number % 5])


def job(case: Case, file: Path) -> Row:
    return {"file": str(file), "box": case.box, "points": [point for point, _ in probes(case)]}


def inspect(python: str, task: str, jobs: list[Row], home: Path) -> list[Row]:
    environment = os.environ | {"HOME": str(home), "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run(
        [python, CLIENTS, task], input=json.dumps(jobs), env=environment, text=True, stdout=subprocess.PIPE
    )
    return list(json.loads(done.stdout.splitlines()[-1]))


def fault_of(case: Case, found: Row) -> str | None:
    if "error" in found:
        return str(found["error"])
    if not found["filled"]:
        return "it is empty"
    if case.expected in ("anything", "features"):
        return None
    wanted = [value for _, value in probes(case)]
    wrong = sum(value != pixel[: len(value)] for value, pixel in zip(wanted, found["pixels"], strict=True))
    return f"{wrong} of {len(wanted)} places are wrong" if wrong else None


def saved_fault(case: Case, found: Row) -> str | None:
    if fault := fault_of(case, found):
        return fault
    if case.size and tuple(found["size"]) != case.size:
        return f"its size is {found['size']}, not {case.size}"
    # A feature that touches the area is saved whole.
    margin = 0.11
    west, south, east, north = found["box"]
    is_within = west > case.box[0] - margin and east < case.box[2] + margin
    is_within &= south > case.box[1] - margin and north < case.box[3] + margin
    return None if is_within or "bbox" not in case.query else f"it covers {found['box']}, more than the area"


def report(what: str, faults: dict[str, str | None]) -> bool:
    for name, fault in faults.items():
        if fault:
            print(f"  {name}: {fault}")
    right = sum(fault is None for fault in faults.values())
    print(f"{what}: {right} of {len(faults)} right", flush=True)
    return right == len(faults)


def gdal(folder: Path) -> bool:
    runs: dict[str, Case] = {}
    jobs = []
    for number, case in enumerate(CASES):
        snippets = dict(re.findall(r"<figcaption>(\w+).*?<code>([^<]*)", portals().page(case)))
        for language, program in (("GDAL", "sh"), ("Python", SYSTEM_PYTHON)):
            place = folder / f"{language}-{number}"
            shutil.rmtree(place, ignore_errors=True)
            place.mkdir()
            command = [program, "-c", html.unescape(snippets[language])]
            done = subprocess.run(command, cwd=place, env={"HOME": str(place)}, capture_output=True, text=True)
            if done.returncode != 0:
                print(f"  {case}, {language}: {done.stderr.strip()[-300:]}")
                for partial in place.glob("layer.*"):
                    partial.unlink()
            runs[f"{case}, {language}"] = case
            jobs.append(job(case, place / ("layer.gpkg" if case.expected == "features" else "layer.tif")))
    found = inspect(SYSTEM_PYTHON, "saved", jobs, folder)
    faults = {name: saved_fault(case, it) for (name, case), it in zip(runs.items(), found, strict=True)}
    return report("Commands and snippets", faults)


def qgis(folder: Path) -> bool:
    # A layer file holds no area. The view of each layer is chosen here, and must be close enough for it to draw.
    cases = [case for case in CASES if ("bbox" in case.query) == (case.kind == "wms" and case.name == "parcels")]
    # QGIS turns a view that itself crosses the antimeridian into a band around the world, so each side is viewed.
    cases += [Case("wms", "fiji", box=(west, -17.6, west + 0.8, -17)) for west in (179, 180.2)]
    jobs = []
    for number, case in enumerate(cases):
        file = folder / f"{number}.qlr"
        file.write_text(portals().page(case, "/qgis"))
        jobs.append(job(case, file) | {"is_close": case.expected == "parcels", "has_values": case.expected == "values"})
    found = inspect(QGIS_PYTHON, "drawn", jobs, folder)
    faults = {f"{case} from {case.box[0]}°": fault_of(case, it) for case, it in zip(cases, found, strict=True)}
    return report("Layer files", faults)


RUNNING = contextlib.ExitStack()

if __name__ == "__main__":
    with RUNNING:
        sys.exit(run_parts({"gdal": gdal, "qgis": qgis}, __doc__))
