"""Measures search by meaning: its ranking, nonsense, embedding beside ONNX Runtime, and speed at a million layers."""

import sys

import rig
from embedding import million, quality, speed

PARTS = {
    "ranking": quality.ranking,
    "places": quality.in_places,
    "nonsense": quality.nonsense,
    "speed": speed.measure,
    "million": million.measure,
}


if __name__ == "__main__":
    sys.exit(rig.run_parts(PARTS, __doc__))
