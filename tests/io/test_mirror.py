"""The published datasets have the sizes that their papers and their sources state."""

import numpy as np
import pytest

from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.options import ReadOptions
from graphfill.io.quotes import read_quotes
from graphfill.io.selections import read_node_set


@pytest.mark.parametrize(
    ("file", "options", "size", "has_flows"),
    [
        ("power-grid/out.opsahl-powergrid", {}, (4941, 6593), False),
        ("formats/out.opsahl-powergrid", {}, (4941, 6594), False),
        ("balerma/Balerma", {"source_column": 2, "target_column": 3}, (447, 454), False),
        ("internet/as19990110.txt", {}, (561, 1280), False),
        ("lastfm/user000001.tsv", {"format": "lastfm-songs"}, (3092, 5507), True),
        ("lastfm/user000001.tsv", {"format": "lastfm-artists"}, (657, 1997), True),
        ("anaheim/Anaheim_flow.tntp", {}, (416, 634), True),
        ("formats/Anaheim_flow.tntp", {}, (416, 634), True),
        ("barcelona/Barcelona_flow.tntp", {}, (1020, 1798), True),
        ("barcelona/Barcelona_net.tntp", {}, (1020, 1798), False),
        ("winnipeg/Winnipeg_flow.tntp", {}, (1052, 1595), True),
        ("sioux-falls/SiouxFalls_flow.tntp", {}, (24, 38), True),
        ("chicago/ChicagoSketch_net.tntp", {"drop_zones": True}, (546, 1088), False),
        ("activsg200/case_ACTIVSg200.m", {}, (200, 245), True),
        ("formats/Net3.inp", {}, (97, 119), False),
        ("formats/ky4.inp", {}, (964, 1137), False),
        ("formats/chesapeake.mtx", {}, (39, 170), False),
        ("formats/Ragusa16.mtx", {}, (24, 58), True),
    ],
)
def test_a_flow_network_has_its_known_size(mirror, file, options, size, has_flows):
    network = read_network(mirror / file, ReadOptions(net=True, **options))
    assert (network.graph.n_nodes, network.graph.n_edges) == size
    assert bool(network.problem.readings) == has_flows


@pytest.mark.parametrize(
    ("file", "labels", "size"),
    [
        ("cora/cora.npz", None, (2708, 5278, 7)),
        ("citeseer/citeseer.npz", None, (3312, 4536, 6)),
        ("polblogs/polblogs.npz", None, (1490, 16715, 2)),
        ("texas/texas.npz", None, (183, 279, 5)),
        ("chameleon/chameleon.npz", None, (2277, 31371, 5)),
        ("minesweeper/minesweeper.npz", None, (10000, 39402, 2)),
        ("adjnoun/adjnoun.gml", None, (112, 425, 2)),
        ("movielens/tags.dat", None, (26850, 168371, 3)),
        ("facebook-pages/edges.txt", "labels.txt", (22470, 170823, 4)),
        ("github/edges.txt", "labels.txt", (37700, 289003, 2)),
        ("pubmed/edges.csv", "target.csv", (19717, 44324, 3)),
        ("email-eu/email-Eu-core.txt", "email-Eu-core-department-labels.txt", (1005, 16064, 42)),
    ],
)
def test_a_labeled_network_has_its_known_size(mirror, file, labels, size):
    path = mirror / file
    labeled, _ = read_labeled_network(path, labels=labels and path.with_name(labels)).labeled()
    assert (labeled.seeds.size, labeled.graph.adjacency.nnz // 2, labeled.n_classes) == size


@pytest.mark.parametrize("city", ["anaheim/Anaheim", "winnipeg/Winnipeg", "chicago/ChicagoSketch"])
def test_assigned_traffic_is_conserved_outside_the_zones(mirror, city):
    network = read_network(mirror / f"{city}_net.tntp", readings=mirror / f"{city}_flow.tntp")
    divergence = network.graph.incidence @ network.problem.flow
    assert np.abs(divergence[~network.problem.boundary]).max() < 1e-6


def test_solved_power_balances_each_buss_supply_up_to_losses(mirror):
    grid = read_network(mirror / "activsg200/case_ACTIVSg200.m")
    assert np.nanmax(np.abs(grid.graph.incidence @ grid.problem.flow - grid.problem.supply)) < 2


def test_controls_open_every_closed_link_of_net3(mirror):
    assert not read_network(mirror / "formats/Net3.inp").problem.closed.any()


def test_seed_sets_and_quotes_have_their_known_size(mirror):
    pages = read_network(mirror / "facebook-pages/edges.txt")
    assert read_node_set(pages, mirror / "facebook-pages/labels1.txt").size == 989
    assert read_quotes(mirror / "exchange-rates/FX_1538758800.csv").graph.n_edges == 300
