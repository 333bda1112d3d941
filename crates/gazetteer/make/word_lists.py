"""Which strings are words: those that must not be corrected, and those too ordinary to be taken for a place."""

import math
import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import wordfreq
import xxhash
from babel.languages import get_official_languages

if TYPE_CHECKING:
    from place_sources import Place

# Frequencies are on the Zipf scale: 3 is once in a million words, and 4 ten times as often.
LANGUAGES = [
    *("en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv", "nb", "da", "fi", "cs", "ca", "hu", "ro"),
    *("tr", "lt", "lv", "sk", "sl", "sh", "id", "ru", "uk", "bg", "el", "fa", "ar", "zh", "ja", "ko"),
]
COMPARED = ["en", "de", "fr", "es", "it", "nl", "pt", "pl", "sv", "fi", "cs"]
# Debian's lists, which tell words from names by their first letter. Nothing but the English ones is copied.
DICTIONARIES = {
    "en": "american-english",
    "de": "ngerman",
    "fr": "french",
    "es": "spanish",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
    "pl": "polish",
    "sv": "swedish",
    "da": "danish",
    "ca": "catalan",
}
ALL_OF_ENGLISH = ["american-english-large", "british-english-large"]
# A word of a dictionary that is rarer than this does not keep a place from being read.
IN_USE = 2.8
# Texts are full of misspellings. Rarer strings than these count only if a dictionary has them.
SURELY_A_WORD = 3.0
WORD_WITHOUT_DICTIONARY = 2.7
RAREST_KEPT = 2.1
MIN_CORRECTED_LETTERS = 4
# German writes nouns as it writes names, but only nouns end so many compounds.
COMPOUNDS_OF_A_NOUN = 8
LARGE = 200_000
# A large place goes before an English word that is rarer than this: "Gent", and "Phoenix", which is also a listed name.
RARE, RARE_BESIDE_A_NAME = 3.45, 4.65
# Rare in texts, but not on maps.
OF_THE_LAND = {
    "anchorage",
    "buffalo",
    "cypress",
    "delta",
    "erode",
    "mesa",
    "rivers",
    "riverside",
    "slough",
    "woodlands",
}
# What many countries call one of their regions.
GENERIC = re.compile(
    "(north|south)?(east|west)?(ern)?|nord|sud|ouest|norte|sur|este|oeste|centr[eo]|(orient|occident|nacion|lit+or)ale?"
    "|atlantique|golfe|estuaire|savanes|plateaux?|(东|西|南|北|中) (部|方|北|南|央)"
)
# About one string in 200 passes for a word by chance.
BITS_PER_WORD = 11
HASHES = 8

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
WHOLE = re.compile("([а-я\u3041-\u30ff\u4e00-\ud7af]+)")
VARIANTS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict(zip("øłđðħıςيىےكةەہھٱ", "olddhiσیییکهههها", strict=True))
    | dict.fromkeys("\u00ad\u0640\u200c\u200d\u200e\u200f\u2060\ufeff", "")
)


def key_of(text: str) -> str:
    """As `topics::folded` gives it. The crate's tests check that the two agree on the name of every place."""
    text = text.lower()
    if text.isascii() and text.isalpha():
        return text
    parts = (part if at % 2 else unicodedata.normalize("NFKD", part) for at, part in enumerate(WHOLE.split(text)))
    letters = "".join(c for c in "".join(parts) if unicodedata.category(c) != "Mn").lower().translate(VARIANTS)
    return " ".join(re.findall(rf"(?=\w)[{UNSPACED}]|\d+|[\u02b0-\u02ff]+|[^\W\d_\u02b0-\u02ff{UNSPACED}]+", letters))


def lines_of(path: Path) -> list[str]:
    return path.read_text("latin-1" if path.name == "swedish" else "utf-8").splitlines()


