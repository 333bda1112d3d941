"""Latency and memory at a million distinct layers, through /api/search with all its filter counts."""

import json
import os
import random
import resource
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from rig import Row

from .product import Answer, Box, Server, add, real_catalogue, rows, serving, wms, wms_layer

SERVICES, LAYERS_EACH, HOSTS, PLACES = 20_000, 50, 4_000, 100_000
TARGET_MS, TARGET_MB = 20, 1024
ROUNDS = 10

RARE = ["glacier", "Rutschungen", "hurricane tracks", "seagrass", "sea ice concentration", "Gletscher", "bathymetyr"]
COMMON = ["map", "data", "wms", "habitat", "land cover", "water", "land cover 2010", '"habitat map"', "survey -marine"]
PLACED = ["habitat near Boston", "map bavaria", "land cover Brazil", "water Springfield", "data Africa"]
SMALL = ["8.5,47.3,8.6,47.4", "-71.1,42.3,-71,42.4", "116,39.5,117,40.5", "-47.9,-15.8,-47.9,-15.8"]
LARGE = ["-180,-90,180,90", "-25,34,45,72", "Brazil", "110,-50,-150,10"]
MIX: dict[str, list[dict[str, str]]] = {
    "rare words": [{"q": words} for words in RARE],
    "common words": [{"q": words} for words in COMMON],
    "small box": [{"bbox": box, "relation": relation} for box in SMALL for relation in ("intersects", "contains")],
    "large box": [{"bbox": box, "relation": relation} for box in LARGE for relation in ("intersects", "within")],
    "rare words and box": [{"q": words, "bbox": box} for words, box in zip(RARE, SMALL + LARGE, strict=False)],
    "common words, small box": [{"q": words, "bbox": box} for words, box in zip(COMMON, SMALL * 3, strict=False)],
    "common words, large box": [{"q": words, "bbox": box} for words, box in zip(COMMON, LARGE * 3, strict=False)],
    "words and places": [{"q": words} for words in PLACED],
    "filters and groups": [
        {},
        {"kind": "wms", "year": "2010"},
        {"q": "map", "country": "BR", "state": "untried"},
        {"q": "land cover", "group": "service"},
        {"bbox": "Brazil", "group": "service"},
    ],
}


def box_around(rng: random.Random, x: float, y: float, size: float) -> Box:
    x, y = x + rng.uniform(-size, size) / 4, y + rng.uniform(-size, size) / 8
    west, east = ((edge + 180) % 360 - 180 for edge in (x - size / 2, x + size / 2))
    return round(west, 5), round(max(y - size / 4, -90), 5), round(east, 5), round(min(y + size / 4, 90), 5)


def descriptions(real: list[Row], abstracts: dict[str, str]) -> Iterator[str]:
    """Each service has a run of real layers, each with a name, a made-up place and a box of its own. A tenth of the
    services cover the world."""
    rng = random.Random(1)
    syllables = [first + second for first in "bdfghklmnprstvz" for second in "aeiou"]
    places = ["".join(rng.choices(syllables, k=4)).capitalize() for _ in range(PLACES)]
    domains = ["org", "com", "gov", "de", "fr", "br", "cn", "au"]
    for number in range(SERVICES):
        start, host = rng.randrange(len(real)), rng.randrange(HOSTS)
        x, y, size = rng.uniform(-180, 180), rng.uniform(-55, 70), rng.choice([0.2, 0.2, 0.2, 2, 2, 2, 10, 10, 60, 0])
        layers = []
        for place in range(LAYERS_EACH):
            model = real[(start + place) % len(real)]
            year = f" {rng.randint(1990, 2025)}" if rng.random() < 0.3 else ""
            title = f"{model['title'] or ''} {rng.choice(places)}{year}"
            box = box_around(rng, x, y, size) if size else (-180, -90, 180, 90)
            name = f"{model['name'] or 'layer'}_{number * LAYERS_EACH + place}"
            layers.append(wms_layer(name, title, model["abstract"] or "", model["keywords"], box))
        address = f"https://maps.{places[host].lower()}.{domains[host % len(domains)]}/{places[number].lower()}/wms"
        title = f"{real[start]['service_title'] or ''} {places[number]}"
        yield wms(address, title, abstracts[real[start]["service"]], layers)


def build(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        real = real_catalogue(Path(scratch))
        with serving(Path(scratch)) as server:
            services = {
                id_: json.loads(server.ask(f"/api/services/{id_}").body) for id_ in {it["service"] for it in real}
            }
    shutil.rmtree(data, ignore_errors=True)
    add(data, descriptions(real, {id_: it["description"]["abstract"] or "" for id_, it in services.items()}))
    (data / "complete").touch()


def report(label: str, answers: list[Answer]) -> float:
    walls, cpus = [it.wall_ms for it in answers], [it.cpu_ms for it in answers]
    figures = [median(walls), quantiles(walls, n=20)[-1], median(cpus), quantiles(cpus, n=20)[-1]]
    print(*(f"{figure:9.1f}" for figure in figures), "", label)
    return figures[1]


def time_queries(server: Server, mix: dict[str, list[dict[str, str]]]) -> float:
    """Prints the times of each kind, and gives the p95 of all on the clock."""
    answers: dict[str, list[Answer]] = {label: [] for label in mix}
    for _ in range(ROUNDS):
        for label, queries in mix.items():
            answers[label] += [server.ask(f"/api/search?{urlencode(query)}") for query in queries]
    print(*(f"{heading:>9}" for heading in ["wall p50", "wall p95", "CPU p50", "CPU p95"]), " ms")
    for label, own in answers.items():
        report(label, own)
    return report("all", [answer for own in answers.values() for answer in own])


def million(folder: Path) -> Path:
    data = folder / "million"
    if not (data / "complete").exists():
        build(data)
    return data


def measure(folder: Path) -> bool:
    data = million(folder)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    rows(data, "search", "--json")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    size = sum(file.stat().st_size for file in (data / "index").iterdir()) / 2**20
    print(f"First command, which builds the index if need be: {time.monotonic() - start:.1f} s, {cpu:.1f} s CPU")

    with serving(data) as server:
        total = json.loads(server.ask("/api/search?samples=true").body)["total"]
        p95 = time_queries(server, MIX)
        resident = server.peak_resident_mb()
    load = os.getloadavg()[0]
    print(f"{total:,} distinct layers, index {size:.0f} MB, peak resident {resident:.0f} MB, load {load:.1f}")
    return bool(total >= SERVICES * LAYERS_EACH and p95 < TARGET_MS and resident < TARGET_MB)
