import gzip
import os
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

from graphfill.bench.config.datasets import Dataset
from graphfill.bench.downloads import fetch
from graphfill.bench.experiments.prepare import prepare_dataset
from graphfill.bench.experiments.prepared import load_prepared
from graphfill.errors import InputError
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions
from graphfill.problems import UNKNOWN
from graphfill.support.resources import shipped

SHIPPED = yaml.safe_load(shipped("config.yaml").read_bytes())["datasets"]
MIRROR = os.environ.get("GRAPHFILL_MIRROR")
OUTPUT = Path("prepared.npz")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    if MIRROR:
        monkeypatch.setenv("GRAPHFILL_MIRROR", str(Path(MIRROR).resolve()))
    monkeypatch.chdir(tmp_path)


def written(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def prepare(name="mine", seed=0, **entry):
    prepare_dataset(name, Dataset(**entry), seed, OUTPUT)
    return load_prepared(OUTPUT)


def flows_by_edge(prepared):
    ends = zip(prepared.graph.tail, prepared.graph.head, strict=True)
    return dict(zip(ends, prepared.flow, strict=True))


def test_measured_flows_are_netted_from_the_earlier_node_to_the_later():
    path = written("roads.csv", "source,target,flow", "z,a,5", "a,z,2", "a,a,9", "m,a,4", "z,m,0")
    assert flows_by_edge(prepare(task="flows", path=path)) == {(0, 1): 3, (1, 2): -4, (0, 2): 0}
    assert_array_equal(prepare(task="flows", path=path, net=False).flow, [5, 2, 9, 4, 0])


def test_a_partly_measured_network_loses_no_reading():
    path = written("roads.csv", "source,target,flow", "a,b,5", "b,a,", "b,c,4")
    assert_array_equal(prepare(task="flows", path=path).flow, [5, np.nan, 4])


@pytest.mark.parametrize(
    "key",
    [
        {"two_way": True},
        {"site_column": "x"},
        {"prior_column": "x"},
        {"attributes": "x"},
        {"attributes": []},
    ],
)
def test_a_key_that_describes_rows_keeps_them_apart(key):
    path = written("roads.csv", "source,target,flow,x", "a,b,6,1", "b,a,6,1", "b,c,4,2", "c,b,4,2")
    assert prepare(task="flows", path=path, **key).graph.n_edges == 4


def test_the_prepared_file_holds_every_field_of_the_problem():
    path = written(
        "roads.csv",
        "source,target,flow,error,capacity,travel_time,model,station,class/kind,lanes",
        *("a,b,6,1,9,2,5,s,Main,2", "b,a,5,,9,2,5,s,main,", "b,c,4,2,8,1,3,t,side,1"),
    )
    nodes = written("nodes.csv", "node,x,y,supply", "a,0,0,1", "b,1,0,", "c,1,1,")
    keys = {"prior_column": "model", "site_column": "station"}
    prepared = prepare(task="flows", path=path, nodes=nodes, boundary="c", net=True, **keys)
    read = read_network(path, ReadOptions(**keys), nodes=nodes, boundary=["c"])
    assert_equal(asdict(prepared.as_read), asdict(read.problem))
    assert_array_equal(prepared.posed(net=False).edges_with({"class/kind": ["MAIN"]}), [1, 1, 0])
    assert prepared.graph.n_edges == 2


def test_a_network_without_flows_is_told_how_to_get_some():
    with pytest.raises(InputError, match=r"'mine'.*`flows: synthetic`"):
        prepare(task="flows", path=written("grid.csv", "source,target", "a,b"))
    assert not OUTPUT.exists()


def test_synthetic_flows_depend_on_the_seed_and_name_alone():
    path = written("grid.csv", "source,target", "a,b", "b,c", "c,a", "c,d", "d,a")
    entry = {"task": "flows", "path": path, "flows": "synthetic"}
    flows = prepare(**entry).flows
    stored = OUTPUT.read_bytes()
    assert len(np.unique(flows, axis=0)) == len(flows) == 20
    assert not np.allclose(prepare(**entry, seed=1).flows, flows)
    assert not np.allclose(prepare("other", **entry).flows, flows)
    prepare(**entry)
    assert OUTPUT.read_bytes() == stored


def test_classes_and_seed_sets_follow_the_nodes():
    entry = {
        "task": "nodes",
        "path": written("edges.csv", "source,target", "a,b", "b,c", "c,d"),
        "labels": written("roles.csv", "node,label", "d,red", "a,red", "b,blue"),
        "seed_sets": [written("first.txt", "d", "b"), written("second.txt", "a")],
    }
    prepared = prepare(**entry, class_order=["red", "blue"])
    assert prepared.class_names == ("red", "blue")
    assert_array_equal(prepared.classes, [0, 1, UNKNOWN, 0])
    assert [sorted(seeds) for seeds in prepared.seed_sets] == [[1, 3], [0]]
    with pytest.raises(InputError, match="each class once: blue, red"):
        prepare(**entry, class_order=["red"])


def test_a_local_file_must_match_its_checksum():
    path = written("roads.csv", "source,target,flow", "a,b,5")
    with pytest.raises(InputError, match="wrong checksum"):
        prepare(task="flows", path=path, sha256="a" * 64)


def test_pokec_is_read_from_snaps_two_files():
    folder = Path("data/raw/pokec-gender")
    folder.mkdir(parents=True)
    profiles = [(1, 1), (2, 0), (3, "null"), (4, 1)]
    for part, text in {
        "relationships": "1\t2\n2\t1\n2\t3\n3\t4\n",
        "profiles": "".join(f'{id}\t1\t14\t{sex}\tkraj, "mesto\tnull\t\n' for id, sex in profiles),
    }.items():
        (folder / f"soc-pokec-{part}.txt.gz").write_bytes(gzip.compress(text.encode()))
    prepared = prepare("pokec-gender", **SHIPPED["pokec-gender"])
    assert prepared.graph.adjacency.nnz == 2 * 3
    assert_array_equal(prepared.classes, [1, 0, UNKNOWN, 1])


def prepare_shipped(name, monkeypatch):
    dataset = Dataset(**SHIPPED[name])
    for source in dataset.files():
        target = dataset.locate(name, source)
        if not MIRROR or not Path(os.environ["GRAPHFILL_MIRROR"], *target.parts[2:]).is_file():
            pytest.skip(f"needs {name} in GRAPHFILL_MIRROR")
        fetch(source, target)
    # The sizes don't depend on the draws, which cost a dense decomposition.
    monkeypatch.setattr(
        "graphfill.bench.experiments.prepare.synthetic_flows",
        lambda graph, _, count: np.zeros((count, graph.n_edges)),
    )
    return prepare(name, **SHIPPED[name])


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_edges"),
    [
        ("minnesota", 2642, 3303),
        ("power-grid", 4941, 6593),
        ("balerma", 447, 454),
        ("internet", 561, 1280),
        ("anaheim", 416, 634),
        ("barcelona", 1020, 1798),
        ("winnipeg", 1052, 1595),
        ("chicago", 546, 1088),
        ("lastfm-songs", 3092, 5507),
        ("lastfm-artists", 657, 1997),
        ("activsg200", 200, 245),
        ("exchange-rates", 25, 300),
    ],
)
def test_flow_networks_have_their_published_sizes(monkeypatch, name, n_nodes, n_edges):
    graph = prepare_shipped(name, monkeypatch).graph
    assert (graph.n_nodes, graph.n_edges) == (n_nodes, n_edges)
    assert (graph.tail < graph.head).all()


