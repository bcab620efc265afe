"""Tables that could be read in a second way, which would give a wrong answer without a word."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from graphfill.datasets.options import ReadOptions
from graphfill.datasets.reading import read_network
from graphfill.errors import InputError

PIPES = pd.DataFrame({"id": [1, 0, 2], "source": list("sjj"), "target": list("jab")})


@pytest.mark.parametrize(
    "header",
    [
        "from,to,source,note",
        "from,to,note,target",
        "node1,node2,head,note",
        "node1,node2,start,end",
    ],
)
def test_the_ends_are_the_columns_whose_names_belong_together(write, header):
    network = read_network(write(f"{header} / a,b,6,7"))
    assert list(network.node_ids) == ["a", "b"]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_stored_number_keeps_its_value_beside_text_with_decimal_commas(tmp_path, decimal):
    book = openpyxl.Workbook()
    for row in ["id", "flow"], [1, 1.234], [0, "0,5"], [2, 2.5]:
        book.active.append(row)
    book.save(tmp_path / "meters.xlsx")
    frame = pd.DataFrame({"id": [1, 0, 2], "flow": [1.234, "0,5", 2.5]})
    for readings in tmp_path / "meters.xlsx", frame:
        network = read_network(PIPES, ReadOptions(decimal=decimal), readings=readings)
        assert network.flow.tolist() == [1.234, 0.5, 2.5]


@pytest.mark.parametrize("columns", ["wet", ["wet"], pd.Index(["wet"]), np.array([3]), 3])
def test_period_columns_may_be_one_column_or_any_sequence(write, columns):
    path = write("source,target,wet,dry / a,b,1,2")
    assert read_network(path, ReadOptions(period_columns=columns)).flow.tolist() == [1]


@pytest.mark.parametrize(
    "option", [{"hour": "7"}, {"two_way": "no"}, {"flow_column": ["flow"]}, {"sheet": 0}]
)
def test_an_option_of_the_wrong_type_is_refused_by_name(option):
    with pytest.raises(InputError, match=f"The option {next(iter(option))} takes"):
        ReadOptions(**option)
