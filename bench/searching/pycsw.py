"""The same CSW requests to pycsw and to the product, which hold the same 20,000 records."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from xml.etree import ElementTree

from rig import SHARED, free_port

from .product import Answer, add, running, serving, wms, wms_layer

RECORDS, LAYERS_EACH = 20_000, 50
TARGET_RATIO = 50
ROUNDS = 11

BOX = (
    "<ogc:BBOX><ogc:PropertyName>ows:BoundingBox</ogc:PropertyName>"
    '<gml:Envelope srsName="urn:ogc:def:crs:EPSG::4326">'
    "<gml:lowerCorner>45 5</gml:lowerCorner><gml:upperCorner>55 15</gml:upperCorner></gml:Envelope></ogc:BBOX>"
)
KEYWORD = (
    '<ogc:PropertyIsLike wildCard="%" singleChar="_" escapeChar="\\">'
    "<ogc:PropertyName>csw:AnyText</ogc:PropertyName><ogc:Literal>land cover</ogc:Literal></ogc:PropertyIsLike>"
)
FILTERS = {
    "no filter": "",
    "keyword": KEYWORD,
    "box": BOX,
    "box, then keyword": f"<ogc:And>{BOX}{KEYWORD}</ogc:And>",
    "keyword, then box": f"<ogc:And>{KEYWORD}{BOX}</ogc:And>",
}


def request(condition: str) -> str:
    """As QGIS sends it."""
    constraint = condition and f'<csw:Constraint version="1.1.0"><ogc:Filter>{condition}</ogc:Filter></csw:Constraint>'
    return (
        '<csw:GetRecords xmlns:csw="http://www.opengis.net/cat/csw/2.0.2" xmlns:ogc="http://www.opengis.net/ogc" '
        'xmlns:gml="http://www.opengis.net/gml" xmlns:ows="http://www.opengis.net/ows" service="CSW" version="2.0.2" '
        'resultType="results" startPosition="1" maxRecords="10" outputSchema="http://www.opengis.net/cat/csw/2.0.2">'
        f'<csw:Query typeNames="csw:Record"><csw:ElementSetName>full</csw:ElementSetName>{constraint}</csw:Query>'
        "</csw:GetRecords>"
    )


def load_pycsw(out: Path) -> None:
    """The shared script makes the records, and loads them with pycsw's own loader."""
    out.mkdir(exist_ok=True)
    if installed := os.environ.get("SERVERS"):
        for environment in Path(installed).resolve().glob("venv-*"):
            (out / environment.name).unlink(missing_ok=True)
            (out / environment.name).symlink_to(environment)
    command = [str(SHARED / "servers/start"), str(out), str(free_port()), "--records", str(RECORDS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        is_ready = any(line.strip() == "ready" for line in process.stdout or [])
        if not is_ready:
            raise RuntimeError(f"pycsw could not be loaded; see the logs in {out}")
        os.killpg(process.pid, signal.SIGKILL)
    (out / "complete").touch()


def as_layer(file: Path) -> str:
    text = {element.tag.split("}")[1]: element.text or "" for element in ElementTree.parse(file).iter()}
    south, west, north, east = map(float, f"{text['LowerCorner']} {text['UpperCorner']}".split())
    return wms_layer(text["identifier"], text["title"], text["abstract"], [text["subject"]], (west, south, east, north))


def descriptions(out: Path) -> Iterator[str]:
    for start in range(0, RECORDS, LAYERS_EACH):
        layers = (as_layer(out / f"records/r{number}.xml") for number in range(start, start + LAYERS_EACH))
        yield wms(f"https://maps{start}.example.org/wms", "Maps", "", layers)


def matched(answer: Answer) -> int:
    return int(re.findall(rb'numberOfRecordsMatched="(\d+)"', answer.body)[0])


def measure(folder: Path) -> bool:
    out, port, is_met = folder / "pycsw", free_port(), True
    if not (out / "complete").exists():
        load_pycsw(out)
    command = [str(out / "venv-csw/bin/python"), str(SHARED / "servers/start"), str(out), str(port), "--role", "pycsw"]
    with tempfile.TemporaryDirectory() as scratch:
        add(Path(scratch), descriptions(out))
        with serving(Path(scratch)) as product, running(command, port) as rival:
            print(f"Medians in ms at {RECORDS:,} records, load {os.getloadavg()[0]:.1f}")
            print(
                *(f"{it:>10}" for it in ["matches", "pycsw wall", "own wall", "ratio", "pycsw CPU", "own CPU", "ratio"])
            )
            for label, condition in FILTERS.items():
                theirs, ours = ([it.ask("/csw", request(condition)) for _ in range(ROUNDS)] for it in (rival, product))
                if matched(theirs[0]) != matched(ours[0]):
                    raise RuntimeError(f"{label}: pycsw finds {matched(theirs[0])}, deepsonde {matched(ours[0])}")
                walls = [median(it.wall_ms for it in answers) for answers in (theirs, ours)]
                cpus = [median(it.cpu_ms for it in answers) for answers in (theirs, ours)]
                figures = [*walls, walls[0] / walls[1], *cpus, cpus[0] / cpus[1]]
                print(f"{matched(ours[0]):10}", *(f"{figure:10.2f}" for figure in figures), "", label)
                is_met &= walls[0] / walls[1] >= TARGET_RATIO
    return is_met
