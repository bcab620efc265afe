"""Counts that are given as points."""

import numpy as np
import pandas as pd
import pytest
import shapely
from network_files import plain
from street_maps import ORIGIN, in_degrees, layer, lines, points, read, said
from user_files import graphfill

from graphfill import impute_flows, select_sensors
from graphfill.io.load import read_network

CROSS = "0 0, 200 0", "200 0, 400 0", "200 0, 200 200", "200 -200, 200 0"
NAMES = ["Main Street", "Main Street", "Elm Avenue", "Elm Avenue"]
STREETS = lines(*CROSS, id=[1, 2, 3, 4], name=NAMES)
TWINS = lines("0 0, 200 0", "200 0, 0 0", "200 0, 200 200", "200 200, 200 0")
DIVIDED = lines("0 0, 400 0", "400 20, 0 20", oneway=["yes", "yes"])
SITES = points((203, 100), (100, 8), site=[1, 2], aadt=[8000, 500])


def flows(*arguments, **options):
    return plain(read(*arguments, **options).problem.flow)


def as_x_and_y(places):
    return pd.DataFrame(places).assign(x=places.geometry.x, y=places.geometry.y, geometry=None)


@pytest.mark.parametrize(
    "counts",
    [
        SITES,
        SITES.to_crs(3857),
        SITES.rename(columns={"site": "id"}),
        SITES.to_wkt(),
        as_x_and_y(SITES),
        as_x_and_y(SITES.to_crs(4326)),
        as_x_and_y(SITES).rename(columns={"x": "y", "y": "x"}),
        in_degrees(SITES),
        in_degrees(SITES).rename(columns={"lat": "lon", "lon": "lat"}),
        in_degrees(SITES).drop(columns="site"),
        in_degrees(SITES).assign(**{"from": "Oak St", "to": "Ash St"}),
        SITES[["aadt"]].assign(
            location=[f"({p.y}, {p.x})" for p in SITES.geometry.to_crs(4326)],
        ),
    ],
)
def test_points_snap_to_the_nearest_line_however_they_are_written(counts):
    network = read(STREETS, counts)
    assert plain(network.problem.flow) == [500, None, 8000, None]
    assert list(network.snaps["distance"]) == pytest.approx([3, 8], rel=1e-3)


@pytest.mark.parametrize("name", ["sites.geojson", "sites.gpkg", "sites.shp", "sites.csv"])
def test_the_command_joins_two_layers_and_gives_the_distances(tmp_path, name):
    STREETS.to_crs(2263).to_file(streets := tmp_path / "streets.shp")
    if name.endswith("csv"):
        in_degrees(SITES).to_csv(tmp_path / name, index=False)
    else:
        SITES.to_crs(4326).to_file(tmp_path / name)
    out, snaps = tmp_path / "out.csv", tmp_path / "snaps.csv"
    arguments = "--readings", tmp_path / name, "--method", "zerofill", "-o", out, "--snaps", snaps
    assert "snapped 2 of 2 points" in graphfill("impute", streets, *arguments).err
    assert list(pd.read_csv(out)["flow"]) == [500, 0, 8000, 0]
    assert list(pd.read_csv(out)["snap_distance"].dropna()) == pytest.approx([8, 3], rel=1e-3)
    assert pd.read_csv(snaps)[["point", "id"]].to_numpy().tolist() == [["site 1", 3], ["site 2", 1]]


def test_each_point_gets_the_line_that_brute_force_finds():
    rng = np.random.default_rng(0)
    starts = rng.uniform(0, 2000, (60, 1, 2))
    streets = layer(shapely.linestrings(starts + rng.uniform(-200, 200, (60, 3, 2))))
    sites = points(*rng.uniform(0, 2000, (300, 2)), aadt=np.arange(300))
    distances = shapely.distance(sites.geometry.to_numpy()[:, None], streets.geometry.to_numpy())
    snaps = read(streets.to_crs(4326), sites).snaps
    near = distances.min(axis=1) < 49.9
    assert list(snaps["row"][near]) == list(distances.argmin(axis=1)[near])
    assert list(snaps["distance"]) == pytest.approx(distances.min(axis=1), rel=2e-3, abs=0.02)


def test_ids_beside_points_are_used_where_they_fit():
    on_twins = points((100, 0), (200, 100), id=["b", "c"], count=[5, 7])
    assert flows(TWINS.assign(id=list("abcd")), on_twins) == [None, 5, 7, None]
    assert flows(STREETS, SITES.rename(columns={"site": "link_id"})) == [8000, 500, None, None]


def test_a_far_point_is_left_out_and_named():
    sites = points((100, 8), (300, 90), (np.nan, np.nan), site=list("abc"), aadt=[1, 2, 3])
    network = read(STREETS, as_x_and_y(sites))
    assert plain(network.problem.flow) == [1, None, None, None]
    assert "over 50 m from any line" in said(network)
    assert "site b (90 m)" in said(network)
    assert "with no coordinates: site c" in said(network)
    assert flows(STREETS, sites[:2], snap_distance=95) == [1, 2, None, None]


