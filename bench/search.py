"""Measures search: the quality of its ranking, its speed at a million layers, and its speed beside pycsw."""

import sys

import rig
from searching import pycsw, relevance, scale

PARTS = {"relevance": relevance.measure, "million": scale.measure, "pycsw": pycsw.measure}


if __name__ == "__main__":
    sys.exit(rig.run_parts(PARTS, __doc__))
