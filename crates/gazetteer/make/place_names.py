"""The keys under which a place is found, each marked `o` if it is not a main name, and `w` if it is also a word."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from word_lists import Lexicon, key_of

if TYPE_CHECKING:
    from place_sources import Place

# The scripts of the languages that search reads: Latin, Greek, Cyrillic, Arabic, Japanese, Chinese and Korean.
READABLE = re.compile("[ -\u052f\u0600-\u077f\u3041-\u30ff\u4e00-\u9fff\uac00-\ud7af]+")
MAX_WORDS = 10
# What says only which kind of place it is.
TITLE = re.compile(
    r"^(provinc(e|ia|ie)|region[e]?|departe?ment|canton|kanton|county|state|estado|wojewodztwo) (of |de |di |du |d )?"
    r"| (province|region|county|oblast|voivodeship|prefecture|governorate|department|district|municipality|city)$"
    r"|(?<=\S \S) [州省市県县]$"
)
# For each language, how a name's end changes in the cases that say "of", "in" and "to".
SLAVIC = (
    ":a :u :e :ie :iu :ia a:y a:i a:e a:ie a:u ia:ii ka:ce ha:ze ga:dze ko:ku o:a o:u ec:ci en:ni e:ich y:ach e:ach"
)
CYRILLIC = ":а :е :у :і а:ы а:и а:е а:у а:і я:и я:ю я:і ь:и ь:я ь:е ів:ові ів:ова їв:єві їв:єва й:я й:е"
ENDINGS = {
    "de": ":s :er",
    "sv": ":s",
    "da": ":s",
    "nb": ":s",
    "fi": ":n :in :ssa :issa :lla :illa :sta :ista i:en i:essa nki:ngin nki:ngissa ku:un ku:ussa ti:den ti:dessa "
    "ppi:pin ppi:pissa kka:kan kka:kassa nta:nnan nta:nnassa ki:en ki:ella simaa:denmaan simaa:dellamaalla",
    "hu": ":on :en :ban :ben :i",
    "pl": SLAVIC,
    "cs": SLAVIC,
    "ru": CYRILLIC,
    "uk": CYRILLIC,
}
# Smaller places are inflected only in the languages of their own country.
KNOWN_ABROAD = 500_000
KNOWN_IN_PARTS = 80_000
MIN_INFLECTED_LETTERS = 4


def inflections(key: str, place: "Place", lexicon: Lexicon) -> Iterator[str]:
    """Only forms that the language has more often than English does, and less often than a word of its own would."""
    for language, endings in ENDINGS.items():
        frequencies = lexicon.frequencies[language]
        is_known = place.people >= KNOWN_ABROAD or language in lexicon.spoken_in(place.country)
        if is_known and key in frequencies and len(key) >= MIN_INFLECTED_LETTERS:
            for old, new in (map(key_of, ending.split(":")) for ending in endings.split()):
                form = key.removesuffix(old) + new
                least = lexicon.frequencies["en"].get(form, 0)
                if key.endswith(old) and least < frequencies.get(form, 0) < frequencies[key] + 0.7:
                    yield form


def spellings(name: str) -> set[str]:
    """With German's way of writing umlauts without dots, and with the usual short form of "Saint"."""
    undotted = name.lower().translate({ord("ä"): "ae", ord("ö"): "oe", ord("ü"): "ue"})
    keys = {key_of(name), key_of(undotted)}
    return (
        keys
        | {re.sub("^(saint|sankt|sint) ", "st ", key) for key in keys}
        | {re.sub("^st ", "saint ", key) for key in keys}
    )


def names_of(place: "Place", lexicon: Lexicon) -> dict[str, str]:
    main = {key for name in [place.name, *place.main_names] for key in spellings(name)}
    others = {key_of(name) for name in place.other_names if not re.search(r"[(\d]", name)}
    others |= {key_of(name.lower().replace("ü", "ue").replace("ö", "oe")) for name in place.other_names
               if "de" in lexicon.spoken_in(place.country) and key_of(name) in others}  # fmt: skip
    if place.kind == "city":
        # GeoNames has many spellings that no text uses. The lists of words know nothing of names in several parts.
        others = {key for key in others if lexicon.is_attested(key) or (" " in key and place.people >= KNOWN_IN_PARTS)}
    if place.kind == "region" or place.people >= KNOWN_ABROAD:
        others |= {TITLE.sub("", key) for key in main | others}
    keys = {key for key in main | others if READABLE.fullmatch(key) and len(key) > 1 and key.count(" ") < MAX_WORDS}
    own = key_of(place.name)
    words = {key for key in keys if lexicon.is_ordinary(key, place, key in main)}
    if place.kind == "country":
        # "Turkey" and "China" are far more often the countries.
        words.discard(own)
    elif place.kind != "city" and any(lexicon.is_used(key, "en") for key in main & words):
        # What "Rivers" or "Coast" is called in other languages is a word there too.
        words = set(keys)
    inflected = {form for key in keys - words for form in inflections(key, place, lexicon)} - keys
    keys |= {own} | {form for form in inflected if not lexicon.is_ordinary(form, place, is_main=True)}
    return {key: "o" * (key not in main) + "w" * (key in words) for key in keys}
