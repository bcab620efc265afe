import pandas as pd
import pytest
from network_files import geojson, plain, rows

from graphfill.errors import InputError
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions
from graphfill.io.selections import read_edge_set, read_node_set

PIPES = "id,source,target / 101,a,b / 102,b,c / 103,c,d / 104,c,d"
ROADS = "source,target / a,b / b,a / b,c"


@pytest.fixture
def join(write):
    def read(edges, readings, **options):
        if isinstance(readings, str):
            readings = write(readings, "meters.csv")
        return read_network(write(edges), ReadOptions(**options), readings=readings)

    return read


@pytest.mark.parametrize(
    "readings",
    [
        "id,flow / 102,-7 / 101,5",
        "102,-7 / 101,5",
        "Asset;Litres / 102;-7,0 / 101;5",
        "id,pipe,flow / 101,102,-7 / 102,101,5",
        "id,flow / 102.0,-7 / 101.0,5 / 103,",
        "source,target,flow / c,b,7 / a,b,5",
        "id,from,to,count / m1,b,c,-7 / m2,b,a,-5",
        "b c -7 / a b 5",
        pd.DataFrame({"id": [102.0, 101.0], "flow": [-7, 5]}),
        pd.Series({102: -7, 101: 5}),
        {("c", "b"): 7, ("a", "b"): 5},
    ],
)
def test_readings_join_by_id_or_by_end_nodes(join, readings):
    assert plain(join(PIPES, readings).problem.flow) == [5, -7, None, None]


def test_an_id_tells_parallel_edges_apart_and_the_ends_give_the_sign(join):
    assert plain(join(PIPES, "id,source,target,flow / 104,d,c,2").problem.flow) == [
        None,
        None,
        None,
        -2,
    ]


def test_readings_join_on_any_column_that_the_network_has_too(join):
    edges = "id,source,target,asset / 1,a,b,2 / 2,b,c,1"
    assert plain(join(edges, "asset,flow / 1,5").problem.flow) == [None, 5]


def test_column_options_may_name_the_readings_columns_only(join):
    network = join(
        ROADS, "who,A,B,n / me,b,c,4", source_column="A", target_column="B", flow_column="n"
    )
    assert plain(network.problem.flow) == [None, None, 4]
    assert "ignored the columns who" in network.notes[0]


@pytest.mark.parametrize(
    ("edges", "readings", "message"),
    [
        (PIPES, "id,flow / 101,5 / 999,1", "meters.csv, line 3: .* no edge '999'"),
        (PIPES, "source,target,flow / a,z,1", "line 2: no edge .* 'a' to 'z'"),
        (PIPES, "source,target,flow / d,c,1", "line 2: 2 edges .* 'd' and 'c'"),
        (PIPES, "id,flow / 101,5 / 102,1 / 101,6", "lines 2 and 4: two readings .* '101'"),
        (PIPES, "source,target,flow / a,b,5 / b,a,-5", "lines 2 and 3: two readings"),
        (PIPES, "id,time,flow / 101,am,5 / 101,am,6", "lines 2 and 3: .* at am"),
        (PIPES, "id,time,flow / 101,am,5 / 102,,6", "line 3: the time"),
        (PIPES, "id,north,south / 101,5,6", "--flow-column.* or .*--period-columns"),
        (PIPES, "id,flow", "nothing to impute from"),
        (PIPES, "id,flow / 101,", "meters.csv has no readings"),
        ("id,source,target / r,a,b / r,b,a", "id,flow / r,1", "line 2: several edges"),
        (ROADS, "id,flow / 1,5", "has no edge ids"),
        ("source,target,flow / a,b,1 / b,c,", "a,b,2", "line 1: .* has a reading in"),
    ],
)
def test_a_reading_that_fits_no_single_edge_is_an_error(join, edges, readings, message):
    with pytest.raises(InputError, match=message):
        join(edges, readings).require_readings()


def test_a_reading_goes_to_the_direction_that_it_names(join):
    assert plain(join(ROADS, "b,a,4").problem.flow) == [None, 4, None]


def test_readings_add_to_a_files_own_but_replace_a_full_solution(join):
    assert plain(join("source,target,flow / a,b,1 / b,c,", "b,c,2").problem.flow) == [1, 2]
    assert plain(join("source,target,flow / a,b,1 / b,c,1", "b,c,2").problem.flow) == [None, 2]


