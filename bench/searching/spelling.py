"""How often correction replaces a real word or a town, and how often it mends a slip of the finger."""

import json
import random
import re
import string
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

from .places import gazetteer
from .product import Server, add, real_catalogue, serving, wms, wms_layer

TRIED = 500
MOST_REPLACED = 0.05
LEAST_MENDED = 0.8


def words_in(texts: list[str]) -> Counter[str]:
    """Only words in small letters between spaces, which leaves out names, codes and abbreviations."""
    return Counter(word for text in set(texts) for word in set(re.findall(r"(?<= )[a-zà-ÿ]{5,}(?= )", text)))


def slip(word: str, chance: random.Random) -> str:
    """A letter after the first is left out, added, changed, or swapped with the next."""
    at, letter = chance.randrange(1, len(word) - 1), chance.choice(string.ascii_lowercase)
    start, own, following, rest = word[:at], word[at], word[at + 1], word[at + 2 :]
    middles = [following, letter + own + following, letter + following, following + own]
    return start + chance.choice([middle for middle in middles if middle != own + following]) + rest


def read(server: Server, word: str) -> tuple[str | None, str | None]:
    """What was searched for in its place, and what was suggested."""
    answer = json.loads(server.ask(f"/api/search?{urlencode({'q': word, 'limit': 0})}").body)
    return answer["corrected"], answer.get("reading", {}).get("suggestion")


def measure(_: Path) -> bool:
    """Half of the real services are in the catalogue. The words that only the other half has are real ones."""
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        layers = real_catalogue(Path(scratch, "all"))
        services = sorted({layer["url"] for layer in layers})
        kept = set(chance.sample(services, len(services) // 2))
        inside, outside = (
            sorted({f" {it['title']} {it['abstract'] or ''} " for it in layers if (it["url"] in kept) == is_kept})
            for is_kept in (True, False)
        )
        described = (wms_layer(str(number), "Layer", text, [], (0, 0, 1, 1)) for number, text in enumerate(inside))
        add(Path(scratch, "half"), iter([wms("http://maps.example/wms", "Maps", "", described)]))
        known = words_in(inside)
        real = chance.sample(sorted(words_in(outside).keys() - known.keys()), TRIED)
        towns = chance.sample([place.name for place in gazetteer() if place.name.isalpha()], TRIED)
        meant = chance.sample(sorted(word for word, count in known.items() if count > 2 and word.isascii()), TRIED)
        with serving(Path(scratch, "half")) as server:
            replaced = [f"{word} → {other}" for word in real if (other := read(server, word)[0])]
            moved = [f"{name} → {other}" for name in towns if (other := read(server, name)[0])]
            slips = [(word, *read(server, slip(word, chance))) for word in meant]
    mended = sum(word == corrected for word, corrected, _ in slips)
    print(f"Of {TRIED} real words, {len(replaced)} are replaced: {', '.join(replaced[:30])}")
    print(f"Of {TRIED} places, {len(moved)} are replaced: {', '.join(moved[:30])}")
    print(f"Of {TRIED} slips, {mended} are mended, and {sum(it[0] == it[2] for it in slips)} get the word suggested")
    return len(replaced) <= MOST_REPLACED * TRIED and not moved and mended >= LEAST_MENDED * TRIED
