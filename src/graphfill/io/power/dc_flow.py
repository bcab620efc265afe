"""MATPOWER's DC power flow. Angles are in radians times the base power, so flows are in MW."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Mask

# A loop of switches without reactance still needs some, to share its flow.
_LEAST_REACTANCE = 1e-10
_PV, _REFERENCE = 2, 3


def slack_buses(graph: Graph, closed: Mask, kind: Floats, generates: Mask) -> tuple[Mask, Mask]:
    """The buses that balance each island, and the buses of islands that nothing feeds.

    As in MATPOWER, a reference bus without a running generator gives way to the first PV bus.
    """
    island = Graph(graph.n_nodes, graph.tail[~closed], graph.head[~closed]).component
    is_reference = kind == _REFERENCE
    claim = np.select(
        [is_reference & generates, (kind == _PV) & generates, is_reference, generates], [4, 3, 2, 1]
    )
    order = np.argsort(-claim, kind="stable")
    strongest = order[np.unique(island[order], return_index=True)[1]]
    slack = is_reference & generates
    slack[strongest] = True
    return slack, (claim[strongest] == 0)[island]


def dc_flow(
    graph: Graph, closed: Mask, reactance: Floats, shift: Floats, supply: Floats, angle: Floats
) -> tuple[Floats, Floats]:
    """The flows and angles. `angle` is given at the slack buses, and NaN at the others.

    Raises:
        RuntimeError: If reactances of both signs cancel, so that there is no solution.
    """
    is_slack, incidence = ~np.isnan(angle), graph.incidence
    reactance = np.where(reactance == 0, _LEAST_REACTANCE, reactance)
    diagonal = sparse.diags_array
    system = sparse.block_array(
        [
            [diagonal(np.where(closed, 1.0, reactance)), diagonal(closed - 1.0) @ incidence.T],
            [diagonal(1.0 - is_slack) @ incidence, diagonal(1.0 * is_slack)],
        ],
        format="csc",
    )
    solution = splu(system).solve(np.append(-shift * ~closed, np.where(is_slack, angle, supply)))
    return solution[: graph.n_edges], solution[graph.n_edges :]
