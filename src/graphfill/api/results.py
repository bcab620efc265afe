"""What every job returns: a table, a summary and a picture."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.geo import as_geoframe, is_geoframe, shapes_of
from graphfill.api.types import FilePath, GeoDataFrame
from graphfill.errors import InputError
from graphfill.io.destinations import checked_picture, checked_table
from graphfill.io.geo.shapes import Shapes
from graphfill.io.writers import write_table
from graphfill.support.arrays import Ints, Mask
from graphfill.support.sharing import restoring_warning_filters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STATUSES = pd.array(["estimated", "given", "unknown"], dtype="str")
_ESTIMATED, _GIVEN, _UNKNOWN = range(3)
_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """The answer of a job.

    Attributes:
        table: The answer itself. Given values and ids come back as they were given, and a value
            that no measurement bears on is empty. The input's own columns follow ours, and one
            whose name we use too gets the prefix `input_`. If the input was a GeoDataFrame, the
            table is one, with the input's index. Otherwise its index counts from 0.
        method: The method's name, as the papers spell it.
        notes: The sentences of the summary: what was found, assumed and ignored.
        inputs: The files that were read, which `save` and `plot` refuse to overwrite.
    """

    table: pd.DataFrame
    method: str
    notes: tuple[str, ...]
    inputs: tuple[Path, ...]

    @property
    def summary(self) -> str:
        """The notes as one text, with a line for each."""
        return "\n".join(self.notes)

    @restoring_warning_filters
    def save(self, path: FilePath) -> None:
        """Write the table in the format that the suffix of `path` names. That may add a note.

        The suffix is .csv, .tsv, .xlsx or .parquet or, with coordinates, .geojson, .gpkg or .shp.
        """
        notes = write_table(pd.DataFrame(self.table), checked_table(path, self.inputs), self._drawn)
        self._note(*notes)

    def to_geopandas(self) -> GeoDataFrame:
        """The table as a GeoDataFrame, in the input's coordinate system. Needs geopandas."""
        if (shapes := self._drawn()) is None:
            raise InputError("The input has no coordinates, so the result has no shapes.")
        return self.table.copy() if is_geoframe(self.table) else as_geoframe(self.table, shapes)

    @abstractmethod
    def plot(self, path: FilePath | None = None) -> Figure:
        """Draw the result, and write the picture to `path` if one is given."""

    @restoring_warning_filters
    def _plotted(self, draw: Callable[[], Figure], path: FilePath | None) -> Figure:
        from graphfill.plots.fonts import font_notes
        from graphfill.plots.style import save_figure

        destination = None if path is None else checked_picture(path, self.inputs)
        figure = draw()
        if destination is not None:
            save_figure(figure, destination)
        self._note(*font_notes(figure))
        return figure

    def _note(self, *notes: str) -> None:
        object.__setattr__(self, "notes", tuple(dict.fromkeys((*self.notes, *notes))))

    def _drawn(self) -> Shapes | None:
        return shapes_of(self.table) if is_geoframe(self.table) else self._shapes()

    def _shapes(self) -> Shapes | None:
        """Where each row of the table lies on a map, if that is known."""
        return None

    def __repr__(self) -> str:
        return f"{self.summary}\n\n{self.table.to_string(max_rows=_ROWS_SHOWN, max_cols=12)}"

    def _repr_html_(self) -> str:
        summary = "<br>".join(map(html.escape, self.notes))
        table = self.table.to_html(max_rows=_ROWS_SHOWN, max_cols=20, na_rep="")
        # These classes keep MathJax from typesetting an id such as $x^2$.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{summary}</p>{table}</div>'


def status_column(given: Mask, unknown: Mask) -> Any:
    return _STATUSES.take(np.where(unknown, _UNKNOWN, np.where(given, _GIVEN, _ESTIMATED)))


def with_own_columns(
    ours: dict[str, Any], theirs: pd.DataFrame, rows: Ints | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """A table of our arrays, then these `rows` of the input's columns, renamed where their name
    is taken. Also returns notes.
    """
    table = pd.DataFrame(ours, copy=False)
    if theirs.columns.empty:
        return table, []
    taken, names, notes = {*ours, *theirs.columns}, {}, []
    for column in theirs.columns.intersection(table.columns):
        name = column
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        names[column] = name
        notes.append(f"The input's column {column!r} comes back as {name!r}.")
    theirs = (theirs if rows is None else theirs.take(rows)).rename(columns=names)
    return pd.concat([table, theirs.reset_index(drop=True)], axis="columns"), notes
