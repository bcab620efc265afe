import gzip

import numpy as np
import pandas as pd
import pytest

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network
from graphfill.io.options import ReadOptions

PATH = "source,target / a,b / b,c / c,d"


@pytest.fixture
def labels_of(write):
    def read(edges, labels, name="labels.csv", **options):
        if isinstance(labels, str | bytes):
            labels = write(labels, name)
        network = read_labeled_network(write(edges), ReadOptions(**options), labels=labels)
        return network.labels.set_axis(network.node_ids).dropna().to_dict()

    return read


def test_no_label_value_is_magic(write):
    labels = write("node,label / a,-1 / b, / c,0 / d,pump house", "labels.csv")
    labeled, classes = read_labeled_network(write(PATH), labels=labels).labeled()
    assert list(classes) == ["-1", "0", "pump house"]
    assert list(labeled.labels) == [0, -1, 1, 2]


@pytest.mark.parametrize(
    "labels",
    [
        "node,label / a,red / d,NA",
        "a,red / d,NA / a,red",
        "person;party / a;red / d;NA",
        "class,age,id / red,30,a / NA,40,d",
        "a red / d NA",
        {"a": "red", "b": None, "d": "NA"},
        pd.Series({"a": "red", "b": np.nan, "d": "NA"}),
        pd.DataFrame({"node": ["a", "d"], "label": ["red", "NA"]}),
    ],
)
def test_labels_come_in_any_form(labels_of, labels):
    assert labels_of(PATH, labels) == {"a": "red", "d": "NA"}


def test_numbers_match_ids_in_text_and_classes_keep_their_type(labels_of):
    labels = labels_of("1 2 / 2 3", {1: 5, 3: True})
    assert labels == {"1": 5, "3": True}
    assert [type(label) for label in labels.values()] == [int, bool]


def test_a_label_for_an_absent_node_comes_back_with_a_note(write):
    network = read_labeled_network(write(PATH), labels={"z": "red", "a": "blue"})
    assert (network.node_ids[4], network.labels[4], network.graph.n_nodes) == ("z", "red", 5)
    assert "'z'" in network.notes[0]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("node,label / y,red / z,blue", "labels.csv has ids such as 'y'.*edges.csv such as 'a'"),
        ("node,label / a,red / b,red / a,blue", "lines 2 and 4: .*'red' and 'blue'"),
        ("node,label / a,", "no labels"),
        ("node,age,party / a,3,red", "--label-column"),
        ("red / blue", "by line number"),
    ],
)
def test_bad_labels_are_an_error(labels_of, labels, message):
    with pytest.raises(InputError, match=message):
        labels_of(PATH, labels)


def test_one_label_per_line_goes_by_node_number(labels_of):
    assert labels_of("2 0 / 0 1", "x /  / z") == {"0": "x", "2": "z"}
    assert labels_of("3 1 / 1 2", "label / 7 / 8 / 9") == {"1": "7", "2": "8", "3": "9"}
    assert labels_of("2 0 / 0 1", np.array([4, 5, 4])) == {"0": 4, "1": 5, "2": 4}


def test_flows_and_capacities_do_not_matter_for_classes(labels_of):
    assert labels_of("source,target,count,capacity / a,b,lots,high", {"a": 1}) == {"a": 1}


def test_pokec_profiles_give_the_gender(labels_of):
    profiles = '1\t1\t14\t1\t"žilina\tnull\n2\t1\t62\t0\tx\tnull\n3\t0\t38\tnull\tx\tnull\n'
    labels = labels_of("1\t2 / 2\t3", gzip.compress(profiles.encode()), "soc-pokec-profiles.txt.gz")
    assert labels == {"1": "1", "2": "0"}
