"""The usual model, the real layers with their vectors, and the file that holds these."""

import functools
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rig import BINARY, TOOLS, Row
from searching.product import real_catalogue, rows

Matrix = NDArray[np.float32]

WIDTH = 384
RECORD = np.dtype([("key", "<u8"), ("step", "<f4"), ("levels", "i1", WIDTH), ("checksum", "<u4")])
WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]*)*")
CAMEL = re.compile(r"(?<=[a-z\xdf-\xff])(?=[A-Z\xc0-\xde])")


@functools.cache
def model() -> Path:
    """Downloads it once, and has all later commands use it."""
    os.environ.pop("DEEPSONDE_MODEL", None)
    subprocess.run([BINARY, "model", "fetch", "--data", str(TOOLS / "meaning")], check=True, capture_output=True)
    folder = next((TOOLS / "meaning/models").glob("*/*"))
    os.environ["DEEPSONDE_MODEL"] = str(folder)
    return folder


@functools.cache
def real(folder: Path) -> tuple[Path, list[Row], float]:
    """The data folder, its layers, and the CPU seconds that their vectors took."""
    data = folder / "real"
    shutil.rmtree(data, ignore_errors=True)
    model()
    layers = real_catalogue(data)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows(data, "index")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return data, layers, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def vector_file(data: Path) -> Path:
    return next(file for file in (data / "vectors").iterdir() if not file.suffix)


def vectors(data: Path) -> tuple[list[int], Matrix]:
    records = np.fromfile(vector_file(data), RECORD)
    return records["key"].tolist(), records["levels"] * records["step"][:, None]


def unit(matrix: Matrix) -> Matrix:
    scaled: Matrix = matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)
    return scaled


@functools.lru_cache(maxsize=20_000)
def plain_words(text: str) -> str:
    return " ".join(WORD.findall(CAMEL.sub(" ", text.encode()[:300].decode(errors="ignore")))).lower()


def text_of(layer: Row) -> tuple[str, str]:
    """What the model reads of a layer, as docs/meaning.md describes it."""
    title, about = plain_words(layer.get("title") or layer.get("name") or ""), plain_words(layer.get("abstract") or "")
    return (title, about if about != title else "") if title else (about, "")
