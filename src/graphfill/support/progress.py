"""Let long loops report progress without knowing who is watching."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

Item = TypeVar("Item")
Reporter: TypeAlias = Callable[[Collection[Any], str], Iterable[Any]]

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)


def track(items: Collection[Item], description: str) -> Iterable[Item]:
    """Iterate over `items`, through the current reporter if there is one."""
    reporter = _reporter.get()
    return items if reporter is None else reporter(items, description)


@contextmanager
def reporting(reporter: Reporter | None) -> Iterator[None]:
    """Send the progress of every tracked loop inside the block to `reporter`."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)
