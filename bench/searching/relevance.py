"""nDCG@10 of the product and of plain BM25, on model-labelled queries over the real descriptions."""

import math
import re
import sqlite3
import tempfile
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from rig import Row

from .product import real_catalogue, rows

TARGET = 0.83
DEPTH = 10
# Enough to leave ten once repeats are dropped.
ASKED = 100

Ranker = Callable[[str], Iterable[Row]]


def distinct(layers: Iterable[Row]) -> list[Row]:
    """Repeats are dropped for every ranker, so that folding earns the product nothing here."""
    first: dict[tuple[str, str], Row] = {}
    for layer in layers:
        first.setdefault(((layer["name"] or "").split(":")[-1], layer["title"]), layer)
    return list(first.values())


def grade(query: dict[str, str], layer: Row) -> int:
    text = f"{layer['title'] or ''} {layer['name'] or ''}"
    return 2 if re.search(query["relevant"], text, re.I) else 1 if re.search(query["partly"], text, re.I) else 0


def gain(grades: list[int]) -> float:
    return sum((2.0**value - 1) / math.log2(place + 2) for place, value in enumerate(grades[:DEPTH]))


def bm25(layers: list[Row], tokenizer: str) -> Ranker:
    """SQLite's BM25 over each layer's text in one field; any word matches."""
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE VIRTUAL TABLE layers USING fts5(text, tokenize='{tokenizer}')")
    for number, layer in enumerate(layers):
        texts = [layer["title"], layer["name"], layer["abstract"], *layer["keywords"], layer["service_title"]]
        database.execute("INSERT INTO layers (rowid, text) VALUES (?, ?)", (number, " ".join(filter(None, texts))))

    def rank(words: str) -> list[Row]:
        match = " OR ".join(f'"{word}"' for word in words.split())
        found = database.execute("SELECT rowid FROM layers WHERE layers MATCH ? ORDER BY rank LIMIT ?", (match, ASKED))
        return [layers[number] for (number,) in found]

    return rank


def compare(data: Path, layers: list[Row]) -> dict[str, float]:
    """Prints each query's figures, and gives each ranker's mean."""
    queries = tomllib.loads(Path(__file__).with_name("queries.toml").read_text())["query"]
    rankers: dict[str, Ranker] = {
        "deepsonde": lambda words: rows(data, "search", words, "--json", "--limit", str(ASKED)),
        "BM25": bm25(layers, "unicode61"),
        "stemmed": bm25(layers, "porter unicode61"),
    }
    scores: dict[str, list[float]] = {name: [] for name in rankers}
    print(*(f"{name:>9}" for name in rankers), f" nDCG@{DEPTH} over {len(layers)} layers")
    for query in queries:
        ideal = gain(sorted((grade(query, layer) for layer in distinct(layers)), reverse=True))
        for name, rank in rankers.items():
            scores[name].append(gain([grade(query, layer) for layer in distinct(rank(query["words"]))]) / ideal)
        print(*(f"{own[-1]:9.3f}" for own in scores.values()), "", query["words"])
    groups = {
        "in English": [query["language"] == "en" for query in queries],
        "in other languages": [query["language"] != "en" for query in queries],
        "where BM25 finds something": [score > 0 for score in scores["BM25"]],
        "in all": [True] * len(queries),
    }
    for label, members in groups.items():
        means = (mean(s for s, is_in in zip(own, members, strict=True) if is_in) for own in scores.values())
        print(*(f"{value:9.3f}" for value in means), f" mean of {sum(members)} {label}")
    return {name: mean(own) for name, own in scores.items()}


def measure(_: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        means = compare(Path(scratch), real_catalogue(Path(scratch)))
    return means["deepsonde"] >= TARGET