def test_points_that_fit_no_map_name_the_cause():
    unplaced = STREETS.set_crs(None, allow_override=True)
    with pytest.raises(ValueError, match="option crs"):
        read(unplaced, in_degrees(SITES))
    assert flows(unplaced, in_degrees(SITES), crs=32632) == [500, None, 8000, None]
    links = pd.DataFrame({"id": [1, 2], "source": ["a", "b"], "target": ["b", "c"]})
    with pytest.raises(ValueError, match="has no coordinates"):
        read(links, in_degrees(SITES))


def test_points_snap_to_links_between_placed_nodes():
    links = pd.DataFrame({"id": [1, 2], "source": ["a", "b"], "target": ["b", "c"]})
    nodes = points((0, 0), (200, 0), (200, 200), node=list("abc"))
    assert flows(links, SITES, in_degrees(nodes)) == [500, 8000]
    assert flows(links, in_degrees(SITES), nodes) == [500, 8000]


def test_near_a_junction_the_street_or_the_heading_decides_or_else_the_point_is_named():
    site = points((196, 5), site=["s"], aadt=[9])
    assert "about as near to another line: site s" in said(read(STREETS, site))
    for hint in {"road_name": "N MAIN ST."}, {"direction": "WB"}:
        assert flows(STREETS, site.assign(**hint)) == [9, None, None, None]


@pytest.mark.parametrize(
    "headings",
    [("W", "S"), ("WB", "sb"), ("Westbound", "South"), ("W/B", "SE"), (265, 190), ("270°", "180°")],
)
def test_a_heading_chooses_between_twins(headings):
    sites = points((100, 0), (200, 100), direction=headings, count=[5, 7])
    assert flows(TWINS, sites) == [None, 5, None, 7]


def test_a_count_on_twins_covers_both_or_else_the_reader_asks():
    site = points((100, 2), count=[10])
    with pytest.raises(ValueError, match=r"option two_way.*option direction_column"):
        read(TWINS, site)
    both = points((100, 2), (100, 2), dir=[1, 2], count=[4, 6])
    for network in (
        read(TWINS, site, two_way=True),
        read(TWINS, site.assign(direction="Both")),
        read(TWINS, site.rename(columns={"count": "AADT"})),
        read(TWINS, both),
    ):
        readings = network.problem.readings
        assert (*readings.edge, *readings.opposite, *readings.value) == (0, 1, 10)


def test_carriageways_go_by_heading_and_share_a_count_from_the_median():
    wrong_side = points((100, 18), (100, 2), direction=["EB", "WB"], aadt=[5, 7])
    assert flows(DIVIDED, wrong_side) == [5, 7]
    assert flows(DIVIDED.drop(columns="oneway"), wrong_side) == [5, 7]
    assert flows(DIVIDED.assign(oneway=-1), wrong_side) == [7, 5]
    assert flows(DIVIDED, points((100, 18), (100, 2), aadt=[5, 7])) == [7, 5]
    for network in (
        read(DIVIDED, points((100, 9), aadt=[12])),
        read(DIVIDED, points((100, 1), count=[12]), two_way=True),
    ):
        assert (*network.problem.readings.is_sum, *network.problem.readings.value) == (True, 12)
    assert "nearer carriageway alone" in said(read(DIVIDED, points((100, 1), aadt=[12])))


def test_a_count_against_a_one_way_line_is_left_out():
    sites = points((100, 0), (200, 100), direction=["WB", "NB"], count=[5, 7])
    network = read(STREETS.assign(oneway="yes"), sites)
    assert plain(network.problem.flow) == [None, None, 7, None]
    assert "against a one-way line" in said(network)
    assert flows(STREETS, sites, nonnegative=False) == [-5, None, 7, None]


@pytest.mark.parametrize("headings", [["EB", "WB", "NB"], ["in", "out", "in"]])
def test_the_directions_of_a_centreline_add_up(headings):
    sites = points((100, -3), (104, 3), (200, 100), direction=headings, count=[5, 7, 2])
    network = read(STREETS, sites)
    assert plain(network.problem.flow) == [12, None, 2, None]
    assert network.problem.totals.all()
    assert "one direction only" in said(network)
    assert flows(STREETS.assign(oneway="no"), sites) == [12, None, None, None]


def test_points_on_one_stretch_are_averaged_and_those_on_others_kept_apart():
    streets = lines("0 0, 300 0", "100 0, 100 90", "300 0, 400 0")
    sites = points((30, 1), (60, 1), (200, 1), site=list("abc"), aadt=[10, 20, 40])
    assert flows(streets, sites) == [15, 40, None, None]
    assert "site a and site b" in said(read(streets, sites))
    table = impute_flows(streets, "zerofill", readings=sites[:1]).table
    assert (table["flow"][0], table["status"][0]) == (10, "given")


