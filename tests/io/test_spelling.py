"""Many cells are spelled at once, and each comes out as it would alone."""

import numpy as np
import pandas as pd

from graphfill.io.ids import spell, spelled


def test_a_long_column_is_spelled_as_its_cells_are():
    rng = np.random.default_rng(0)
    floats = rng.normal(size=5000) * 10.0 ** rng.integers(-20, 20, 5000)
    edges = [0.0, -0.0, 1e-4, 1e9, 1e16, np.nan, np.inf]
    others = ["007", "", None, pd.NA, True, 1, (1, 2), np.float32(0.1), pd.Timestamp("2024-03-01")]
    cells = [*floats.tolist(), *floats.round().tolist(), *edges, *others]
    assert spelled(cells).tolist() == list(map(spell, cells))
