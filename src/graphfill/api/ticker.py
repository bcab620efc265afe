"""Show on standard error that long work is going on."""

import shutil
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from graphfill.support.progress import reporting, track

_QUIET_SECONDS = 2.0
_SECONDS_PER_LOG_LINE = 10.0
_SECONDS_PER_REDRAW = 0.2


@contextmanager
def stage(description: str) -> Iterator[None]:
    """Name the work inside the block, for whoever watches progress."""
    for _ in track([description], description):
        yield


@contextmanager
def show_progress() -> Iterator[None]:
    """Report on standard error what the jobs inside the block do, once they have taken 2 s.

    A terminal gets one line that is redrawn and then wiped. A log gets a line every 10 s.
    """
    loops: dict[object, str] = {}
    finished = Event()

    def follow(items: Collection[Any], description: str) -> Iterator[Any]:
        loop, total = object(), len(items)
        try:
            for number, item in enumerate(items, start=1):
                loops[loop] = f"{description} {number:,}/{total:,}" if total > 1 else description
                yield item
        finally:
            loops.pop(loop, None)

    ticker = Thread(target=_tick, args=(loops, finished), daemon=True)
    ticker.start()
    try:
        with reporting(follow):
            yield
    finally:
        finished.set()
        ticker.join()


def _tick(loops: dict[object, str], finished: Event) -> None:
    start = time.monotonic()
    if finished.wait(_QUIET_SECONDS):
        return
    terminal = sys.stderr.isatty()
    width = shutil.get_terminal_size().columns - 1
    while True:
        doing = ": ".join(loops.copy().values()) or "Working"
        line = f"[{time.monotonic() - start:.0f} s] {doing}"
        sys.stderr.write(f"\r{line:{width}.{width}}" if terminal else f"{line}\n")
        sys.stderr.flush()
        if finished.wait(_SECONDS_PER_REDRAW if terminal else _SECONDS_PER_LOG_LINE):
            break
    if terminal:
        sys.stderr.write(f"\r{'':{width}}\r")
