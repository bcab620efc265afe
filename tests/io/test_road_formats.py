"""GMNS and TNTP as other programs write them, and the formats that are not read."""

import gzip

import pytest
from network_files import plain, rows

from graphfill import impute_flows, select_sensors
from graphfill.errors import InputError

GMNS = "link_id,from_node_id,to_node_id,directed,capacity / 1,1,2,{0},0 / 2,2,3,{0},0 / 3,4,3,{0},0"


@pytest.mark.parametrize(
    "nodes",
    [
        "node_id,zone_id,is_centroid / 1,1,1 / 2,,0 / 3,,0 / 4,2,1",
        "node_id,is_centroid / 1,1.0 / 2, / 3,0.0 / 4,TRUE",
        "node_id,node_type / 1,centroid / 2,signal / 3, / 4,External",
        "node_id,is_boundary / 1,-1 / 2,0 / 3,0 / 4,2",
        "node_id,is_boundary,is_centroid / 1,0,1 / 2,0,0 / 3,0,0 / 4,1,0",
    ],
)
def test_gmns_centroids_and_cordons_are_boundary_nodes(read, nodes):
    assert read(GMNS.format(1), nodes=nodes).problem.boundary.tolist() == [True, False, False, True]


def test_gmns_connectors_get_no_sensor_and_can_be_dropped(write):
    links = write(
        "link_id,from_node_id,to_node_id,facility_type / 1,1,2,Centroid_Connector"
        " / 2,2,3,arterial / 3,3,4,connector / 4,4,5,centroid connector"
    )
    assert set(select_sensors(links, 2).table["link_id"]) == {"2", "3"}
    roads = impute_flows(links, readings={2: 500}, drop_zones=True).table
    assert roads["link_id"].tolist() == ["2", "3"]


def test_a_capacity_of_zero_is_unknown(write):
    summary = impute_flows(write(GMNS.format(1)), "zerofill", readings={1: 500}).summary
    assert "capacit" not in summary


def test_a_lone_gmns_link_that_is_not_directed_is_two_way(read):
    assert read(GMNS.format("false"), {1: 500}).problem.totals.all()
    assert not read(GMNS.format("true"), {1: 500}).problem.totals.any()
    paired = GMNS.format(0) + " / 4,2,1,0,0 / 5,3,2,0,0"
    assert not read(paired, {1: 500}).problem.totals.any()


def test_tntp_nodes_may_have_any_numbers(read, write):
    text = "<NUMBER OF ZONES> 3 / <NUMBER OF NODES> 3 / "
    text += "75674 2146237932 9 1 1 ; / 2146237932 80 9 1 1 ;"
    network = read(write(text, "munich_net.tntp"), {(2146237932, 80): 5})
    assert rows(network) == [(75674, 2146237932, None), (2146237932, 80, 5)]
    assert network.problem.boundary.tolist() == [True] * 3


@pytest.mark.parametrize(
    "header",
    [
        "~ term_node init_node free_flow_time length capacity ;",
        "~\tHead\tTail\tFree Flow Time (min)\tLength (ft)\tCapacity (veh/h)\t;",
        "~ To node  From node  fftt(min)  length  capacity",
    ],
)
def test_tntp_columns_go_by_their_names(read, write, header):
    network = read(write(f"{header} / 2 1 1.5 7 900 ;", "city_net.tntp"))
    assert rows(network) == [(1, 2)]
    assert plain(network.problem.travel_cost) == [1.5]
    assert plain(network.problem.attributes["capacity"]) == [900]


def test_so_do_those_of_tntp_flows_and_nodes(read, write):
    flows = write("From To Cost Volume / 1 2 1.5 40", "city_flow.tntp")
    network = read(flows, nodes=write("Node Y X ; / 1 8 7 ;", "city_node.tntp"))
    assert (rows(network), network.coordinates[0].tolist()) == ([(1, 2, 40)], [7, 8])


XML = '<?xml version="1.0" encoding="UTF-8"?> / '


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.net.xml",
            f"{XML}<!-- {'x' * 3000} <input> --> / <net version='1'>",
            "SUMO .*net2geojson",
        ),
        ("a.osm", f"{XML}<osm version='0.6'>", "OpenStreetMap .*OSMnx"),
        ("a.osm.gz", gzip.compress(b"<osm>", mtime=0), "OpenStreetMap"),
        ("a.osm.pbf", b"\0\0\0\x0e\n\tOSMHeader", "OpenStreetMap"),
        ("network.xml", f"{XML}<!DOCTYPE network SYSTEM 'v2.dtd'> / <network>", "MATSim"),
        ("a.gexf", f"{XML}<gexf>", "GraphML"),
        ("a.gml", f"{XML}<ogr:FeatureCollection>", "Geography Markup"),
        ("a.csv", f"{XML}<Error><Code>AccessDenied</Code></Error>", "XML"),
        ("a.net", '*Vertices 2 / 1 "a"', "Pajek"),
        ("a.gv", "digraph G { / a -> b }", "Graphviz"),
        ("a.inp", "[TITLE] / [JUNCTIONS] / [CONDUITS]", "SWMM"),
        ("a.json", '{"directed": false, "nodes": []}', "JSON"),
        ("a.pkl", b"\x80\x04\x95", "pickle"),
        ("a.npz", "version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a_trips.tntp", "<NUMBER OF ZONES> 2 / Origin 1 / 2 : 5.0;", "trips"),
        *(
            (name, " /  / <!DOCTYPE html> / <html lang='en'>", "web page.*Raw")
            for name in ("roads.tntp", "town.inp", "case9.m", "a.graphml", "a.gpkg", "a.xlsx")
        ),
    ],
)
def test_a_format_that_is_not_read_is_named(read, write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(content, name))
