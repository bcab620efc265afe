import io
import zipfile

import networkx as nx
import numpy as np
import pytest
from network_files import GML, GRAPHML, geojson, plain, rows
from pyogrio import raw
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.formats.papers import read_minnesota
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.options import ReadOptions
from graphfill.io.quotes import read_quotes

REPEATS = [(1, 2), (1, 2), (2, 1), (2, 3)]


@pytest.mark.parametrize(
    ("name", "start", "edge", "end"),
    [
        ("edges.csv", "source,target", "{},{}", ""),
        ("snap.txt", "# FromNodeId\tToNodeId", "{}\t{}", ""),
        ("out.konect", "% asym positive / % 4 3 3", "{} {} 7 1200000", ""),
        ("g.gml", "graph [ node [id 1] node [id 2] node [id 3]", "edge [source {} target {}]", "]"),
        ("g.graphml", "<graphml><graph>", '<edge source="{}" target="{}"/>', "</graph></graphml>"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general / 3 3 4", "{} {}", ""),
    ],
)
def test_repeated_and_reversed_edges_read_alike_in_every_format(write, name, start, edge, end):
    path = write(" / ".join([start, *(edge.format(*pair) for pair in REPEATS), end]), name)
    network = read_labeled_network(path, labels={1: "red"})
    assert network.graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert [tuple(map(int, row)) for row in rows(read_network(path))] == REPEATS


def test_the_sides_of_a_bipartite_konect_graph_stay_apart(write):
    assert rows(read_network(write("% bip unweighted / 1 1", "out.x"))) == [("left:1", "right:1")]


def test_gml_keeps_the_order_direction_names_and_classes_of_its_file(write):
    path = write(GML, "g.gml")
    assert rows(read_network(path))[:2] == [
        ("edge [ two", "three", 4.5),
        ("one", "edge [ two", None),
    ]
    own = read_labeled_network(path, ReadOptions(label_column="team"))
    assert list(own.labeled()[0].labels) == [1, 0, -1]
    assert read_labeled_network(path, labels={3: "x"}).labels[2] == "x"
    with pytest.raises(InputError, match="--label-column"):
        read_labeled_network(path)


def test_graphml_keeps_the_order_direction_ids_and_classes_of_its_file(write):
    path = write(GRAPHML, "g.graphml")
    assert rows(read_network(path)) == [("c", "b", 4.5), ("b", "007", None), ("007", "b", None)]
    assert plain(read_network(path, readings={"e3": 2}).problem.flow) == [4.5, None, 2]
    assert read_labeled_network(path).labels[0] == "red"


def test_a_networkx_graph_keeps_its_nodes_and_attributes():
    graph = nx.MultiDiGraph([((0, 0), (0, 1), {"flow": 2}), ((0, 0), (0, 1), {})])
    graph.add_node("alone")
    nx.set_node_attributes(graph, dict.fromkeys(graph, (1, 2)), "pos")
    network = read_network(graph)
    assert rows(network) == [((0, 0), (0, 1), 2), ((0, 0), (0, 1), None)]
    assert network.coordinates.tolist() == [[1, 2]] * 3
    assert read_labeled_network(graph, labels={(0, 1): "x", "alone": "y"}).labels[1] == "x"
    assert list(read_labeled_network(nx.karate_club_graph()).labeled()[1]) == ["Mr. Hi", "Officer"]


@pytest.mark.parametrize(
    ("dense", "expected"),
    [
        ([[0, 5, 0], [0, 0, np.nan], [2, 0, 0]], [(0, 1, 5), (1, 2, None), (2, 0, 2)]),
        ([[0, 5, 0], [-5, 0, np.nan], [0, np.nan, 0]], [(0, 1, 5), (1, 2, None)]),
        ([[0, 5, 0], [5, 0, 2], [0, 2, 0]], [(0, 1), (1, 2)]),
        ([[0, 1, 0], [0, 0, 1], [0, 0, 0]], [(0, 1), (1, 2)]),
    ],
)
def test_a_matrix_holds_flows_unless_it_is_symmetric_or_all_ones(tmp_path, dense, expected):
    matrix = sparse.csr_array(np.array(dense))
    sparse.save_npz(tmp_path / "matrix.npz", matrix)
    assert rows(read_network(matrix)) == rows(read_network(tmp_path / "matrix.npz")) == expected


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a pickle was loaded",)


def test_npz_gives_labels_and_seed_sets_and_is_never_unpickled(tmp_path):
    path, trap = tmp_path / "graph.npz", np.array([Trap()] * 3)
    np.savez(path, edges=[[0, 1]], node_labels=[4, 5, 4], train_masks=[[0, 1, 1]], names=trap)
    network = read_labeled_network(path)
    assert (list(network.labels), list(network.seed_sets[0])) == ([4, 5, 4], [1, 2])
    np.savez(path, edges=[[0, 1]], labels=trap)
    with pytest.raises(InputError, match="pickle"):
        read_labeled_network(path)


def test_npz_indices_outside_the_matrix_are_an_error(tmp_path):
    path = tmp_path / "graph.npz"
    np.savez(path, adj_data=[1], adj_indices=[9], adj_indptr=[0, 1, 1], adj_shape=[2, 2])
    with pytest.raises(InputError, match="npz"):
        read_network(path)


def test_lines_meet_where_their_ends_do(write):
    text = geojson(
        ("LineString", [[0, 0], [0.5, 1], [1, 0]], {"id": "p", "flow": 3}),
        ("Point", [9, 9], {}),
        ("MultiLineString", [[[2, 0], [2, 1]], [[2, 1], [1 + 1e-12, 0]]], {"id": "q"}),
    )
    network = read_network(write(text, "roads.geojson"))
    assert rows(network) == [(0, 1, 3), (2, 1, None)]
    assert (network.geometry[0].coords[1], network.crs) == ((0.5, 1), "EPSG:4326")
    assert "ignored what has no line: feature 2." in " ".join(network.notes)


def test_heights_and_measures_are_dropped_and_a_line_of_one_point_is_a_loop(write):
    text = geojson(("LineString", [[0, 0, 5, 0], [1, 0]], {}), ("LineString", [[1, 0]], {}))
    assert rows(read_network(write(text, "roads.geojson"))) == [(0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("kind", "coordinates", "message"),
    [
        ("LineString", [[0, 0], [1e200, 0]], "finite"),
        ("LineString", [[0, 0], [1]], "geometry can't be read"),
    ],
)
def test_an_unsound_line_is_named(write, kind, coordinates, message):
    text = geojson(("LineString", [[5, 5], [6, 6]], {}), (kind, coordinates, {}))
    with pytest.raises(InputError, match=f"feature 2: .*{message}"):
        read_network(write(text, "roads.geojson"))


def test_the_encoding_option_applies_to_a_shapefile_that_names_none(write, tmp_path):
    line = ("LineString", [[0, 0], [1, 0]], {"from": "Łódź", "to": "b"})
    meta, _, geometry, values = raw.read(write(geojson(line), "roads.geojson"))
    path = tmp_path / "roads.shp"
    layer = {"geometry_type": "LineString", "crs": "EPSG:2180", "encoding": "cp1250"}
    raw.write(path, geometry, values, meta["fields"], **layer)
    path.with_suffix(".cpg").unlink()
    assert rows(read_network(path, ReadOptions(encoding="windows-1250"))) == [("Łódź", "b")]


@pytest.mark.parametrize("name", ["roads.gpkg", "roads.shp", "roads.zip"])
def test_geopackages_and_shapefiles_read_as_their_geojson(write, tmp_path, name):
    source = write(
        geojson(
            ("LineString", [[0, 0], [1, 0]], {"from": "Pré", "to": "b", "flow": 3.5}),
            ("LineString", [[1, 0], [2, 5]], {"from": "b", "to": "c", "flow": None}),
        ),
        "roads.geojson",
    )
    meta, _, geometry, values = raw.read(source)
    saved = tmp_path / name.replace("zip", "shp")
    raw.write(saved, geometry, values, meta["fields"], geometry_type="LineString", crs="EPSG:32633")
    if name.endswith("zip"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for part in set(tmp_path.iterdir()) - {source}:
                archive.write(part, part.name)
        write(packed.getvalue(), name)
    network = read_network(tmp_path / name)
    assert rows(network) == [("Pré", "b", 3.5), ("b", "c", None)]
    assert network.coordinates[2].tolist() == [2, 5]
    assert network.crs.endswith("32633")


def test_plays_flow_from_the_earlier_to_the_later(write):
    newest_first = ['"B', "A", '"B', '"B', "A", "C", "A"]
    log = write(" / ".join(f"me\tt\t\tband\t\t{song}" for song in newest_first), "log.tsv")
    assert rows(read_network(log, ReadOptions(format="lastfm-songs"))) == [
        ("A", "C", 0),
        ("A", '"B', 1),
    ]


def test_movielens_joins_users_movies_and_lower_cased_tags(write):
    network = read_labeled_network(write('1::1::Fun; "x::9 / 2::1::fun; "X::9', "tags.dat"))
    assert sorted(network.labels) == ["movie", "tag", "user", "user"]
    assert network.graph.n_edges == 5


def test_minnesota_has_the_papers_size():
    roads = read_minnesota()
    assert (roads.coordinates.shape, roads.graph.n_edges) == ((2642, 2), 3303)


def test_quotes_both_ways_are_averaged_in_log_rates(write):
    quotes = read_quotes(write("base,quote,bid,ask / A,A,1,1 / A,B,2,3 / B,A,0.25,0.5 / C,A,4,5"))
    assert np.allclose(np.exp(quotes.bid), [2, 1 / 5])
    assert np.allclose(np.exp(quotes.ask), [np.sqrt(12), 1 / 4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B,3,2", "line 2: .*bid <= ask"),
        ("A,B,1,2 / A,B,1,2", "lines 2 and 3: two quotes for A/B"),
        ("EUR,B,1,2 / C,eur,1,2", "lines 2 and 3: .*EUR and eur"),
    ],
)
def test_a_bad_quote_is_an_error(write, text, message):
    with pytest.raises(InputError, match=message):
        read_quotes(write(f"base,quote,bid,ask / {text}"))
