"""Latency and memory at a million layers, with meaning on.

Embedding them would take hours. So each layer gets the vector of the real layer that it was made from, with noise.
"""

import json
import os
import sqlite3
import time
import zlib
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from searching import scale
from searching.product import rows, serving
from xxhash import xxh3_64_intdigest

from .kept import RECORD, WIDTH, real, text_of, unit, vector_file, vectors

TARGET_MS, TARGET_MB = 50, 1536
# It leaves a cosine of 0.9 to the real vector.
NOISE = 0.48 / WIDTH**0.5
FOREIGN = ["groundwater", "hôpitaux", "road traffic noise", "rutas de senderismo", "soil erosion risk", "夜间灯光"]
PLACED = ["wetlands near Boston", "flood zones Bavaria", "groundwater Belgium", "land cover Brazil"]
MIX = {
    **{label: [query for query in queries if "q" in query] for label, queries in scale.MIX.items()},
    "other languages": [{"q": words} for words in FOREIGN],
    "subject and place": [{"q": words} for words in PLACED],
}


def key(title: str, about: str) -> int:
    return int(xxh3_64_intdigest(f"{title}\n{about}".encode())) | 1


def perturb(source: Path, data: Path) -> None:
    keys, real_vectors = vectors(source)
    place_of = {own: at for at, own in enumerate(keys)}
    chance = np.random.default_rng(1)
    (data / "vectors").mkdir()
    with (
        closing(sqlite3.connect(data / "deepsonde.sqlite")) as store,
        (data / "vectors" / vector_file(source).name).open("wb") as out,
    ):
        texts = (text_of(json.loads(record)) for (record,) in store.execute("SELECT record FROM layers WHERE listed"))
        while batch := list(islice(texts, 20_000)):
            # The last word of each title is a made-up place.
            originals = [
                key(*text_of({"title": title.rpartition(" ")[0], "abstract": about})) for title, about in batch
            ]
            made = real_vectors[[place_of.get(own, own % len(keys)) for own in originals]]
            made = unit(made + NOISE * chance.standard_normal(made.shape, np.float32))
            records = np.zeros(len(batch), RECORD)
            records["key"] = [key(*text) for text in batch]
            records["step"] = np.abs(made).max(axis=1) / 127
            records["levels"] = np.round(made / records["step"][:, None])
            records["checksum"] = [zlib.crc32(it[:-4].data) for it in records.view(np.uint8).reshape(len(batch), -1)]
            records.tofile(out)


def measure(folder: Path) -> bool:
    source, data = real(folder)[0], scale.million(folder)
    if not (data / "vectors").exists():
        perturb(source, data)
    # It computes the few whose text is read otherwise here.
    rows(data, "index")
    start = time.monotonic()
    rows(data, "search", "groundwater", "--json")
    print(f"A `search` command, which loads index, model and vectors: {time.monotonic() - start:.1f} s")
    with serving(data) as server:
        first = json.loads(server.ask("/api/search?q=groundwater&limit=1000").body)
        p95 = scale.time_queries(server, {label: queries for label, queries in MIX.items() if queries})
        resident = server.peak_resident_mb()
    count = vector_file(data).stat().st_size // RECORD.itemsize
    print(f"{count:,} vectors, peak resident {resident:.0f} MB, load {os.getloadavg()[0]:.1f}")
    return any(it["by_meaning"] for it in first["results"]) and p95 < TARGET_MS and resident < TARGET_MB
