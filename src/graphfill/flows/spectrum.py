"""The singular value decomposition B = UΣVᵀ of a small graph's incidence matrix, held dense."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from graphfill.errors import InputError
from graphfill.flows.incidence import cycle_rank, divergence, gradient, n_components
from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Ints

MAX_DENSE_SIZE = 10_000
# Eigenvalues of BBᵀ are equal if they differ by less than this share of the largest.
SAME_EIGENVALUE = 1e-11


class Spectrum(NamedTuple):
    """Orthonormal bases, as columns, in ascending order of their singular value σ.

    σ = 0 belongs to the vertex signals that are constant on each component, and to the cycle
    space. The edge vectors with σ > 0 span the cut space.
    """

    vertex_values: Floats
    vertex_basis: Floats
    edge_values: Floats
    edge_basis: Floats


class CutSpaces(NamedTuple):
    """The left singular vectors with σ > 0, grouped into one space for each distinct σ."""

    graph: Graph
    sigmas: Floats
    vectors: Floats
    space: Ints

    def coefficients(self, flow: Floats) -> Floats:
        """Vᵀf, where V = BᵀU/σ."""
        return divergence(self.graph, flow) @ self.vectors / self.sigmas[self.space]

    def flow(self, coefficients: Floats) -> Floats:
        """V p."""
        return gradient(self.graph, self.vectors @ (coefficients / self.sigmas[self.space]))


def decompose(graph: Graph) -> Spectrum:
    _check_size(max(graph.n_nodes, graph.n_edges), "nodes or edges")
    left, values, right = np.linalg.svd(graph.incidence.toarray())
    positive = values[: graph.n_nodes - n_components(graph)][::-1]
    return Spectrum(
        vertex_values=np.concatenate([np.zeros(n_components(graph)), positive]),
        vertex_basis=left[:, ::-1],
        edge_values=np.concatenate([np.zeros(cycle_rank(graph)), positive]),
        edge_basis=right[::-1].T,
    )


def cycle_basis(graph: Graph) -> Floats:
    """V_C: an orthonormal basis of the divergence-free flows, shape (n_edges, cycle rank)."""
    return decompose(graph).edge_basis[:, : cycle_rank(graph)]


def energy_by_singular_value(spaces: CutSpaces, flow: Floats) -> tuple[Floats, Floats]:
    """Each distinct σ, ascending from 0 for the cycle space, and its space's share of ‖f‖²."""
    coefficients = spaces.coefficients(flow)
    cyclic = flow - spaces.flow(coefficients)
    energy = np.concatenate([[cyclic @ cyclic], np.bincount(spaces.space, coefficients**2)])
    return np.concatenate([[0.0], spaces.sigmas]), energy / (flow @ flow)


def cut_spaces(graph: Graph) -> CutSpaces:
    """From the eigenvectors of BBᵀ, which are much cheaper than the full decomposition."""
    _check_size(graph.n_nodes, "nodes")
    laplacian = (graph.incidence @ graph.incidence.T).toarray(order="F")
    values, vectors = eigh(laplacian, overwrite_a=True, driver="evd")
    values, vectors = values[n_components(graph) :], vectors[:, n_components(graph) :]
    is_new = np.diff(values, prepend=-np.inf) > SAME_EIGENVALUE * values.max(initial=0.0)
    return CutSpaces(graph, np.sqrt(values[is_new]), vectors, np.cumsum(is_new) - 1)


def _check_size(size: int, things: str) -> None:
    if size > MAX_DENSE_SIZE:
        raise InputError(
            f"A dense spectrum is limited to {MAX_DENSE_SIZE:,} {things}; this graph has {size:,}."
        )
