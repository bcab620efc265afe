"""The tidy tables that pass between steps."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graphfill.bench.config.datasets import slug
from graphfill.bench.config.migration import with_scores_named
from graphfill.support.files import replacing

KEYS = ["dataset", "split", "method"]
# In the column `split` of a sweep over classes.
RANDOM, FIXED = "random", "fixed"

_NAME_COLUMNS = (
    "dataset",
    "split",
    "method",
    "rival",
    "figure",
    "row_class",
    "column_class",
    "base",
    "quote",
)

# A spreadsheet would run such a name as a formula, unless a ' goes first.
_USERS_NAMES, _FORMULA = (*KEYS, "rival"), r"'*\s*[-=+@]"


def read_table(path: Path) -> pd.DataFrame:
    """Names stay text, even `007` and `NA`."""
    names = dict.fromkeys(_NAME_COLUMNS, str)
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])
    table = _with_names_replaced(table, f"^'({_FORMULA})", r"\1")
    return with_scores_named(table, Path(path))


def read_tables(paths: Iterable[Path]) -> pd.DataFrame:
    return pd.concat(map(read_table, paths), ignore_index=True)


def as_cells(values: Mapping[str, Any]) -> dict[str, Any]:
    """An empty cell says that a method has no such parameter, so None is spelt out."""
    return {key: "None" if value is None else value for key, value in values.items()}


def write_table(table: pd.DataFrame, path: Path) -> None:
    table = _with_names_replaced(table, f"^({_FORMULA})", r"'\1")
    with replacing(path) as partial:
        table.to_csv(partial, index=False, float_format="%.8g", lineterminator="\n")


def _with_names_replaced(table: pd.DataFrame, pattern: str, new: str) -> pd.DataFrame:
    names = [column for column in _USERS_NAMES if column in table]
    return table.replace(dict.fromkeys(names, pattern), new, regex=True)


def gather_tables(parts: list[Path], output: Path) -> None:
    write_table(read_tables(parts), output)


class Results:
    """The tables of a run, by the name of their dataset, experiment or study."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths: dict[str, list[Path]] = {}
        for path in paths:
            is_part = path.parent.parent.name == "parts"
            self._paths.setdefault(path.parent.name if is_part else path.stem, []).append(path)

    def read(self, *sources: str) -> pd.DataFrame:
        return read_tables(path for source in sources for path in self._paths[slug(source)])
