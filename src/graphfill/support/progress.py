"""Long work says what it is doing, and `show_progress` passes that on."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import TypeVar

Item = TypeVar("Item")

# The work under way, outermost first. None if nobody is watching.
_activities: ContextVar[dict[object, str] | None] = ContextVar("activities", default=None)


@contextmanager
def stage(description: str) -> Iterator[None]:
    """Name the work inside the block."""
    activities, key = _activities.get(), object()
    if activities is None:
        activities = {}
    activities[key] = description
    try:
        yield
    finally:
        del activities[key]


def track(items: Collection[Item], description: str) -> Iterator[Item]:
    """Iterate over `items`, and count them as a stage each."""
    total = len(items)
    for number, item in enumerate(items, start=1):
        with stage(f"{description} {number:,}/{total:,}" if total > 1 else description):
            yield item


def _print_to_stderr(line: str) -> None:
    if sys.stderr:  # If it is closed, `print` would write to standard output.
        print(line, file=sys.stderr)


@contextmanager
def show_progress(
    report: Callable[[str], object] = _print_to_stderr, *, after: float = 2.0, every: float = 10.0
) -> Iterator[None]:
    """Report what the jobs inside the block are doing, as lines on standard error.

    Args:
        report: Takes the lines instead, such as a logger's `info`.
        after: The seconds before the first line, so that short jobs stay quiet.
        every: The seconds between lines.
    """
    activities: dict[object, str] = {}
    finished, start = Event(), time.monotonic()

    def watch() -> None:
        pause = after
        while not finished.wait(pause):
            doing = ": ".join(activities.copy().values()) or "Working"
            report(f"[{time.monotonic() - start:.0f} s] {doing}")
            pause = every

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    token = _activities.set(activities)
    try:
        yield
    finally:
        _activities.reset(token)
        finished.set()
        watcher.join()
