"""Layers a CPU second beside ONNX Runtime in 8 bits, and how close both come to full precision."""

import random
import tempfile
import time
from pathlib import Path

from .kept import model, real, text_of, unit, vectors
from .peer import Peer

COMPARED = 300
LEAST_AGREEMENT = 0.99


def measure(folder: Path) -> bool:
    data, layers, own_seconds = real(folder)
    texts = sorted(text for text in set(map(text_of, layers)) if text[0])
    sample = random.Random(1).sample(range(len(texts)), COMPARED)
    with tempfile.TemporaryDirectory() as scratch:
        exact = Peer(model(), Path(scratch), eight_bits=False).layers([texts[at] for at in sample])
        peer = Peer(model(), Path(scratch), eight_bits=True)
    start = time.process_time()
    theirs = peer.layers(texts)
    their_seconds = time.process_time() - start

    # Our file has keys in place of texts, so the nearest vector stands for each.
    own = (exact @ unit(vectors(data)[1]).T).max(axis=1)
    print(f"{len(layers):,} layers with {len(texts):,} distinct texts")
    for name, seconds, agreement in [
        ("deepsonde index", own_seconds, own),
        ("ONNX Runtime", their_seconds, (exact * theirs[sample]).sum(axis=1)),
    ]:
        cosines = f"mean {agreement.mean():.4f}, least {agreement.min():.4f}"
        print(f"{name}: {len(layers) / seconds:.0f} layers a CPU second; cosine to full precision: {cosines}")
    print(f"deepsonde is {their_seconds / own_seconds:.2f} times as fast")
    return bool(own.mean() >= LEAST_AGREEMENT)
