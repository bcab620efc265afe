"""Start a process of our own sooner."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from graphfill.support.sharing import without_garbage_collection


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Hide from the garbage collector, for good, all that exists when the block ends.

    Libraries make many objects that last as long as the process. Searching them for cycles takes a
    third of the time to load them, delays the exit, and copies every page into a forked process.
    """
    with without_garbage_collection:
        yield
        gc.freeze()
