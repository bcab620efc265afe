"""The ways in which links share flow, beyond what conservation forces."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.incidence import sum_at_ends
from graphfill.graph import Graph, pair_keys
from graphfill.linalg.factor import Factor
from graphfill.support.arrays import Floats, Ints, Mask

# Weaker turns are dropped, which leaves nearly a forest.
WEAKEST_TURN = 0.01


def potential(layout: Layout, conductance: Floats, priors: FlowPriors) -> Field:
    """Net flow runs downhill, as a current does, so that parallel routes run the same way."""
    ends, share = layout.ends, 1.0 * (layout.links.tail != layout.links.head)
    share[layout.twins[:, ~layout.pooled]] = 0.5  # Each direction carries half of the net flow.
    loading = conductance * share
    stiffness = loading.copy()
    stiffness[layout.ties] = 0.0
    nugget = np.full(ends.n_nodes, priors.potential_nugget)
    takes = np.stack([ends.tail, ends.head])
    return Field(ends, stiffness, nugget, takes, np.stack([loading, -loading]))


def corridors(layout: Layout, nugget: float, priors: FlowPriors, *, signed: bool) -> Field:
    """Flow keeps its level from a road to the next one that most routes take."""
    turns, n_chains = layout.turns, layout.chains.twin.size
    roads, road = np.unique(layout.road, return_inverse=True)
    (tail_reversed, tail), (head_reversed, head) = (
        np.divmod(arcs, n_chains) for arcs in (turns.tail, turns.head)
    )
    flips = signed & (tail_reversed != head_reversed)
    keys = 2 * pair_keys(road[tail], road[head], roads.size) + flips
    keys, pair = np.unique(keys, return_inverse=True)
    graph, trips = (
        Graph(roads.size, *np.divmod(keys // 2, roads.size)),
        np.bincount(pair, turns.weight),
    )
    through = np.maximum(sum_at_ends(graph, 1.0 * trips) / 2, 1e-100)
    share = np.minimum(trips / np.sqrt(through[graph.tail] * through[graph.head]), 1.0)
    strength = share**priors.turn_sharpness - WEAKEST_TURN
    strong = (strength > 0) & (graph.tail != graph.head)
    graph, strength = Graph(roads.size, graph.tail[strong], graph.head[strong]), strength[strong]
    # Between edges that are written head to head, the level is kept by changing sign.
    stiffness = np.where(keys[strong] % 2, -strength, strength)
    diagonal = nugget + sum_at_ends(graph, strength - stiffness)
    spread = np.sqrt(Factor(graph, stiffness, diagonal).selected_inverse()[0])
    return Field(graph, stiffness, diagonal, road[None], (~layout.is_net / spread[road])[None])


def districts(layout: Layout, priors: FlowPriors) -> Field:
    """Counts are high or low together over whole neighbourhoods."""
    ends = layout.ends
    stiffness = 1.0 * (layout.road == np.arange(ends.n_edges))
    nugget = np.full(ends.n_nodes, priors.field_nugget)
    own, across = Factor(ends, stiffness, nugget).selected_inverse()
    loading = ~layout.is_net / np.sqrt(own[ends.tail] + own[ends.head] + 2 * across)
    return Field(ends, stiffness, nugget, np.stack([ends.tail, ends.head]), np.stack([loading] * 2))


def scaled(field: Field, size: Floats) -> Field:
    return replace(field, loadings=field.loadings * size)


def smoothed(corridors: Field, links: Ints, values: Floats, fold: Ints) -> Floats:
    """What each link takes up of `corridors`, given that on `links` with noise of variance 1.

    Each of `links` gets what the other folds say.
    """
    (node,), (loading,), n_nodes = corridors.takes, corridors.loadings, corridors.graph.n_nodes
    stiffness, nugget = corridors.stiffness, corridors.nugget
    factor = Factor(corridors.graph, stiffness, nugget)

    def given(known: Mask) -> Floats:
        at, weight = node[links[known]], loading[links[known]]
        factor.refactor(stiffness, nugget + np.bincount(at, weight**2, n_nodes))
        pull = np.bincount(at, weight * values[known], n_nodes).astype(float)
        return loading * factor.solve(pull)[node]

    taken = given(np.ones(links.size, bool))
    for number in np.unique(fold):
        taken[links[fold == number]] = given(fold != number)[links[fold == number]]
    return taken


def covariance(field: Field, links: Ints) -> Floats:
    """Shape (n_links, len(links)): between what each link takes up and what these do."""
    n_links, n_takes = field.takes.shape[::-1]
    rows = field.loadings.T.ravel(), field.takes.T.ravel(), n_takes * np.arange(n_links + 1)
    taken = sparse.csr_array(rows, shape=(n_links, field.graph.n_nodes))
    factor = Factor(field.graph, field.stiffness, field.nugget)
    return taken @ factor.solve(taken[links].toarray().T)
