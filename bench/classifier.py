"""Times training and classifying beside scikit-learn, and with 10 and 100 profiles. All times are CPU time."""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from rig import BINARY, SHARED
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

Rows = list[dict[str, str]]

SETS = SHARED / "categories"
NAMES = ["websites", "lenta", "lenta-titles", "thucnews"]
# Enough work for a difference between two runs to stand out from the start of the process.
TIMED_BYTES = 6_000_000
PAGE_BYTES = 5000


def load(name: str) -> Rows:
    return [json.loads(line) for line in gzip.decompress((SETS / f"{name}.jsonl.gz").read_bytes()).splitlines()]


class Product:
    """The binary with a data folder of its own."""

    def __init__(self, scratch: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))

    def run(self, rows: Rows, *arguments: str) -> tuple[float, bytes]:
        file = self.folder / "rows.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [BINARY, *arguments, str(file), "--json", "--data", str(self.folder)]
        output = subprocess.run(command, check=True, capture_output=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output

    def train(self, rows: Rows) -> float:
        return self.run(rows, "train", "--examples")[0]

    def answers(self, rows: Rows) -> list[str]:
        return [json.loads(line)["category"] or "" for line in self.run(rows, "classify")[1].splitlines()]

    def seconds_a_text(self, rows: Rows, *options: str) -> float:
        """With reading and printing, without loading the profiles."""
        rows = rows * (1 + TIMED_BYTES // len(json.dumps(rows, ensure_ascii=False).encode()))
        start, whole = (min(self.run(part, "classify", *options)[0] for _ in range(3)) for part in (rows[:1], rows))
        return (whole - start) / (len(rows) - 1)


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def scikit_learn(train: Rows, test: Rows, chinese: bool, characters: bool) -> tuple[float, float, list[str]]:
    """Without stemming or cross-validation, either of which would slow it."""
    words = {"token_pattern": r"[一-鿿]|[^\W一-鿿]+", "ngram_range": (1, 2)} if chinese else {}
    features = [TfidfVectorizer(sublinear_tf=True, **words)]
    if characters:
        lengths = (1, 3) if chinese else (2, 5)
        features.append(TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=lengths, min_df=2))
    model = make_pipeline(make_union(*features), LinearSVC(class_weight="balanced"))
    training = timed(lambda: model.fit([row["text"] for row in train], [row["category"] for row in train]))
    answers: list[str] = []
    classifying = timed(lambda: answers.extend(model.predict([row["text"] for row in test])))
    return training, classifying / len(test), answers


def compare(name: str, scratch: str) -> bool:
    train, test, product = load(f"{name}-train"), load(f"{name}-dev"), Product(scratch)
    ours = (product.train(train), product.seconds_a_text(test), product.answers(test))
    both, words = (scikit_learn(train, test, name == "thucnews", characters) for characters in (True, False))
    truth = [row["category"] for row in test]
    methods = {"deepsonde": ours, "LinearSVC, words + characters": both, "LinearSVC, words": words}
    for method, (training, each, answers) in methods.items():
        f1 = f1_score(truth, answers, labels=sorted(set(truth)), average="macro")
        print(f"{name:13} {method:30} F1 {f1:.3f}  train {training:5.2f} s  {each * 1e6:7.1f} µs a text", flush=True)
    return ours[0] <= both[0] and 5 * ours[1] <= both[1]


def growth(name: str, scratch: str) -> bool:
    """The same examples as ten categories, and with each of these dealt out into ten."""
    train, test = load(f"{name}-train"), load(f"{name}-dev")
    chosen = sorted({row["category"] for row in train})[:10]
    ten = sorted((row for row in train if row["category"] in chosen), key=lambda row: row["category"])
    hundred = [{**row, "category": f"{row['category']} {turn % 10}"} for turn, row in enumerate(ten)]
    costs = []
    for rows in ten, hundred:
        product = Product(scratch)
        product.train(rows)
        costs.append(product.seconds_a_text(test))
    print(f"{name:13} {costs[0] * 1e6:.1f} µs a text with 10 profiles, {costs[1] * 1e6:.1f} with 100", flush=True)
    return costs[1] <= 2 * costs[0]


def typed_list(scratch: str) -> None:
    text = " ".join(row["text"] for row in load("websites-train"))
    pages = [{"text": text[start : start + PAGE_BYTES]} for start in range(0, len(text), PAGE_BYTES)]
    each = Product(scratch).seconds_a_text(pages, "--profile", "maps")
    print(f"The built-in profile maps takes {each * 1e6:.0f} µs for {PAGE_BYTES} bytes of text")


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        held = [compare(name, scratch) for name in NAMES] + [growth(name, scratch) for name in ("websites", "thucnews")]
        typed_list(scratch)
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
