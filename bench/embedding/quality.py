"""What meaning adds to the ranking, and what it finds for nonsense."""

import json
import os
import random
import string
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from rig import BINARY, SHARED
from searching import places, relevance
from searching.product import serving

from .kept import model, real

TARGET_ACROSS, TARGET_NONSENSE = 0.45, 0.05
QUERIES = SHARED / "search/queries.jsonl"


def ranking(folder: Path) -> bool:
    scorer = [sys.executable, str(SHARED / "score/ranking.py"), str(QUERIES), "--product", BINARY]
    print("Across languages, without the model:", flush=True)
    subprocess.run(scorer, env=os.environ | {"DEEPSONDE_MODEL": "none"}, check=True)
    print(f"With {model().name}:", flush=True)
    across = subprocess.run([*scorer, "--min", str(TARGET_ACROSS)], check=False)
    data, layers, _ = real(folder)
    return relevance.compare(data, layers)["deepsonde"] >= relevance.TARGET and across.returncode == 0


def in_places(folder: Path) -> bool:
    """With other draws than those that guided the ranking."""
    data, layers, _ = real(folder)
    return places.draw(data, layers, places.DRAWS)


def nonsense(folder: Path) -> bool:
    chance = random.Random(21)
    keys = ["qwertyuiop", "asdfghjkl", "zxcvbnm"]
    syllables = [first + second for first in "bdfghklmnprstvz" for second in "aeiou"]
    kinds: dict[str, Callable[[], str]] = {
        "random letters": lambda: "".join(chance.choices(string.ascii_lowercase, k=chance.randint(5, 12))),
        "keys of one row": lambda: "".join(chance.choices(chance.choice(keys), k=chance.randint(5, 12))),
        "made-up words": lambda: "".join(chance.choices(syllables, k=chance.randint(3, 5))),
    }
    queries = {
        kind: [" ".join(word() for _ in range(chance.choice([1, 1, 2]))) for _ in range(100)]
        for kind, word in kinds.items()
    }
    with serving(real(folder)[0]) as server:

        def finds_by_meaning(words: str) -> bool:
            answer = json.loads(server.ask(f"/api/search?{urlencode({'q': words, 'limit': 1000})}").body)
            return any(result["by_meaning"] for result in answer["results"])

        finding = {kind: [words for words in own if finds_by_meaning(words)] for kind, own in queries.items()}
        sensible = [json.loads(line)["words"] for line in QUERIES.read_text().splitlines()]
        print(f"{sum(map(finds_by_meaning, sensible))} of {len(sensible)} real queries find something by meaning")
    for kind, own in finding.items():
        print(f"{len(own)} of {len(queries[kind])} queries of {kind} do:", *own, sep="  ")
    return all(len(own) <= TARGET_NONSENSE * len(queries[kind]) for kind, own in finding.items())
