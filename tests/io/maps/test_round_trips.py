"""Shapes, coordinate systems and keys go in and come out."""

import json

import geopandas as gpd
import networkx as nx
import numpy as np
import osmnx as ox
import pandas as pd
import pyproj
import pytest
import shapely
from street_maps import UTM, in_degrees, lines, points, read, said

from graphfill import classify_nodes, impute_flows

STREETS = lines(
    "0 0 1, 50 9 2, 100 0 3", "200 0 3, 300 0 3 | 100 0 3, 200 0 3", flow=[5, None], n=[1, 2]
)
LINKS = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "flow": [5, None]})
JUNCTIONS = points((0, 0), (100, 0), (300, 0), node=list("abc"))
CUSTOM = "+proj=tmerc +lat_0=50.8 +lon_0=9.7 +k=1 +x_0=1000 +y_0=2000 +ellps=GRS80 +units=us-ft"


def saved(result, path):
    result.save(path)
    return gpd.read_file(path)


def assert_same_places(one, other):
    assert one.to_crs(UTM).hausdorff_distance(other.to_crs(UTM), align=False).max() < 0.01


def test_a_geodataframe_comes_back_with_its_index_system_and_shapes(tmp_path):
    streets = STREETS.set_axis(["x", "y"]).rename_geometry("shape")
    result = impute_flows(streets, "zerofill")
    assert result.table.geometry.equals(streets.geometry)
    assert (result.table.crs, result.table.active_geometry_name) == (streets.crs, "shape")
    layer = saved(result, tmp_path / "out.gpkg")
    assert list(layer.columns) == [*result.table.columns.drop("shape"), "geometry"]
    assert layer.has_z.all()
    assert_same_places(layer, streets)
    result.save(tmp_path / "out.csv")
    assert shapely.from_wkt(pd.read_csv(tmp_path / "out.csv")["shape"][0]) == streets["shape"]["x"]


@pytest.mark.parametrize("suffix", [".shp", ".gpkg", ".geojson"])
def test_a_custom_system_is_carried_and_geojson_is_in_degrees(tmp_path, suffix):
    STREETS.to_crs(CUSTOM).to_file(tmp_path / "in.shp")
    layer = saved(impute_flows(tmp_path / "in.shp", "zerofill"), tmp_path / f"out{suffix}")
    assert layer.crs.is_geographic == (suffix == ".geojson")
    assert_same_places(layer, STREETS)


def test_a_layer_of_nodes_brings_its_system(tmp_path):
    JUNCTIONS.to_file(nodes := tmp_path / "nodes.gpkg")
    flows = impute_flows(LINKS, "zerofill", nodes=nodes)
    assert flows.to_geopandas().crs == UTM
    assert_same_places(saved(flows, tmp_path / "f.geojson"), lines("0 0, 100 0", "100 0, 300 0"))
    classes = classify_nodes(LINKS, {"a": "x", "c": "y"}, "harmonic", nodes=nodes)
    assert_same_places(saved(classes, tmp_path / "c.geojson"), JUNCTIONS)


def test_nodes_move_into_the_system_of_the_lines():
    streets = STREETS.assign(source=["a", "b"], target=["b", "c"])
    network = read(streets, nodes=in_degrees(JUNCTIONS))
    assert network.coordinates == pytest.approx(JUNCTIONS.get_coordinates().to_numpy(), abs=1e-3)


def test_geojson_in_an_unknown_system_keeps_its_coordinates_and_says_so(tmp_path):
    result = impute_flows(STREETS.to_wkt(), "zerofill")
    result.save(path := tmp_path / "out.geojson")
    assert "Name the system with the option crs" in result.summary
    drawn = json.loads(path.read_text())["features"][0]["geometry"]
    assert shapely.geometry.shape(drawn) == STREETS.geometry[0]
    assert read(path).crs is None
    assert_same_places(saved(impute_flows(STREETS.to_wkt(), "zerofill", crs=UTM), path), STREETS)


@pytest.mark.parametrize("ends", [{}, {"from_node_id": [7, 8], "to_node_id": [8, 9]}])
@pytest.mark.parametrize("form", ["wkt", "ewkt", "hex", "parquet"])
def test_a_column_of_shapes_is_written_as_the_lines(tmp_path, form, ends):
    table = STREETS.assign(**ends)
    if form == "parquet":
        table.to_parquet(path := tmp_path / "links.parquet")
    else:
        text = table.geometry.to_wkb(hex=True) if form == "hex" else table.geometry.to_wkt()
        text = "SRID=32632;" + text if form == "ewkt" else text
        pd.DataFrame(table).assign(geometry=text).to_csv(path := tmp_path / "l.csv", index=False)
    result = impute_flows(path, "zerofill", crs=None if form in ("ewkt", "parquet") else UTM)
    assert result.table["target"][0] == result.table["source"][1]
    assert_same_places(saved(result, tmp_path / "out.gpkg"), STREETS)


