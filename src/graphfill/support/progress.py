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
_report: ContextVar[Callable[[str], object] | None] = ContextVar("report", default=None)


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


def announce(line: str) -> None:
    """Explain a wait at once: to `show_progress`, or else to a person at a prompt or a notebook."""
    if report := _report.get():
        report(line)
    elif hasattr(sys, "ps1") or (sys.stderr and sys.stderr.isatty()):
        _print_to_stderr(f"graphfill: {line}")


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

    Examples:
        Send the lines to a logger, once a minute.

        >>> import logging
        >>> import graphfill
        >>> with graphfill.show_progress(logging.getLogger("survey").info, every=60):
        ...     plan = graphfill.select_sensors([("a", "b"), ("b", "c"), ("b", "d")], 2)
        >>> len(plan.table)
        2
    """
    activities: dict[object, str] = {}
    finished, start = Event(), time.monotonic()

    def report_timed(line: str) -> None:
        report(f"[{time.monotonic() - start:.0f} s] {line}")

    def watch() -> None:
        pause = after
        while not finished.wait(pause):
            report_timed(": ".join(activities.copy().values()) or "Working")
            pause = every

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    token, report_token = _activities.set(activities), _report.set(report_timed)
    try:
        yield
    finally:
        _activities.reset(token)
        _report.reset(report_token)
        finished.set()
        watcher.join()
