"""Rows and columns from any source, which remember where each row came from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import is_rounded, spell, spelled
from graphfill.io.options import Column, ReadOptions, how_to_set
from graphfill.io.tables.names import of_ends, plain, unit_in
from graphfill.io.tables.numbers import BadNumberError, NoNumberError, parse_numbers
from graphfill.io.units import size_of
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.wording import listed

NAMELESS_FIRST = "column 1"
_ROWS_NAMED = 5
_YES = ("1", "true", "yes", "y", "t", "x")
_NO = ("", "0", "false", "no", "n", "f")


class MissingColumnError(InputError):
    """A table lacks the column that an option names."""


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has distinct text column names, NA in empty cells, and line numbers as its index.

    Attributes:
        row_word: What the index counts: a line, a row, a feature.
        decimal: The decimal mark, where the user or the format fixes it.
        semicolons: Whether fields are split by `;`, which is a sign of decimal commas.
        stored_numbers: The text of cells that a workbook holds as fractions. Their point is a
            decimal mark, whatever the cells that were typed as text use.
        units: Each column's unit, where a row of units or a title gives it.
        crs: The reference system of its coordinates, where the file states one.
    """

    name: str
    frame: pd.DataFrame
    has_header: bool = True
    row_word: str = "line"
    decimal: str | None = None
    semicolons: bool = False
    stored_numbers: frozenset[str] = frozenset()
    units: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    crs: str | None = None

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame, row_word: str = "row", first: int = 0) -> Self:
        """A table of typed values, whose rows are counted from `first`."""
        columns = frame.columns.tolist()
        has_header = columns != list(range(len(columns)))
        header = distinct_names([spell(column) if has_header else "" for column in columns])
        frame = frame.set_axis(pd.RangeIndex(first, first + len(frame)))
        if header != columns:
            frame.columns = header
        return cls(name, frame, has_header, row_word)

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    def rows(self, kept: Mask) -> Self:
        return replace(self, frame=self.frame[kept])

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def unit(self, column: str) -> str | None:
        named = unit_in(column) or unit_in(f"flow {column}")
        return named if named and size_of(named) else self.units.get(column, named)

    def error(self, rows: Any, cause: str) -> InputError:
        """An error about the row, or the rows, at these positions."""
        lines = [str(line) for line in self.frame.index[np.atleast_1d(rows)]]
        word = self.row_word + "s" * (len(lines) > 1)
        return InputError(f"{self.name}, {word} {' and '.join(lines)}: {cause}")

    def describe(self, rows: Ints) -> str:
        """The first few of the rows at these positions, for a note."""
        lines = listed([str(line) for line in self.frame.index[rows[:_ROWS_NAMED]]], rows.size)
        return f"{self.row_word}{'s' * (rows.size > 1)} {lines}"

    def lacks(self, what: str, *options: str, joined_by: str = "and") -> InputError:
        return InputError(
            f"{self.name}: can't tell which of its columns ({', '.join(self.columns[:20])}) "
            f"holds {what}. Choose by name or position with "
            f"{f' {joined_by} '.join(map(how_to_set, options))}."
        )

    def named(self, names: Sequence[str], taken: Collection[str | None] = ()) -> str | None:
        """The column that has the earliest of these plain names."""
        free = {plain(column): column for column in self.columns[::-1] if column not in taken}
        return next((free[name] for name in names if name in free), None)

    def lookup(self, column: Column | None) -> str | None:
        """The column that a user means by a name or a position, if it is there."""
        if column is None:
            return None
        if isinstance(column, str):
            if column in self.columns:
                return column
            if not column.isdecimal():
                return self.named([plain(column)])
        return self.columns[int(column) - 1] if 1 <= int(column) <= len(self.columns) else None

    def require(self, column: Column, option: str) -> str:
        if (found := self.lookup(column)) is None:
            raise MissingColumnError(
                f"{self.name} has no column {column!r}, which {how_to_set(option)} names. "
                f"Its columns, counted from 1, are {', '.join(self.columns[:20])}."
            )
        return found

    def find(
        self,
        options: ReadOptions,
        option: str,
        names: Sequence[str],
        taken: Collection[str | None] = (),
    ) -> str | None:
        """The column that this option chooses, or else one with a usual name."""
        chosen = getattr(options, option)
        return self.named(names, taken) if chosen is None else self.require(chosen, option)

    def find_ends(self, options: ReadOptions) -> tuple[str | None, str | None]:
        sources, targets = of_ends(self.columns)
        source = self.find(options, "source_column", sources)
        return source, self.find(options, "target_column", targets, [source])

    def filled(self, column: str, what: str) -> pd.Series:
        """A column in which no cell may be empty."""
        values = self.frame[column]
        empty = pd.isna(values.array)
        if self.row_word != "line" and values.dtype.kind == "O":
            empty = empty | values.eq("").to_numpy(bool, na_value=False)
        if empty.any():
            raise self.error(empty.argmax(), f"the {what} ({column}) is empty.")
        return values

    def ids(self, column: str, what: str) -> pd.Series:
        """A column in which every cell holds an id, with all its digits."""
        values = self.filled(column, what)
        if (rounded := is_rounded(values)).any():
            raise self.error(
                rounded.argmax(),
                f"the {what} {spell(values.iloc[rounded.argmax()])!r} was rounded as a number, so "
                "different ids may have become one. Export the ids again, as text.",
            )
        return values

    def numbers(
        self,
        column: str,
        *,
        nonnegative: bool = False,
        unbounded: bool = False,
        advice: str = "Leave the cell empty if it is unknown.",
    ) -> Floats:
        """A column as finite numbers, NaN where empty. `unbounded` takes infinity as empty."""
        cells = self.frame[column]
        if self.stored_numbers and cells.dtype.kind != "f":
            cells = self._with_stored_numbers(cells)
        try:
            values = parse_numbers(cells, self.decimal, self.semicolons)
            if unbounded:
                values = np.where(values == np.inf, np.nan, values)
            if np.isinf(values).any():
                raise NoNumberError(np.isinf(values), "is not a finite number.")
            if nonnegative and (values < 0).any():
                raise BadNumberError(values < 0, "is negative.")
        except BadNumberError as bad:
            cell = spell(cells.iloc[bad.row])
            cause = f"{bad} {advice}" if isinstance(bad, NoNumberError) else bad
            raise self.error(bad.row, f"{cell[:80]!r} ({column}) {cause}") from None
        return values

    def _with_stored_numbers(self, cells: pd.Series) -> pd.Series:
        stored = np.fromiter(map(self.stored_numbers.__contains__, cells.tolist()), bool)
        if not stored.any():
            return cells
        numbers = parse_numbers(cells.where(stored), ".", semicolons=False)
        if (stored | cells.isna()).all():
            return pd.Series(numbers, cells.index)
        return cells.astype(object).mask(stored, numbers)

    def flags(self, column: str) -> Mask:
        """A column of yes and no."""
        words = spelled(self.frame[column]).str.lower().str.removesuffix(".0")
        if (unclear := ~words.isin(_YES + _NO)).any():
            raise self.error(
                unclear.argmax(), f"{words[unclear][0]!r} ({column}) is neither yes nor no."
            )
        return words.isin(_YES)


def distinct_names(header: Sequence[str]) -> list[str]:
    """Name each unnamed or repeated column after its position."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, start=1):
        while not name or name in names:
            name = f"{name or 'column'} {position}"
        names[name] = None
    return list(names)


def first_repeat(keys: Any) -> list[int] | None:
    """The positions of the first two equal keys."""
    repeated = pd.Index(keys).duplicated()
    if not repeated.any():
        return None
    second = int(repeated.argmax())
    return [int(np.argmax(keys == keys[second])), second]
