"""Independent random streams, named by what they are for."""

import hashlib

import numpy as np


def stream(*name: str | int) -> np.random.Generator:
    """Return a generator that depends on `name` alone, in any process."""
    digest = hashlib.sha256("/".join(map(str, name)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest, "little"))
