"""The ways in which edges share flow, beyond what conservation forces."""

import numpy as np

from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout
from graphfill.flows.incidence import sum_at_ends
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.support.arrays import Floats, Ints

# A turn's strength is its share of the traffic on both edges, to this power; weak ones are dropped.
TURN_SHARPNESS, WEAKEST_TURN = 4, 0.01
# Levels are correlated over about 1 / √anchor edges.
LEVEL_ANCHOR, POTENTIAL_ANCHOR = 0.02, 1e-4
SPLIT_ANCHOR = 1e-4


def potential(layout: Layout, conductance: Floats) -> Field:
    """Net flow runs downhill, as a current does, so that parallel routes run the same way."""
    ends, is_difference = layout.ends, layout.is_difference
    # Each direction of a road carries half of the net flow, and their difference all of it.
    loading = conductance * np.where((layout.road >= 0) & ~is_difference, 0.5, 1.0)
    return Field(
        graph=ends,
        stiffness=np.where(is_difference, 0.0, loading),
        anchor=np.full(ends.n_nodes, POTENTIAL_ANCHOR),
        takes=np.stack([ends.tail, ends.head]),
        loadings=np.stack([loading, -loading]),
    )


def corridors(layout: Layout, size: Floats) -> Field:
    """Flow keeps its level from an edge to the next one that most routes take."""
    turns, n_links, n_edges = layout.turns, layout.links.n_edges, layout.edges.size
    assert turns.weight is not None
    leaving = np.bincount(turns.tail, turns.weight, turns.n_nodes)
    arriving = np.bincount(turns.head, turns.weight, turns.n_nodes)
    share = turns.weight / np.sqrt(leaving[turns.tail] * arriving[turns.head])
    strength = share**TURN_SHARPNESS - WEAKEST_TURN
    strong = strength > 0
    tail_reversed, tail = np.divmod(turns.tail[strong], n_edges)
    head_reversed, head = np.divmod(turns.head[strong], n_edges)
    graph = Graph(n_links, tail, head)
    # Where edges can be travelled both ways, each turn is listed twice.
    strength = strength[strong] * n_edges / turns.n_nodes
    # Between edges that are written head to head, the level is kept by changing sign.
    stiffness = np.where(tail_reversed == head_reversed, strength, -strength)
    anchor = LEVEL_ANCHOR + sum_at_ends(graph, strength - stiffness)
    spread = np.sqrt(Factor(graph, stiffness, anchor).selected_inverse()[0])
    loading = np.where(layout.is_difference, 0.0, size / spread)
    return Field(graph, stiffness, anchor, np.arange(n_links)[None], loading[None])


def districts(layout: Layout, size: Floats) -> Field:
    """Counts are high or low together over whole neighbourhoods."""
    ends, counted = layout.ends, (~layout.is_difference).astype(float)
    return Field(
        graph=ends,
        stiffness=counted,
        anchor=np.full(ends.n_nodes, LEVEL_ANCHOR),
        takes=np.stack([ends.tail, ends.head]),
        loadings=np.stack([counted * size / 2] * 2),
    )


def splits(layout: Layout, pairs: Ints) -> Field:
    """Where only a sum is counted, either half may overstate by what the other understates."""
    n_links = layout.links.n_edges
    takes, loadings = np.arange(n_links), np.zeros(n_links)
    takes[pairs[1]] = pairs[0]
    loadings[pairs] = [[1.0], [-1.0]]
    unconnected = Graph(n_links, takes[:0], takes[:0])
    anchor = np.full(n_links, SPLIT_ANCHOR)
    return Field(unconnected, np.zeros(0), anchor, takes[None], loadings[None], misreads=True)
