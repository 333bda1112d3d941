"""Whether "subject + place" gives a top ten that lies in the place, for regions and cities drawn at random."""

import json
import random
import re
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from rig import ROOT, Row

from .product import Box, real_catalogue, serving

DRAWN = 30
DRAWS = 5
DEPTH = 10
TARGET = 0.9
# A layer lies in a place if half of its box is in the place's box, grown by this share on each side. A city's box is
# only estimated from its people.
MARGINS = {"region": 0.1, "city": 0.5}
# Gives a point or a line an area.
HAIR = 1e-6
GRID = 16


@dataclass
class Place:
    kind: str
    name: str
    country: str
    box: Box
    # In hexadecimal, a bit for each cell of a grid over the box that belongs to some other place.
    foreign: str

    def holds(self, layer: Box | None) -> bool:
        if not layer or not (self.box[0] <= layer[2] and self.box[1] <= layer[3]):
            return False
        share = 1.0
        for axis in 0, 1:
            (low, high), (start, end) = layer[axis::2], self.box[axis::2]
            if low > min(high, end):
                return False
            margin = MARGINS[self.kind] * (end - start)
            share *= (min(high, end + margin) - max(low, start - margin) + HAIR) / (high - low + HAIR)
        return share >= 0.5

    def has_centre_of(self, layer: Box) -> bool:
        """A region's box holds much of its neighbours."""
        west, south, east, north = self.box
        x, y = (layer[0] + layer[2]) / 2, (layer[1] + layer[3]) / 2
        if not (west <= x < east and south <= y < north):
            return False
        cell = GRID * int(GRID * (y - south) / (north - south)) + int(GRID * (x - west) / (east - west))
        return not int(self.foreign or "0", 16) >> (GRID * GRID - 1 - cell) & 1


def gazetteer() -> Iterator[Place]:
    blocks = (ROOT / "crates/gazetteer/data/places.bin").read_bytes().split(b"\n\n", 1)[1]
    while blocks:
        unpacker = zlib.decompressobj()
        for line in unpacker.decompress(blocks).decode().splitlines():
            _, kind, name, _, country, _, box, foreign = line.split("\t")
            west, south, east, north = map(float, box.split(","))
            if kind in MARGINS:
                yield Place(kind, name, country, (west, south, east, north), foreign)
        blocks = unpacker.unused_data


def words_of(titles: set[str]) -> Counter[str]:
    return Counter(word for title in titles for word in set(re.findall(r"[^\W\d_]{5,}", title.lower())))


def questions(layers: list[Row]) -> list[tuple[Place, list[str]]]:
    """Each place with the subjects that can fill a top ten there, and that layers elsewhere have too."""
    titles: dict[Box, set[str]] = defaultdict(set)
    for layer in layers:
        if layer["bbox"] and layer["title"] and layer["name"] and not layer.get("sample"):
            titles[tuple(layer["bbox"])].add(layer["title"])
    everywhere = words_of(set().union(*titles.values()))
    found = []
    for place in gazetteer():
        boxes = (box for box in titles if place.holds(box) and place.has_centre_of(box))
        here = words_of({title for box in boxes for title in titles[box]})
        subjects = [word for word, count in here.items() if DEPTH <= count < everywhere[word]]
        if subjects := sorted(word for word in subjects if word not in place.name.lower()):
            found.append((place, subjects))
    return found


def draw(data: Path, layers: list[Row], first_seed: int) -> bool:
    possible = questions(layers)
    with serving(data) as server:
        print(f"{len(possible)} regions and cities have layers")
        whole, lying_there = [], 0
        for seed in range(first_seed, first_seed + DRAWS):
            chance = random.Random(seed)
            whole.append(0)
            for place, subjects in chance.sample(possible, DRAWN):
                words = f"{chance.choice(subjects)} {place.name}"
                top = json.loads(server.ask(f"/api/search?{urlencode({'q': words, 'limit': DEPTH})}").body)["results"]
                there = sum(place.holds(layer["bbox"]) for layer in top)
                lying_there += there
                whole[-1] += there == DEPTH
                if there < DEPTH:
                    print(f"{there:2} of {len(top):2}  {words} ({place.kind}, {place.country})")
    print(f"Of {DRAWN} places in each of {DRAWS} draws, the whole top ten lies there for {whole}")
    print(f"Of all places in the top tens, layers that lie there take {lying_there / (DRAWS * DRAWN * DEPTH):.1%}")
    return sum(whole) >= TARGET * DRAWS * DRAWN


def measure(_: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        return draw(Path(scratch), real_catalogue(Path(scratch)), 0)
