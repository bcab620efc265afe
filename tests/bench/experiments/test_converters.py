import pickle
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pydantic import ValidationError

from graphfill.bench.config.datasets import Dataset
from graphfill.bench.experiments.converters import unpickle
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.errors import InputError
from graphfill.support.files import sha256_of


def pickled(path, value):
    path.write_bytes(pickle.dumps(value, protocol=3))
    return {"path": path, "sha256": sha256_of(path)}


@pytest.fixture
def entry(tmp_path):
    """Three links in a row, in la-traffic's files, whose dicts have orders of their own."""
    (tmp_path / "net.csv").write_text("01,2\n2,3\n3,4\n")
    features = {
        ends: np.r_[34 + at, -118, lanes, 65, np.eye(11)[kind], 1, 1, 0.5]
        for ends, at, lanes, kind in [
            (("3", "4"), 2, 5, 0),
            (("01", "2"), 0, 3, 0),
            (("2", "3"), 1, 4, 7),
        ]
    }
    flows = {("3", "4"): np.float64(30), ("01", "2"): np.float64(10)}
    return {
        "task": "flows",
        "converter": "la-traffic",
        "path": tmp_path / "net.csv",
        "extra_files": [pickled(tmp_path / "q.pkl", flows), pickled(tmp_path / "x.pkl", features)],
        "attributes": ["road_class", "lanes"],
    }


def test_pickled_flows_and_features_find_their_links(entry, tmp_path):
    prepare_dataset("la", Dataset(**entry), 0, tmp_path / "la.npz")
    problem = load_prepared(tmp_path / "la.npz").problem
    assert_array_equal(problem.flow, [10, np.nan, 30])
    assert {name: values.tolist() for name, values in problem.attributes.items()} == {
        "road_class": [0, 1, 0],
        "lanes": [3, 4, 5],
    }
    assert_array_equal(problem.coordinates[:, 1], [34, 34.5, 35.5, 36])


def test_a_pickle_is_opened_only_under_its_checksum(entry, tmp_path):
    pickled(tmp_path / "q.pkl", Fraction(1, 2))
    with pytest.raises(InputError, match="wrong checksum"):
        prepare_dataset("la", Dataset(**entry), 0, tmp_path / "la.npz")
    entry["extra_files"][0]["sha256"] = "unpinned"
    with pytest.raises(ValidationError, match="needs its `sha256`"):
        Dataset(**entry)


@pytest.mark.parametrize("value", [Fraction(1, 2), np.load, np.array([Fraction(1, 2)])])
def test_a_pickle_may_hold_nothing_but_arrays(tmp_path, value):
    with pytest.raises(InputError, match="holds more than arrays"):
        unpickle(pickled(tmp_path / "a.pkl", {"a": value})["path"])
