"""Tell the splits that came with a dataset from those that the pipeline drew."""

import pandas as pd

from graphfill.bench.experiments.tables import FIXED


def is_fixed(table: pd.DataFrame) -> pd.Series:
    return table["split"] == FIXED if "split" in table else pd.Series(False, table.index)


def drawn_at_random(table: pd.DataFrame) -> pd.DataFrame:
    return table[~is_fixed(table)]