def frequencies_in(language: str) -> dict[str, float]:
    """wordfreq lists words in steps of a hundredth, from 9 down. The rarest are left out."""
    steps = list(enumerate(wordfreq.get_frequency_list(language)[:720]))
    return {key_of(word): 9 - step / 100 for step, words in reversed(steps) for word in words}


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.frequencies = {language: frequencies_in(language) for language in LANGUAGES}
        self.words: dict[str, set[str]] = {}
        for language, file in DICTIONARIES.items():
            used = wordfreq.get_frequency_dict(language)
            lines = lines_of(folder / file)
            self.words[language] = {key_of(line) for line in lines if line.islower() and line.casefold() in used}
        german = {key_of(line) for line in lines_of(folder / "ngerman") if line.istitle()}
        ends = Counter(noun[at:] for noun in german for at in range(3, len(noun) - 2) if noun[:at] in german)
        self.words["de"] |= {noun for noun in german if ends[noun] >= COMPOUNDS_OF_A_NOUN}
        self.english_names = {key_of(line) for line in lines_of(folder / DICTIONARIES["en"]) if line.istitle()}
        self.listed = {key_of(line) for file in ALL_OF_ENGLISH for line in lines_of(folder / file)}
        self.german = german

    @staticmethod
    @cache
    def spoken_in(country: str) -> set[str]:
        spoken = set(get_official_languages(country, regional=True, de_facto=True))
        return {{"no": "nb", "hr": "sh", "sr": "sh"}.get(code, code.split("_")[0]) for code in spoken}

    def is_ordinary(self, key: str, place: "Place", is_main: bool) -> bool:
        is_renowned = is_main and (place.people >= LARGE or place.kind == "country")
        if " " in key and key.isascii():
            parts = key.split()
            is_phrase = any(all(self.is_used(part, language) for part in parts) for language in DICTIONARIES)
            return is_phrase and not (is_renowned and place.people >= 2 * LARGE)
        if GENERIC.fullmatch(key) or (len(key) <= 3 and key.isascii() and not is_renowned):
            return True
        if key in self.words["en"]:
            rare = RARE_BESIDE_A_NAME if key in self.english_names else RARE
            return not is_renowned or key in OF_THE_LAND or self.frequencies["en"].get(key, 0) > rare
        # A name is about as common in one language as in the next, and as common as the size of its place explains.
        usual = median(self.frequencies[language].get(key, 0) for language in COMPARED)
        size = math.log10(place.people + 1)
        if is_renowned and key in self.english_names and usual > size - 2.7:
            return False
        for language, frequencies in self.frequencies.items():
            frequency = frequencies.get(key, 0)
            is_home = language in self.spoken_in(place.country)
            is_listed = language in DICTIONARIES and self.is_used(key, language)
            if is_home and is_renowned:
                explained = size - (0.7 if is_listed else 0)
            elif is_listed:
                explained = size - 2.2 if is_renowned else 0
            else:
                explained = max(size - (0.3 if is_home else 1.2), 3.3)
            if frequency > max(explained, usual + 0.7):
                return True
        return False

    def is_attested(self, key: str) -> bool:
        return any(key in frequencies for frequencies in self.frequencies.values())

    def is_used(self, key: str, language: str) -> bool:
        return key in self.words[language] and self.frequencies[language].get(key, 0) >= IN_USE

    def real_words(self, towns: set[str]) -> set[str]:
        words = self.listed | towns
        english = self.frequencies["en"]
        for language in set(LANGUAGES) - {"en", "zh", "ja", "ko"}:
            known = self.words.get(language, set()) | (self.german if language == "de" else set())
            least = SURELY_A_WORD if known else WORD_WITHOUT_DICTIONARY
            for key, frequency in self.frequencies[language].items():
                # Misspelled English turns up in every language.
                if (key in known and frequency >= RAREST_KEPT) or (
                    frequency >= least and frequency > english.get(key, 0) + 0.5
                ):
                    words.add(key)
        return {word for word in words if word.isalpha() and len(word) >= MIN_CORRECTED_LETTERS}


def word_filter(words: set[str]) -> bytes:
    """A Bloom filter, as src/words.rs reads it."""
    bits = bytearray(len(words) * BITS_PER_WORD // 8)
    for word in words:
        step, start = divmod(xxhash.xxh3_64_intdigest(word.encode()) >> 1, 1 << 32)
        for turn in range(HASHES):
            byte, bit = divmod((start + turn * step) % (8 * len(bits)), 8)
            bits[byte] |= 1 << bit
    return bytes(bits)