@pytest.mark.parametrize(
    ("name", "n_edges", "n_readings", "n_sites"),
    [("la-traffic", 7498, 2878, 2878), ("eu-power", 2729, 2729, 2729), ("roanoke", 8863, 504, 262)],
)
def test_benchmarks_have_their_published_sizes(monkeypatch, name, n_edges, n_readings, n_sites):
    problem = prepare_shipped(name, monkeypatch).problem
    sizes = problem.graph.n_edges, len(problem.readings), np.unique(problem.readings.site).size
    assert sizes == (n_edges, n_readings, n_sites)
    assert list(problem.attributes) == SHIPPED[name]["attributes"]


@pytest.mark.parametrize(
    ("name", "shape"), [("england-motorways", (498, 156)), ("us-interchange", (241, 153))]
)
def test_series_have_their_published_sizes_and_keep_their_times(monkeypatch, name, shape):
    problem = prepare_shipped(name, monkeypatch).problem
    assert problem.shape == shape
    assert (np.diff(problem.timeline.clock) > 0).all()


def test_roanokes_prior_is_the_volume_that_the_agency_lists_beside_each_count(monkeypatch):
    problem = prepare_shipped("roanoke", monkeypatch).problem
    listed = pd.read_csv("data/raw/roanoke/links_vol.csv").query("AAWDT > 0")
    ours = zip(problem.readings.value, problem.readings.under(problem.prior), strict=True)
    assert sorted(ours) == sorted(zip(listed["AAWDT"], listed["mpo_vol_total"], strict=True))
    assert problem.boundary.sum() == 205


def test_traffic_is_conserved_outside_anaheims_38_zones(monkeypatch):
    prepared = prepare_shipped("anaheim", monkeypatch)
    assert_array_equal(np.flatnonzero(prepared.problem.boundary), np.arange(38))
    assert_allclose((prepared.graph.incidence @ prepared.flow)[38:], 0, atol=1e-6)
    assert np.isfinite(prepared.coordinates).all()


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_edges", "n_classes"),
    [
        ("cora", 2708, 5278, 7),
        ("citeseer", 3312, 4536, 6),
        ("movielens", 26850, 168371, 3),
        ("pubmed", 19717, 44324, 3),
        ("polblogs", 1490, 16715, 2),
        ("texas", 183, 279, 5),
        ("chameleon", 2277, 31371, 5),
        ("minesweeper", 10000, 39402, 2),
        ("email-eu", 1005, 16064, 42),
        ("adjnoun", 112, 425, 2),
        ("facebook-pages", 22470, 170823, 4),
        ("github", 37700, 289003, 2),
    ],
)
def test_labeled_graphs_have_their_published_sizes(monkeypatch, name, n_nodes, n_edges, n_classes):
    prepared = prepare_shipped(name, monkeypatch)
    graph = prepared.graph
    assert (graph.n_nodes, graph.adjacency.nnz // 2) == (n_nodes, n_edges)
    assert_array_equal(np.unique(prepared.classes), np.arange(n_classes))
