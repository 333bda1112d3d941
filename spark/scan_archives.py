"""Scan many WARC files on Spark, and write one list of seeds for `deepsonde crawl --seeds`."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pyspark import SparkContext

# The kind (empty for a map page) and address of a seed, with its line of JSON; or FAILED and an archive, with why.
Row = tuple[tuple[str, str], str]
FAILED = "failed"


def scan(program: str, cat: str, archive: str) -> Iterator[Row]:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        reader = subprocess.Popen([*shlex.split(cat), archive], stdout=subprocess.PIPE, stderr=log)
        command = [program, "scan", "-", "--json"]
        with reader, subprocess.Popen(command, stdin=reader.stdout, stdout=subprocess.PIPE, stderr=log) as scanner:
            assert reader.stdout and scanner.stdout
            # The reader must see a broken pipe if the scanner gives up.
            reader.stdout.close()
            for line in scanner.stdout:
                seed = json.loads(line)
                yield (seed.get("kind", ""), seed["url"]), line.decode()
        if reader.returncode or scanner.returncode:
            log.seek(0)
            yield (FAILED, archive), " ".join(line.strip() for line in log if not line.startswith("warning:"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", type=Path, help="a file that names one archive on each line")
    parser.add_argument("seeds", type=Path, help="the file to write")
    parser.add_argument("--program", default="deepsonde", help="the program's path on the executors")
    parser.add_argument("--cat", default="cat", help="a command that prints an archive, such as 'hdfs dfs -cat'")
    args = parser.parse_args()
    archives = [line.strip() for line in args.archives.read_text("utf-8-sig").splitlines() if line.strip()]
    if not archives:
        parser.error(f"{args.archives} names no archive")

    written = failures = 0
    with SparkContext(appName="deepsonde") as spark, args.seeds.open("w", encoding="utf-8") as seeds:
        rows = spark.parallelize(archives, len(archives)).flatMap(partial(scan, args.program, args.cat))
        for (kind, name), text in rows.reduceByKey(min, spark.defaultParallelism).toLocalIterator():
            if kind == FAILED:
                failures += 1
                print(f"{name}: {text}", file=sys.stderr)
            else:
                written += 1
                seeds.write(text)
    print(f"{written} seeds from {len(archives)} archives, {failures} of which failed", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
