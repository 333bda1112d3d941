"""Measures the crawler: speed beside its peers, focus, scale, several workers, and faults."""

import os
import sys

import rig
from crawling import faults, scale, speed, workers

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


if __name__ == "__main__":
    # nginx reads the webs as another user.
    os.umask(0o022)
    sys.exit(rig.run_parts(PARTS, __doc__, rig.TOOLS))
