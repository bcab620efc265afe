"""Numba kernels that cost nothing until they are called, and the threads that run them.

Importing numba and loading a cached kernel takes longer than a small job does. So a kernel is
compiled on its first call, and inside `interpreted()` it runs as the plain Python that it is.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

_interpreting = ContextVar("interpreting", default=False)
_in_worker = ContextVar("in_worker", default=False)


class Kernel(Generic[Arguments, Result]):
    """A function that numba compiles on demand, caches on disk and runs without the GIL."""

    def __init__(self, function: Callable[Arguments, Result], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def _compiled(self) -> Any:
        from graphfill.support.kernel_store import cached_njit

        return cached_njit(self._function, nogil=True, error_model="numpy", **self._options)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._compiled._numba_type_

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return (self._function if _interpreting.get() else self._compiled)(*args, **kwargs)


def kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """Mark a hot loop. Kernels that call each other share a file: the cache watches no other."""
    return Kernel(function)


def vector_kernel(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
    """A kernel whose sums may be reordered, once and for all, to use vector instructions."""
    return Kernel(function, fastmath={"reassoc", "contract", "nsz"})


@contextmanager
def interpreted(enabled: bool = True) -> Iterator[None]:
    """Run the kernels inside the block uncompiled, which is quicker on tiny inputs."""
    token = _interpreting.set(enabled)
    try:
        yield
    finally:
        _interpreting.reset(token)


def is_interpreting() -> bool:
    return _interpreting.get()


@cache
def thread_count() -> int:
    """`NUMBA_NUM_THREADS`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS") or cores or 1)


def map_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to each item on the shared threads, and return the results in order.

    Results must not depend on the number of threads: split work into parts that write apart,
    and add sums over fixed blocks in order.
    """
    items = list(items)
    if len(items) < 2 or thread_count() == 1 or _in_worker.get():
        return [function(item) for item in items]

    def work(item: Item) -> Result:
        _in_worker.set(True)  # A worker that waited for its own pool would wait for ever.
        return function(item)

    futures = [_pool(os.getpid()).submit(copy_context().run, work, item) for item in items]
    return [future.result() for future in futures]


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process, because threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count())