def test_edges_without_coordinates_are_counted():
    nodes = pd.DataFrame({"node": list("abc"), "x": [0, 1, None], "y": [0, 0, 0]})
    assert "leave out 1 edge, for want of the coordinates of nodes such as 'c'" in said(
        read(LINKS, nodes=nodes)
    )


def test_a_row_without_a_line_is_an_edge_only_if_it_names_its_ends():
    streets = pd.concat([STREETS[:1].assign(geometry=None), STREETS], ignore_index=True)
    assert list(impute_flows(streets, "zerofill").table.index) == [1, 2]
    named = streets.assign(source=list("aab"), target=list("cbc"))
    assert list(impute_flows(named, "zerofill").table.index) == [0, 1, 2]


@pytest.mark.parametrize(
    ("key", "column"), [("fid", "fid"), ("fid", "id"), ("OBJECTID", "objectid")]
)
def test_a_geopackages_primary_key_names_its_lines(tmp_path, key, column):
    path = tmp_path / "streets.gpkg"
    STREETS.drop(columns="flow").assign(**{key: [11, 4]}).to_file(path, FID=key)
    table = impute_flows(path, "zerofill", readings=pd.DataFrame({column: [11], "count": 7})).table
    assert table.set_index(key)["flow"].to_dict() == {4: 0, 11: 7}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A street with a crescent beside it, and a one-way street at each end, as OSMnx reads them."""
    places = {1: (0, 0), 2: (2, 0), 3: (4, 0), 4: (6, 0), 5: (3, 1), 6: (3, 0)}
    ways = {10: ((1, 2), "yes"), 11: ((2, 6, 3), "no"), 12: ((2, 5, 3), "no"), 13: ((3, 4), "yes")}
    text = "".join(
        f'<node id="{n}" lon="{9.7 + x / 1e3}" lat="{50.8 + y / 1e3}"/>'
        for n, (x, y) in places.items()
    )
    for way, (nodes, oneway) in ways.items():
        refs = "".join(f'<nd ref="{node}"/>' for node in nodes)
        text += f'<way id="{way}">{refs}<tag k="oneway" v="{oneway}"/></way>'
    path = tmp_path_factory.mktemp("osm") / "town.osm"
    path.write_text(f'<osm version="0.6">{text}</osm>')
    return ox.graph_from_xml(path, simplify=False)


def handed_over(graph, form, folder):
    if form == "graphml":
        ox.save_graphml(graph, folder / "town.graphml")
    elif form == "gpkg":
        ox.save_graph_geopackage(graph, folder / "town.gpkg", directed=True)
    else:
        return graph if form == "graph" else ox.graph_to_gdfs(graph, nodes=False)
    return folder / f"town.{form}"


@pytest.mark.parametrize("form", ["graph", "graphml", "gpkg", "frame"])
@pytest.mark.parametrize("prepared", [False, True])
def test_an_osmnx_graph_goes_in_and_takes_its_results(town, tmp_path, form, prepared):
    graph = ox.project_graph(ox.simplify_graph(town)) if prepared else town.copy()
    source, edges = handed_over(graph, form, tmp_path), ox.graph_to_gdfs(graph, nodes=False)
    site = pd.DataFrame({"lat": [50.8005], "lon": [9.7025], "dir": ["WB"], "count": [7]})
    result = impute_flows(source, "zerofill", readings=site)
    assert_same_places(saved(result, tmp_path / "out.geojson"), edges)
    assert result.to_geopandas().crs == pyproj.CRS(graph.graph["crs"])
    flows = nx.get_edge_attributes(result.add_to(graph), "flow")
    (counted,) = (edge for edge in edges.index if flows[edge] == 7)
    assert edges.to_crs(4326).geometry[counted].coords[-2] == pytest.approx((9.703, 50.801))

    by_key = pd.Series(np.arange(len(edges)), edges.index, name="count")[::-1]
    for readings in by_key, by_key.to_dict(), by_key.reset_index():
        impute_flows(source, "zerofill", readings=readings).add_to(graph)
        assert nx.get_edge_attributes(graph, "flow") == by_key.to_dict()


def test_a_series_goes_into_a_graph_by_period():
    graph = nx.DiGraph([(1, 2), (2, 3)])
    readings = pd.DataFrame({"from": [1], "to": [2], "mon": [4], "tue": [6]})
    impute_flows(graph, "zerofill", readings=readings).add_to(graph)
    assert graph.edges[1, 2]["flow"] == {"mon": 4, "tue": 6}
    with pytest.raises(ValueError, match="has no edge"):
        impute_flows(LINKS, "zerofill").add_to(graph)
