"""Settings of the whole process, which calls on several threads need at once."""

import gc
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager
from threading import Lock


class SharedContext(ContextDecorator):
    """A context that the first of overlapping blocks enters, and the last one leaves.

    If each block saved and restored a global setting itself, one could end the setting under
    another's feet, and that one would then put it back for good.
    """

    def __init__(self, context: Callable[[], AbstractContextManager[object]]) -> None:
        self._context = context
        self._entered = ExitStack()
        self._n_blocks = 0
        self._lock = Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._n_blocks == 0:
                self._entered.enter_context(self._context())
            self._n_blocks += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._n_blocks -= 1
            if self._n_blocks == 0:
                self._entered.close()


@contextmanager
def _collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


# While millions of lists and dicts are made, Python would search them for cycles again and again.
without_garbage_collection = SharedContext(_collector_paused)
# pandas, matplotlib and our readers use `catch_warnings`, which is such a block.
restoring_warning_filters = SharedContext(warnings.catch_warnings)
