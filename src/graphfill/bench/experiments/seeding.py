"""Random numbers that depend on what is being measured, never on the order of the jobs."""

import hashlib

import numpy as np


def generator(seed: int, *keys: object) -> np.random.Generator:
    """The generator for `keys`, such as a dataset and a trial, under the config's seed."""
    digest = hashlib.sha256(repr([seed, *map(str, keys)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
