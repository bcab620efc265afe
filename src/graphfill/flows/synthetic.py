"""The paper's synthetic flows: nearly divergence-free, with spectral coefficients b/(σ + ε)."""

import numpy as np

from graphfill.flows.incidence import cycle_rank, divergence
from graphfill.flows.routing import route
from graphfill.flows.spectrum import CutSpaces, cut_spaces
from graphfill.graph import Graph
from graphfill.linalg.solver import reusable_solver
from graphfill.support.arrays import Floats
from graphfill.support.progress import track

DENSE_NODES = 5000
QUADRATURE_POINTS = np.exp(np.arange(-14.0, 6.0))


def synthetic_flow(graph: Graph, rng: np.random.Generator) -> Floats:
    return synthetic_flows(graph, rng, 1)[0]


def synthetic_flows(
    graph: Graph, rng: np.random.Generator, count: int, *, scale: float = 0.02, offset: float = 0.1
) -> Floats:
    """`count` rows f = Vp with p = scale/(σ + offset), where B = UΣVᵀ and σ = 0 on cycles.

    V is not unique where σ repeats, so the direction within each space comes from one Gaussian
    vector. Past `DENSE_NODES` nodes, the coefficients have that size only in mean square.
    """
    noises = track(rng.standard_normal((count, graph.n_edges)), "Drawing flows")
    if graph.n_nodes > DENSE_NODES:
        return scale * np.array([filtered(graph, noise, offset) for noise in noises])
    spaces = cut_spaces(graph)
    return scale * np.array([scaled_by_space(spaces, noise, offset) for noise in noises])


def scaled_by_space(spaces: CutSpaces, noise: Floats, offset: float) -> Floats:
    """`noise`, with its part in each σ's space scaled to the norm √dimension/(σ + offset)."""
    coefficients = spaces.coefficients(noise)
    mean_square = np.bincount(spaces.space, coefficients**2) / np.bincount(spaces.space)
    gain = 1 / (np.sqrt(mean_square) * (spaces.sigmas + offset))
    flow = spaces.flow(gain[spaces.space] * coefficients)
    if rank := cycle_rank(spaces.graph):
        cyclic = noise - spaces.flow(coefficients)
        flow += cyclic * np.sqrt(rank) / (np.linalg.norm(cyclic) * offset)
    return flow


def filtered(graph: Graph, noise: Floats, offset: float) -> Floats:
    """(√(BᵀB) + ε)⁻¹ noise, to about 1e-3, by sparse solves.

    1/(σ + ε) = 1/ε − (2/π) ∫ σ²/((t² + ε²)(σ² + t²)) dt, summed at unit steps of ln t.
    """
    flow = noise / offset
    parts = route(graph, divergence(graph, noise), QUADRATURE_POINTS, reusable_solver)
    for point, part in zip(track(QUADRATURE_POINTS, "Synthetic flow"), parts, strict=True):
        flow -= 2 / np.pi * point / (point**2 + offset**2) * part
    return flow
