"""Run a job for the command line: check where its output goes, do the work, deliver it."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from graphfill.errors import InputError
from graphfill.io.destinations import checked_picture, checked_table, is_page, paths_among
from graphfill.io.tables.table import first_repeat
from graphfill.io.writers import write_delimited, write_table
from graphfill.support.progress import show_progress, stage


def run_job(
    job: Callable[..., Any],
    /,
    *side_tables: tuple[Path | None, Callable[[Any], Any]],
    output: Path | None,
    plot: Path | None,
    parameters: dict[str, Any],
    plot_edge: Path | list[str] | None = None,
    plot_period: str | None = None,
    show: str | None = None,
    title: str | None = None,
    basemap: str | None = None,
    explain: tuple[str, ...] = (),
    **arguments: Any,
) -> None:
    """Each of `side_tables` is a file, or None, and what takes its table from the result."""
    files = paths_among(*(v for v in (*arguments.values(), plot_edge) if isinstance(v, Path)))
    output = None if output in (None, Path("-")) else checked_table(output, files)
    picture = {"show": show, "title": title}
    for name, value in {"plot-edge": plot_edge, "plot-period": plot_period, **picture}.items():
        if value and not plot:
            raise InputError(f"--{name} is about a picture. Name one with --plot.")
    if basemap and not (plot and is_page(plot)):
        raise InputError("Only an .html map can have a base map. Name one with --plot.")
    plot = plot and checked_picture(plot, files, pages=not plot_edge)
    drawing = {"edges": plot_edge, "period": plot_period, "basemap": basemap, **picture}
    sides = [(checked_table(path, files, maps=False), of) for path, of in side_tables if path]
    tables = [path for path in (output, *(path for path, _ in sides)) if path]
    if repeat := first_repeat(np.array([path.resolve() for path in tables])):
        raise InputError(f"Two tables can't both be written to {tables[repeat[0]]}.")
    if not output and not sys.stdout:
        raise InputError("Standard output is closed. Name a file with -o.")

    with show_progress():
        result = job(**arguments, **parameters)
        for side_file, side_table in sides:
            with _writing(side_file):
                write_table(side_table(result), side_file)
        if output:
            with _writing(output):
                result.save(output)
    if not output:
        _print_table(result.table)
    if plot:  # After the table, so that a map that is refused does not cost it.
        with show_progress(), _writing(plot):
            result.plot(plot, **{name: value for name, value in drawing.items() if value})
    print(result.summary, file=sys.stderr)
    if written := [str(path) for path in (*tables, plot) if path]:
        print(f"Wrote {', '.join(written)}.", file=sys.stderr)
    for node in explain:  # Last, so that a mistyped id does not cost the result.
        print(_explanation(result, node), file=sys.stderr)


def _explanation(result: Any, node: str) -> str:
    reasons = result.explain(node)
    if reasons.empty:
        return f"\nNo evidence sways the class of {node!r}."
    table = reasons.fillna("").to_string(index=False, float_format="{:+.2f}".format)
    return f"\nWhat speaks for the class of {node!r}:\n{table}"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        with stage(f"Writing {path}"):
            yield
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from error


def _print_table(table: Any) -> None:
    try:
        write_delimited(table, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes once more on leaving, and would report the same failure again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` has all it wants.
            raise InputError(f"Can't write to standard output: {error.strerror}.") from error
