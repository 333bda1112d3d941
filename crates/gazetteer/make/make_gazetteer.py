"""Writes the three files in ../data. ../README.md says what it needs, and where that comes from."""

import argparse
import zlib
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from place_names import names_of
from place_sources import Place, read_places, town_names
from word_lists import Lexicon, word_filter

DATA = Path(__file__).resolve().parent.parent / "data"
# A look-up unpacks one block.
BLOCK_BYTES = 12_000


def table(rows: dict[str, str]) -> bytes:
    """An index of each block's first key and end, an empty line, then the deflated blocks of sorted lines."""
    blocks = [bytearray()]
    for key in sorted(rows):
        if len(blocks[-1]) > BLOCK_BYTES:
            blocks.append(bytearray())
        blocks[-1] += f"{key}\t{rows[key]}\n".encode()
    packed = [zlib.compress(block, 9) for block in blocks]
    ends = accumulate(map(len, packed))
    index = b"".join(b"%s\t%d\n" % (block.split(b"\t")[0], end) for block, end in zip(blocks, ends, strict=True))
    return index + b"\n" + b"".join(packed)


def row(place: Place) -> str:
    box = ",".join(f"{edge:.2f}" for edge in place.box)
    return "\t".join([place.kind, place.name, place.region, place.country, str(place.people), box, place.foreign])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapefiles", type=Path, help="a folder with Natural Earth at 1:10 million somewhere in it")
    parser.add_argument("--dictionaries", type=Path, default=Path("/usr/share/dict"))
    arguments = parser.parse_args()

    lexicon = Lexicon(arguments.dictionaries)
    places = read_places(arguments.shapefiles)
    bearers: dict[str, list[str]] = defaultdict(list)
    for number, place in enumerate(places):
        for key, marks in names_of(place, lexicon).items():
            bearers[key].append(f"{number}{marks}")
    (DATA / "places.bin").write_bytes(table({f"{number:05}": row(place) for number, place in enumerate(places)}))
    (DATA / "names.bin").write_bytes(table({key: " ".join(own) for key, own in bearers.items()}))
    words = lexicon.real_words(town_names())
    (DATA / "words.bin").write_bytes(word_filter(words))
    print(f"{len(places)} places, {len(bearers)} names, {len(words)} words")


if __name__ == "__main__":
    main()
