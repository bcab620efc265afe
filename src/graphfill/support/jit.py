"""Compiled kernels, and the threads that run them."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sized
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache, partial, update_wrapper
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numba.extending import typeof_impl

from graphfill.support.progress import announce

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")

_SLOW_SECONDS = 0.02
_LONGEST_UNROLLED, _MANY_LOOPS = 8, 1_000_000

_in_worker = ContextVar("in_worker", default=False)
_kernels: set[Any] = set()


def kernel(function: Callable[Arguments, Result], **options: Any) -> Callable[Arguments, Result]:
    """`numba.njit`, cached on disk, without the GIL, and safe to interrupt.

    Kernels that call each other share a file, because the cache watches no other. Random numbers
    come in as arguments, because calls may run on different threads.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled: Any = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # There is no folder that numba can write to.
        return _Interruptible(numba.njit(**options)(function))
    compile_unlocked = compiled.compile

    def compile_alone(signature: Any) -> Any:
        # Two processes that fill numba's cache at once can file code under the wrong signature.
        # The lock is made here, because one that was made before a fork can't be used after it.
        with FileLock(Path(compiled.stats.cache_path, "kernels.lock"), is_singleton=True):
            return compile_unlocked(signature)

    compiled.compile = compile_alone
    return _Interruptible(compiled)


def vector_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A kernel whose sums may be reordered, once and for all, to use vector instructions."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


def loop_range(length: int, n_loops: int) -> Sized:
    """An argument whose `len` bounds a short loop that a kernel runs `n_loops` times.

    A tuple's length is part of its type, so numba unrolls the loop. It then compiles the kernel
    for each length, which only much work repays.
    """
    is_worth_it = length <= _LONGEST_UNROLLED and n_loops >= _MANY_LOOPS
    return tuple(range(length)) if is_worth_it else np.arange(length)


class _Interruptible:
    """Keeps KeyboardInterrupt out of numba.

    Numba runs Python code to hand back an array, and crashes if that code raises an exception.
    So a slow call runs on another thread, which Ctrl-C leaves to finish alone, and during a quick
    call Ctrl-C waits. The first call counts as slow, because it may compile.
    """

    def __init__(self, compiled: Any) -> None:
        update_wrapper(self, compiled.py_func)
        self.compiled = compiled
        self._was_slow = True
        _kernels.add(compiled)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = partial(self.compiled, *args, **kwargs)
        if threading.current_thread() is not threading.main_thread():  # Only it handles signals.
            return call()
        start = time.perf_counter()
        if self._was_slow:
            result = _pool(os.getpid()).submit(copy_context().run, call).result()
        else:
            result = _with_ctrl_c_postponed(call)
        self._was_slow = time.perf_counter() - start > _SLOW_SECONDS
        return result


class _FirstCompilation(event.Listener):
    """Numba tells of each function that it compiles, and of none that it finds in its cache."""

    is_announced = False

    def on_start(self, started: Any) -> None:
        if not self.is_announced and started.data["dispatcher"] in _kernels:
            self.is_announced = True
            announce("Compiling kernels, which takes some seconds on their first use.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def _with_ctrl_c_postponed(call: Callable[[], Result]) -> Result:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler):  # Then Python raises nothing.
        return call()
    received: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: received.append(arguments))
    try:
        return call()
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            handler(*received[0])


@typeof_impl.register(_Interruptible)
def _type_of_kernel(called: _Interruptible, context: Any) -> Any:
    """Lets one kernel call another."""
    return typeof_impl(called.compiled, context)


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

    # `map` drops the items that have not started if one fails, or on Ctrl-C.
    context = copy_context()
    return list(_pool(os.getpid()).map(lambda item: context.copy().run(work, item), items))


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process, because threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count())
