"""Measures search: its ranking, places and spelling, and its speed at a million layers, in a crowd and beside pycsw."""

import sys

import rig
from searching import crowding, places, pycsw, relevance, scale, spelling

PARTS = {
    "relevance": relevance.measure,
    "places": places.measure,
    "spelling": spelling.measure,
    "million": scale.measure,
    "crowded": crowding.measure,
    "pycsw": pycsw.measure,
}


if __name__ == "__main__":
    sys.exit(rig.run_parts(PARTS, __doc__))
