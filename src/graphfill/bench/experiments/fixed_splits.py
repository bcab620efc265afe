"""A benchmark's own splits: which labels the methods get, and which nodes are scored."""

import numpy as np

from graphfill.errors import InputError
from graphfill.io.splits import FixedSplit
from graphfill.support.arrays import Ints
from graphfill.support.wording import counted


def given_and_tested(split: FixedSplit) -> tuple[Ints, Ints]:
    """A role that the file leaves out, training or test, falls to all the other nodes."""
    train, validation, test = split.train, split.validation, split.test
    if train is None:
        if test is None:
            raise InputError("A split has validation nodes, but no training or test nodes.")
        train = ~test
    given = train if validation is None else train | validation
    tested = ~given if test is None else test
    if n_shared := np.count_nonzero(given & tested):
        raise InputError(f"A split tests {counted(n_shared, 'node')} that it also trains on.")
    if not tested.any():
        raise InputError("A split has no test node.")
    return np.flatnonzero(given), np.flatnonzero(tested)
