"""Measures the crawler: speed beside its peers, focus, scale, several workers, and faults."""

import argparse
import os
import sys
from pathlib import Path

from crawling import faults, rig, scale, speed, workers

PARTS = {
    "speed": speed.beside_peers,
    "focus": speed.focus,
    "queue": scale.long_queue,
    "flat": scale.flat_cost,
    "slow": workers.slow_hosts,
    "workers": workers.four_workers,
    "kills": faults.kills,
    "disk": faults.full_disk,
    "outage": faults.database_restart,
    "dead-worker": faults.dead_worker,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", default=rig.TOOLS, help="where webs and peers are kept")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    args.keep.mkdir(parents=True, exist_ok=True)
    # nginx reads the webs as another user.
    os.umask(0o022)
    missed = [name for name in args.parts or PARTS if not PARTS[name](args.keep.resolve())]
    print(f"Missed the target: {', '.join(missed)}" if missed else "All targets met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
