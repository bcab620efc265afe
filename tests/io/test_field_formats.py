import numpy as np
import pytest
from network_files import EPANET, MATPOWER, TNTP_NET, plain, rows
from numpy.testing import assert_allclose

from graphfill.errors import InputError
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions


@pytest.mark.parametrize(
    "text",
    [
        "1 2 40 1.5",
        "1 2 : 40 1.5 ;",
        "1\t2\t:\t40;",
        "From To Volume Capacity Cost / 1 2 40 1.5",
        "<NUMBER OF NODES> -1 / <NUMBER OF LINKS> -1 / <END OF METADATA> / "
        "~ Tail Head : Volume Cost ; / 1 2 : 40 1.5;",
    ],
)
def test_both_tntp_layouts_give_the_volume(write, text):
    network = read_network(write(text, "city.tntp"))
    assert rows(network) == [(1, 2, 40)]
    assert network.problem.counts


def test_a_tntp_capacity_is_neither_a_flow_nor_a_bound(write):
    network = read_network(write(TNTP_NET, "city.txt"))
    assert not network.problem.readings
    assert network.problem.capacity is None
    assert not read_network(write("1 2 9000 1.5", "city_net.tntp")).problem.readings
    with pytest.raises(InputError, match="holds no flows"):
        read_network(write("1 2"), readings=write(TNTP_NET, "city_net.tntp"))


def test_a_tntp_network_gives_zones_connectors_costs_and_unlinked_nodes(write):
    network = read_network(
        write(TNTP_NET, "city_net.tntp"),
        readings=write("3 2 40 1.5 / 2 3 -1 1.5", "city_flow.tntp"),
        nodes=write("node X Y ; / 5 7 8 ;", "city_node.tntp"),
    )
    assert list(network.node_ids) == [1, 2, 3, 4, 5]
    assert plain(network.problem.flow) == [None, None, 40, None]
    assert network.problem.boundary.tolist() == [True, False, False, False, False]
    assert network.connectors.tolist() == [True, False, False, False]
    assert plain(network.problem.travel_cost) == [1.5, 2.5, 2.5, 3.5]
    assert network.coordinates[4].tolist() == [7, 8]


def test_dropping_zones_opens_the_nodes_that_they_fed(write):
    network = read_network(write(TNTP_NET, "net.tntp"), ReadOptions(drop_zones=True))
    assert rows(network) == [(2, 3), (3, 2), (3, 4)]
    assert list(network.node_ids[network.problem.boundary]) == [2]


def test_dropping_zones_keeps_each_id_with_its_edge(write):
    options = ReadOptions(drop_zones=True, id_column="length")
    network = read_network(write(TNTP_NET, "net.tntp"), options)
    assert list(network.edge_ids) == list(network.edge_columns["length"])


def test_a_count_against_a_one_way_link_is_an_error(write):
    with pytest.raises(InputError, match="one-way"):
        read_network(write(TNTP_NET, "net.tntp"), readings={(4, 3): 5})


def test_a_tntp_file_that_is_cut_short_is_an_error(write):
    with pytest.raises(InputError, match="after 4 links, but declares 5"):
        read_network(write(TNTP_NET.replace("LINKS> 4", "LINKS> 5"), "net.tntp"))
    with pytest.raises(InputError, match="line 2: the row is cut short"):
        read_network(write("1 2 40 1.5 / 2 3", "flow.tntp"))


@pytest.fixture
def town(write):
    return write(EPANET.replace("\n", "\r\n").encode("cp1252"), "town.inp")


def test_pipes_pumps_and_valves_are_edges_under_their_own_ids(town):
    network = read_network(town)
    assert list(network.edge_ids) == ["1", "spare", "101", "night", "fire", "P", "V"]
    assert list(network.edges["kind"]) == ["pipe"] * 5 + ["pump", "valve"]
    assert rows(network)[2] == ("2", "Pré")
    assert list(network.node_ids[network.problem.boundary]) == ["R", "T"]
    assert (network.unit, network.coordinates[1].tolist()) == ("LPS", [3.5, 4])


def test_a_link_is_closed_unless_a_control_a_rule_or_a_reading_opens_it(town):
    network = read_network(town)
    assert list(network.edge_ids[network.problem.shut]) == ["spare", "V"]
    metered = read_network(town, readings={"spare": 3})
    assert list(metered.edge_ids[metered.problem.shut]) == ["V"]


def test_pipes_resist_by_hazen_williams(town):
    known = read_network(town).problem
    assert_allclose(known.resistance[2] / known.resistance[0], 2 * 2**4.871)
    assert np.isnan(known.resistance[5:]).all()
    assert known.resistance_exponent == 1.852


def test_demands_follow_their_patterns(town):
    averaged = read_network(town).problem
    assert plain(averaged.supply) == [-8, -12, 0, None, None]
    assert averaged.supply_error[0] > averaged.supply_error[1] > averaged.supply_error[2] == 0
    assert read_network(town, ReadOptions(hour=19)).problem.supply[0] == -16


def test_a_periods_clock_time_picks_its_demands(town, write):
    network = read_network(town, readings=write("pipe,6:00,2:30 PM,1:00 / 101,1,2,3"))
    assert network.problem.supply[:, 0].tolist() == [-4, -12, 0]
    assert "The model is taken at each period's time." in network.notes


def test_listed_demands_replace_a_junctions_own(write):
    model = EPANET.replace("[STATUS]", "[DEMANDS]\n 2 1\n 2 3 day\n[STATUS]")
    assert read_network(write(model, "town.inp"), ReadOptions(hour=6)).problem.supply[1] == -5


def test_demands_are_converted_to_the_unit_of_the_readings(town, write):
    network = read_network(town, readings=write("pipe,flow (m³/h) / 101,5"))
    assert_allclose(network.problem.supply[1], -12 * 3.6)
    assert (network.unit, network.problem.flow[2]) == ("m³/h", 5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 101 2 Pré", " 101 2 nowhere", "line 15: the model has no node 'nowhere'"),
        (" spare 1 2", " 1 1 2", "lines 13 and 14: two links"),
        (" 2 10 6", " 2 10 lots", "line 6: illegal numeric value lots"),
        ("4 day", "4 week", "line 5: undefined time pattern week"),
    ],
)
def test_a_broken_model_is_an_error_with_its_line(write, old, new, message):
    with pytest.raises(InputError, match=message):
        read_network(write(EPANET.replace(old, new), "town.inp"))


def test_a_solved_case_gives_flows_injections_and_reactances(write):
    network = read_network(write(MATPOWER, "tiny.m"))
    known = network.problem
    assert rows(network) == [(1, 5, 15), (5, 7, -15), (7, 9, 0)]
    assert plain(known.supply) == [None, -30, 15, 0]
    assert known.boundary.tolist() == [True, True, True, False]
    assert plain(known.resistance) == [0.1, 0.2, 0.3]
    assert plain(known.capacity) == [100, None, None]


def test_an_unsolved_case_has_no_flows_and_keeps_its_open_breakers(write):
    unsolved = MATPOWER.replace(" -15 0 15 0;", " 0 0 0 0;").replace(" 15 0 -15 0;", " 0 0 0 0;")
    network = read_network(write(unsolved, "tiny.m"))
    assert not network.problem.readings
    assert network.problem.shut.tolist() == [False, False, True]


def test_loads_that_unknown_code_changes_are_not_trusted(write):
    network = read_network(write(MATPOWER + "mpc.bus(:, PD) = loads(3);", "tiny.m"))
    assert network.problem.supply is None
