from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphfill.io import numbering
from graphfill.io.ids import ABSENT, positions

KINDS = [
    (st.text("017", min_size=1), "str"),
    (st.text("aé1-\0", min_size=1, max_size=10), "str"),
    (st.text("ab", max_size=3).map(lambda end: "a long common start " + end), "str"),
    (st.text("ab", min_size=39, max_size=42), "str"),
    (st.integers(0, 9), "int32"),
    (st.integers(-(2**63), 2**63 - 1), "int64"),
    (st.integers(0, 2**64 - 1), "uint64"),
]


def check_numbering(pairs, dtype):
    source, target = (pd.Series(side, dtype=dtype) for side in zip(*pairs, strict=True))
    # A slice and a join give Arrow text an offset and several chunks.
    source = pd.concat([source[:1], source[1:]])
    tail, head, ids = numbering.number_nodes(source, target)
    assert list(ids) == list(dict.fromkeys(node for pair in pairs for node in pair))
    assert list(zip(ids[tail], ids[head], strict=True)) == pairs
    assert ids.dtype == dtype


@pytest.mark.parametrize("many_edges", [0, numbering.MANY_EDGES])
@settings(deadline=None)
@given(data=st.data())
def test_nodes_are_numbered_by_first_appearance(many_edges, data):
    ids, dtype = data.draw(st.sampled_from(KINDS))
    pairs = data.draw(st.lists(st.tuples(ids, ids), min_size=1))
    with patch.object(numbering, "MANY_EDGES", many_edges):
        check_numbering(pairs, dtype)


@pytest.mark.parametrize("spell", [int, lambda n: n**3, str, "junction-{}".format])
def test_a_long_list_with_repeated_ids_is_numbered_alike(spell):
    ends = np.random.default_rng(0).integers(40_000, size=(numbering.MANY_EDGES, 2))
    pairs = [(spell(tail), spell(head)) for tail, head in ends.tolist()]
    check_numbering(pairs, pd.Series(pairs[0]).dtype)


@pytest.mark.parametrize("dtype", ["int64", "str"])
def test_an_id_is_found_where_it_first_stands(dtype):
    known, wanted = pd.Index([5, 3, 5, 8]).astype(dtype), pd.Series([8, 5, 4, 5]).astype(dtype)
    assert list(positions(known, wanted)) == [3, 0, ABSENT, 0]
