"""Sort many numbers on all threads."""

import numpy as np

from graphfill.support.arrays import Ints
from graphfill.support.jit import map_threads, thread_count

_LEAST_PER_THREAD = 500_000


def sort_in_place(keys: Ints) -> None:
    parts = [keys]
    while 2 * len(parts) <= min(thread_count(), keys.size // _LEAST_PER_THREAD):
        parts = [half for halves in map_threads(_halved, parts) for half in halves]
    map_threads(np.ndarray.sort, parts)


def _halved(keys: Ints) -> tuple[Ints, Ints]:
    """Views of the smaller and of the larger half."""
    middle = keys.size // 2
    keys.partition(middle)
    return keys[:middle], keys[middle:]
