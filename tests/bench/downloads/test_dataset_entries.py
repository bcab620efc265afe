import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from graphfill.bench.config.datasets import Dataset, slug
from graphfill.support.resources import shipped

SHA256 = "ab" * 32
URL = "https://example.org/sets/grid%201.mtx?raw=true"
SHIPPED = yaml.safe_load(shipped("config.yaml").read_bytes())["datasets"]


def places(name, entry):
    dataset = Dataset.model_validate(entry)
    return [dataset.locate(name, source).as_posix() for source in dataset.files()]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"task": "flows", "path": "roads.csv"}, ["roads.csv"]),
        ({"task": "nodes", "path": "edges.csv", "labels": "roles.csv"}, ["edges.csv", "roles.csv"]),
        ({"task": "flows", "url": URL, "sha256": SHA256}, ["data/raw/mine/grid 1.mtx"]),
        (
            {"task": "flows", "url": [URL], "sha256": SHA256, "member": "a/b.txt", "folder": "all"},
            ["data/raw/all/b.txt"],
        ),
        ({"task": "flows", "builtin": "minnesota", "flows": "synthetic"}, []),
    ],
)
def test_files_lie_where_the_entry_says(entry, expected):
    assert places("mine", entry) == expected


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "needs a `path`"),
        ({"url": URL}, "needs the file's `sha256`"),
        ({"url": URL, "sha256": "abc"}, "64 hexadecimal"),
        ({"url": "roads.csv", "sha256": SHA256}, "not an http"),
        ({"url": "https://example.org/", "sha256": SHA256}, "give one as `file`"),
        ({"url": URL, "sha256": SHA256, "file": "../x"}, "plain name"),
        ({"url": URL, "sha256": SHA256, "folder": ".."}, "plain name"),
        ({"path": "roads {old}.csv"}, "braces"),
        ({"path": URL}, "not as a path"),
        ({"path": "a.csv", "labels": "b.csv"}, "`labels` is for `task: nodes`"),
        ({"path": "a.csv", "flow_colum": "x"}, "flow_colum"),
    ],
)
def test_a_mistaken_entry_is_refused_with_its_cause(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        Dataset(task="flows", **keys)


def test_a_path_overrides_a_shipped_download_and_its_checksum():
    entry = SHIPPED["cora"] | {"path": "mine.npz"}
    assert places("cora", entry) == ["mine.npz"]
    assert Dataset(**entry).checksum is None


def test_every_shipped_dataset_is_credited_and_needs_no_network():
    for name, entry in SHIPPED.items():
        dataset = Dataset(**entry)
        assert dataset.credit and dataset.terms, name
        assert dataset.optional or not dataset.files(), name
        assert dataset.opt_in or all(source.checksum for source in dataset.files()), name


@pytest.mark.parametrize("name", ["my-roads", "activsg200", "Zürich_2020.v2"])
def test_an_ordinary_name_is_its_own_slug(name):
    assert slug(name) == name


@given(st.text(), st.text())
def test_slugs_are_safe_and_distinct(name, other):
    assert re.fullmatch(r"\w[\w.+-]*", slug(name))
    assert (slug(name) == slug(other)) == (name == other)


@pytest.mark.parametrize("name", ["..", "../up", "/etc", "{x}"])
def test_no_name_leads_a_download_out_of_its_folder(name):
    (place,) = places(name, {"task": "flows", "url": URL, "sha256": SHA256})
    assert Path(place).resolve().parents[1] == Path("data/raw").resolve()