def test_points_may_hold_a_series(tmp_path):
    long = pd.concat([SITES.assign(time="08:00"), SITES.assign(time="09:00", aadt=[1, 2])])
    wide = SITES.rename(columns={"aadt": "08:00"}).assign(**{"09:00": [1, 2]})
    for counts in long.assign(id=range(4)), wide:
        result = impute_flows(STREETS, "zerofill", readings=counts)
        assert list(result.table["flow"]) == [500, 0, 8000, 0, 2, 0, 1, 0]
        assert list(result.table.geometry) == list(STREETS.geometry) * 2
    with pytest.raises(ValueError, match="two readings"):
        read(STREETS, pd.concat([SITES, SITES.assign(aadt=1)]))


def test_a_layer_of_points_marks_the_nodes_of_a_map_without_node_ids():
    gates = points((401, 1), (0, 0), id=[1, 2], boundary=[True, False])
    network = read(STREETS, nodes=gates.to_crs(4326))
    assert (network.coordinates[network.problem.boundary] - ORIGIN).tolist() == [[400, 0]]


def test_lanes_add_up_even_if_each_has_its_own_place():
    lanes = points((100, 1), (100, 4), (100, 19), lane=[1, 2, 1], count=[5, 7, 3])
    assert flows(DIVIDED, lanes) == [12, 3]
    assert flows(DIVIDED, points((100, 1), lane1=[5], lane2=[7])) == [12, None]


def test_a_direction_without_a_count_is_no_part_of_a_sum():
    sites = points((100, 0), (100, 0), dir=["E", "W"], mon=[5, 7], tue=[6, np.nan])
    network = read(STREETS, sites)
    assert (*network.problem.readings.value, *network.problem.readings.period) == (12, 0)
    assert "1 sum in which a direction is missing" in said(network)
    assert flows(STREETS, sites[["dir", "geometry"]].assign(count=[5, np.nan]))[0] == 5


def test_counted_segments_snap_to_lines_that_run_along_them(tmp_path):
    segments = lines("203 -90, 203 110", "390 4, 210 4", aadt=[5, 7])
    segments.to_file(tmp_path / "segments.gpkg")
    assert flows(STREETS, tmp_path / "segments.gpkg") == [None, 7, 5, None]
    assert flows(STREETS, lines("100 8, 296 8", aadt=[5])) == [5, None, None, None]


def test_places_may_say_where_sensors_are_allowed_and_where_flow_enters():
    plan = select_sensors(STREETS, 1, "random", allowed=SITES[:1].drop(columns="aadt"))
    assert list(plan.table["id"]) == [3]
    network = read_network(STREETS, boundary=points((401, 1), id=[1]))
    assert (network.coordinates[network.problem.boundary] - ORIGIN).tolist() == [[400, 0]]


def test_auto_shares_a_count_between_two_carriageways():
    ramps = lines(
        "0 0, 400 0", "400 20, 0 20", "400 0, 600 0", "600 20, 400 20", oneway=["yes"] * 4
    )
    result = impute_flows(ramps, readings=points((100, 9), aadt=[1200]))
    assert result.table["flow"][:2].sum() == pytest.approx(1200)
    assert "between two carriageways, taken to cover both" in result.summary


def test_roanokes_counts_find_their_links_without_any_id(mirror):
    folder = mirror / "roanoke"
    files = (folder / name for name in ("link.csv", "links_vol.csv", "node.csv"))
    by_id = read(*files, flow_column="AAWDT", missing=0)
    counts, drawn = by_id.problem.readings, by_id.geometry
    assert len(counts) == 504
    start, end = shapely.get_coordinates(drawn[counts.edge]).reshape(-1, 2, 2).swapaxes(0, 1)
    lon, lat = (0.6 * start + 0.4 * end).T
    bearing = np.degrees(np.arctan2(*(end - start).T)) % 360
    sites = pd.DataFrame({"lat": lat, "lon": lon, "bearing": bearing, "AAWDT": counts.value})
    assert list(read(pd.DataFrame({"wkt": drawn}), sites).snaps["row"]) == list(counts.edge)


def test_directions_under_an_unusual_name_get_advice():
    counts = points((100, 2), (100, 2), site=[1, 1], Approach=["EB", "WB"], count=[600, 400])
    with pytest.raises(ValueError, match=r"for site 1, .* in 'Approach'.* direction_column"):
        read(STREETS, counts)
    assert flows(STREETS, counts, direction_column="Approach")[0] == 1000


def test_daily_traffic_on_many_pairs_of_opposite_links():
    starts = range(0, 2000, 200)
    road = lines(*(f"{a} 0, {b} 0" for x in starts for a, b in ((x, x + 200), (x + 200, x))))
    daily = 4000 + 10 * np.arange(8)
    result = impute_flows(road, readings=points(*((x + 100, 1) for x in starts[:8]), aadt=daily))
    both_ways = result.table["flow"].to_numpy().reshape(-1, 2)
    assert both_ways[:8].sum(axis=1) == pytest.approx(daily)
    assert both_ways[:8, 0] == pytest.approx(daily / 2, rel=0.05)
