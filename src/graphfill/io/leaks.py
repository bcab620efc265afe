"""Columns of a node table that tell how it was labeled, or the labels themselves."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse, special

from graphfill.io.ids import spell, spelled
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Attribute, Ints, Mask, Matrix

STATUSES = ("given", "estimated", "unknown")
# Starts the names of our results in a graph that has attributes of the usual names.
OUR_PREFIX = "graphfill_"

_SPLIT = r"(train(ing)?|val(id(ation)?)?|dev|test(ing)?)"
_MASK = re.compile(rf"(is|in)?({_SPLIT}(masks?|set|idx)?|(un)?labell?ed|masks?)\d*")
_IDS = ("node", "nodeid", "id", "vertex", "name", "fid", "objectid", "osmid", "index", "unnamed0")
_CLASS = re.compile(r"label|target|truth|(?<![a-z])(y|gt)(?![a-z])", re.IGNORECASE)
# A column that errs on one node in ten gets this many right in a row once in 200 times.
_CONVINCING_MATCHES = 50
# The share of innocent tables in which some column may be taken for one that was set on labeling.
_FALSE_ALARMS = 0.001
_MOSTLY = 0.9
_ROWS_SAMPLED = 100
_MANY_ROWS = 10


def is_bookkeeping(table: Table, column: str, classes: pd.Index) -> bool:
    """Whether a column holds ids, a split into training and test nodes, or one of our results."""
    word = names.plain(column)
    if column == NAMELESS_FIRST or word in (*_IDS, "label", "labels"):
        return True
    if column.startswith(OUR_PREFIX) or (word == "y" and table.named(names.TRAIN_MASK)):
        return True
    if _MASK.fullmatch(word):  # A column called test may also hold scores.
        return "mask" in word or len(set(spelled(table.frame[column])) - {""}) <= 2
    ours = re.sub("^(input_)+", "", column)
    if ours in ("label", "probability") or (
        ours.startswith("probability_") and ours.removeprefix("probability_") in classes
    ):
        return True
    return ours == "status" and holds_statuses(table.frame[column])


def holds_statuses(cells: pd.Series) -> bool:
    words = spelled(cells)
    return bool(words.isin((*STATUSES, "")).all())


def is_split(cells: pd.Series, codes: Ints) -> bool:
    """Whether the categories are train, test and the like."""
    if not 0 < codes.max() < 4:
        return False
    words = spelled(cells.dropna().unique()).str.lower()
    return bool(words.str.fullmatch(_SPLIT).sum() > 1)


def tells_rows_apart(column: str, cells: pd.Series, values: Attribute) -> bool:
    """Whether these are free text, serial numbers, or distinct numbers under the name of an id."""
    if values.dtype.kind != "f":
        return bool(values.max() + 1 > _MOSTLY * np.sum(values != UNKNOWN))
    if values.size < _MANY_ROWS or np.any(values[:_MANY_ROWS] % 1 != 0):
        return False
    if not is_number(spell(cells.iloc[0])):  # Dates may follow each other too.
        return False
    is_named = re.search(r"(?i:(^|[\W_])(id|key|no|nr|number))$|[a-z]I[dD]$", column)
    return bool(np.all(np.diff(values) == 1) or (is_named and pd.Index(values).is_unique))


def is_filled(values: Attribute) -> Mask:
    if values.ndim > 1:
        return np.asarray(~np.isnan(values).all(axis=1))
    return ~np.isnan(values) if values.dtype.kind == "f" else values != UNKNOWN


@dataclass(frozen=True, eq=False)
class KnownClasses:
    """Each node's class as a number, their names, the name of their column, and the given nodes."""

    labels: Ints
    names: pd.Index
    column: str
    given: Mask

    @cached_property
    def seeds(self) -> Ints:
        return np.flatnonzero(self.labels != UNKNOWN)

    def are_alone_in(self, values: Attribute) -> bool:
        """Whether a column is filled for labeled nodes, and hardly for any other."""
        filled = is_filled(values)
        if filled.all() or self.given.all() or not self.given.any():
            return False
        return bool(filled[~self.given].mean() < (1 - _MOSTLY) * filled[self.given].mean())

    @cached_property
    def _some_unlabeled(self) -> Ints:
        return np.flatnonzero(~self.given)[:_ROWS_SAMPLED]

    def may_be_constant(self, values: Attribute) -> bool:
        """A quick look at a column's unlabeled nodes, which spares most the full test."""
        sample = values[self._some_unlabeled]
        if np.unique(sample[is_filled(sample)]).size > 1:
            return False
        rest = values[~self.given & is_filled(values)]
        return bool(rest.size and rest.min() == rest.max())

    def vary_alone_in(self, matrix: Matrix, n_columns: int) -> Mask:
        """The columns with one value for all unlabeled nodes, and too many others for chance.

        `n_columns` are tested in all, each of which is a chance of a false alarm.
        """
        given, rest = np.flatnonzero(self.given), np.flatnonzero(~self.given)
        alone = np.zeros(matrix.shape[1], bool)
        if not given.size or not rest.size:
            return alone
        if isinstance(matrix, np.ndarray):
            sample = matrix[self._some_unlabeled]
            columns = np.flatnonzero(~(np.fmin.reduce(sample) < np.fmax.reduce(sample)))
            ours, theirs = matrix[np.ix_(given, columns)], matrix[np.ix_(rest, columns)]
            default = np.fmin.reduce(theirs)
            n_given, n_rest = np.sum(~np.isnan(ours), axis=0), np.sum(~np.isnan(theirs), axis=0)
            n_set = (n_given - np.sum(ours == default, axis=0)) * (
                default == np.fmax.reduce(theirs)
            )
        else:
            is_set = sparse.csr_array(abs(matrix) > 0).T
            columns = np.flatnonzero(is_set @ ~self.given == 0)
            n_given, n_rest, n_set = (
                given.size,
                rest.size,
                (is_set @ self.given.astype(int))[columns],
            )
        # One unlabeled node tells the default. The chance is that of all the others sharing it.
        n_all = n_given + np.maximum(n_rest - 1, 0)
        log_chance = special.betaln(n_all - n_set + 1, n_set + 1) + np.log(n_all + 1)
        log_chance -= special.betaln(n_given - n_set + 1, n_set + 1) + np.log(n_given + 1)
        alone[columns] = log_chance < np.log(_FALSE_ALARMS / max(n_columns, 1))
        return alone

    def are_repeated_by(self, column: str, cells: pd.Series, values: Attribute) -> bool:
        """Whether the class fixes a column's value, on too many nodes or under a telling name."""
        if self.column and names.plain(column) == names.plain(self.column):
            return True
        seeds = self.seeds[is_filled(values[self.seeds])]
        labels, seen = self.labels[seeds], values[seeds]
        of_class = np.zeros((len(self.names), *values.shape[1:]), values.dtype)
        of_class[labels] = seen
        if not seeds.size or np.any(of_class[labels] != seen):
            return False
        sizes = np.unique(seen, axis=0, return_counts=True)[1]
        if sizes.size < min(2, len(self.names)):
            return False
        if seeds.size - sizes.max() >= _CONVINCING_MATCHES:
            return True
        if self._is_named_alike(column):
            # With one label for each class, the class fixes any quantity.
            distinct = np.unique(values[is_filled(values)], axis=0)
            return len(distinct) <= max(2 * len(self.names), _MANY_ROWS)
        words = spelled(cells.dropna().head(1000)).str.lower()
        return values.dtype.kind != "f" and self._are_words and words.isin(self._words).all()

    def _is_named_alike(self, column: str) -> bool:
        word, own = names.plain(column), names.plain(self.column)
        is_usual = word in names.LABEL or names.is_class(column) or _CLASS.search(column)
        return bool(is_usual or (len(own) > 2 and own in word))

    @cached_property
    def _words(self) -> pd.Index:
        return self.names.str.lower()

    @cached_property
    def _are_words(self) -> bool:
        """Any two columns may hold yes and no, or a and b."""
        return bool(self._words.str.len().max() > 3)
