"""Tell, before a dataset is prepared, whether its readings may have times."""

import re

from graphfill.bench.config.datasets import Dataset
from graphfill.errors import InputError
from graphfill.io.sources import read_table
from graphfill.io.tables import names
from graphfill.io.tables.table import NAMELESS_FIRST
from graphfill.io.times.recognition import with_times_named

_MODEL_FILE = re.compile(r"\.(tntp|inp|m|mtx|npz)(\.\w+)?$", re.IGNORECASE)
# Every start of the pipeline looks at the columns, so larger files are left to their jobs.
_LARGEST_LOOKED_AT = 2**20


def may_be_series(name: str, dataset: Dataset) -> bool:
    if dataset.task != "flows" or dataset.flows != "measured":
        return False
    if dataset.converter or dataset.is_builtin:
        return False
    if dataset.time_column or dataset.period_columns:
        return True
    source = dataset.readings or dataset
    path = dataset.locate(name, source)
    is_table = dataset.readings or dataset.format in (None, "table", "excel", "parquet", "gis")
    if not is_table or _MODEL_FILE.search(path.name):
        return False
    try:
        if source.path is None or path.stat().st_size > _LARGEST_LOOKED_AT:
            return True
        table = read_table(path, dataset.options, name)
    except (InputError, OSError):
        return path.exists()  # Its own job will say what is wrong.
    if dataset.readings is not None:
        table = with_times_named(table, dataset.options)
    is_log = dataset.readings is not None and table.columns[0] == NAMELESS_FIRST
    return is_log or bool(table.named(names.TIME)) or sum(map(names.is_period, table.columns)) > 1
