import numpy as np
import pytest

from graphfill.support import sorting


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_keys_are_sorted_on_any_number_of_threads(threads, monkeypatch):
    monkeypatch.setattr(sorting, "thread_count", lambda: threads)
    keys = np.random.default_rng(0).integers(10**6, size=2_000_001)
    expected = np.sort(keys)
    sorting.sort_in_place(keys)
    assert np.array_equal(keys, expected)