@pytest.mark.parametrize(
    ("readings", "options"),
    [
        ("id,time,flow / 101,Mon,1 / 102,Mon,2 / 101,Tue,3", {}),
        ("id,shift,flow / 101,Mon,1 / 102,Mon,2 / 101,Tue,3", {"time_column": "shift"}),
        ("Pipe,Mon,Tue / 101,1,3 / 102,2,", {}),
        ("Pipe,Mon,Tue,Jan / 101,1,3,9 / 102,2,,9", {"period_columns": (2, "Tue")}),
        ("Day,101,102 / Mon,1,2 / Tue,3,", {}),
    ],
)
def test_readings_over_time_come_in_any_layout(join, readings, options):
    network = join(PIPES, readings, **options)
    assert dict(zip(network.periods, map(plain, network.problem.flow[:, :2]), strict=True)) == {
        "Mon": [1, 2],
        "Tue": [3, None],
    }
    assert plain(network.problem.averaged().flow) == [2, 2, None, None]


def test_a_date_and_an_hour_together_name_a_period(join):
    network = join(PIPES, "id,date,hour,flow / 101,1 May,6,1 / 101,2 May,6,2 / 101,2 May,7,")
    assert list(network.periods) == ["1 May 6", "2 May 6", "2 May 7"]


@pytest.mark.parametrize("times", [("08:00", "09:00"), (1, 2)])
def test_rows_that_repeat_over_time_are_one_edge(write, times):
    text = "source,target,time,flow / a,b,{},5 / a,b,{},6 / b,c,, / c,d,, / d,a,,".format(*times)
    network = read_network(write(text))
    assert network.problem.flow[:, 0].tolist() == [5, 6]
    assert list(network.rows) == [0, 2, 3, 4]


def test_a_travel_time_makes_no_periods(write):
    network = read_network(write("source,target,time,flow / a,b,1,5 / b,c,1, / c,d,2,7"))
    assert not network.periods
    assert "--time-column" in network.notes[0]


def test_errors_and_capacities_come_with_the_readings(join):
    network = join(PIPES, "id,time,flow,sd,capacity / 101,am,5,0.5,9 / 101,pm,6,1.5,")
    assert network.problem.reading_error[:, 0].tolist() == [0.5, 1.5]
    assert plain(network.problem.capacity) == [9, None, None, None]


def test_a_two_way_count_is_shared_between_the_two_links(join):
    network = join(ROADS, "b,a,100 / c,b,30", two_way=True)
    assert plain(network.problem.flow) == [50, 50, 30]
    assert network.problem.readings.opposite.tolist() == [1, -1]
    assert plain(join(ROADS, "a,b,100 / b,a,100", two_way=True).problem.flow) == [50, 50, None]
    with pytest.raises(InputError, match="different counts"):
        join(ROADS, "a,b,60 / b,a,40", two_way=True)


def test_netting_merges_links_drops_loops_and_needs_every_link_measured(write):
    text = "source,target,flow / a,b,10 / b,a,4 / b,b,9 / c,b,2 / c,a,1 / a,c,"
    network = read_network(write(text), ReadOptions(net=True))
    assert rows(network) == [("a", "b", 6), ("a", "c", None), ("b", "c", -2)]
    assert "Ignored 1 readings" in network.notes[-1]


def test_a_node_table_gives_coordinates_boundary_and_supply(write):
    nodes = "node,lat,lon,boundary,demand,owner / b,2,1,no,5,x / a,4,3,yes,,y / z,0,0,,,"
    network = read_network(write(ROADS), nodes=write(nodes, "nodes.csv"))
    assert network.coordinates[:2].tolist() == [[3, 4], [1, 2]]
    assert network.problem.boundary.tolist() == [True, False, False]
    assert plain(network.problem.supply) == [None, -5, None]
    assert "'z'" in network.notes[0]
    assert "owner" in network.notes[1]


def test_points_on_a_map_are_a_node_table(write):
    points = write(geojson(("Point", [5, 6], {"id": "c"})), "nodes.geojson")
    assert read_network(write(ROADS), nodes=points).coordinates[2].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("node,x,y / a,1,1 / a,2,2", "lines 2 and 3"),
        ("node,boundary / a,perhaps", "line 2: 'perhaps'"),
        ("node,x,y / z,1,1", "'z'.*'a'"),
    ],
)
def test_a_bad_node_table_is_an_error(write, nodes, message):
    with pytest.raises(InputError, match=message):
        read_network(write(ROADS), nodes=write(nodes, "nodes.csv"))


def test_sets_of_nodes_and_edges_come_as_lists_or_files(write):
    network = read_network(write(PIPES))
    for nodes in (["c", "a"], write("c / a / c", "seeds.txt"), write("node / a / c", "nodes.csv")):
        assert list(read_node_set(network, nodes)) == [0, 2]
    for edges in (
        [102, "101"],
        [("b", "a"), ("b", "c")],
        write("101 / 102", "ids.txt"),
        write("from,to / a,b / c,b", "pairs.csv"),
    ):
        assert read_edge_set(network, edges).tolist() == [True, True, False, False]
    with pytest.raises(InputError, match=r"line 2: .* no node 'z'"):
        read_node_set(network, write("a / z", "seeds.txt"))
