"""Measures search: the quality of its ranking, its speed at a million layers, and its speed beside pycsw."""

import argparse
import sys
import tempfile
from pathlib import Path

from searching import pycsw, relevance, scale

PARTS = {"relevance": relevance.measure, "million": scale.measure, "pycsw": pycsw.measure}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="build the large catalogues here, or use them again"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        missed = [name for name in args.parts or PARTS if not PARTS[name](folder)]
    print(f"Missed the target: {', '.join(missed)}" if missed else "All targets met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
