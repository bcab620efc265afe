"""The Laplacian eigenvectors with the smallest non-zero eigenvalues."""

from functools import lru_cache

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from graphfill.errors import ConvergenceError
from graphfill.graph import Graph
from graphfill.linalg.factor import Factor
from graphfill.linalg.fill import can_factor
from graphfill.linalg.solver import Solver, centred, grounding
from graphfill.support.arrays import Floats

DENSE_NODES = 200
TOLERANCE = 1e-6
# A planar graph's factor takes at most this much work per edge^1.5. A graph that needs more is so
# well knit that conjugate gradients are quicker, unless it is small.
PLANAR_WORK = 30
FACTORED_NODES = 1000


@lru_cache(maxsize=1)  # Each trial of a sweep asks again.
def spectral_embedding(graph: Graph, n_dimensions: int) -> Floats:
    """Unit eigenvectors of BBᵀ as columns, smoothest first; zero columns if there are too few."""
    component = graph.component
    nullity = component.max() + 1
    count = min(n_dimensions, graph.n_nodes - nullity)
    embedding = np.zeros((graph.n_nodes, n_dimensions))
    if graph.n_nodes <= DENSE_NODES:
        laplacian = (graph.incidence @ graph.incidence.T).toarray()
        embedding[:, :count] = np.linalg.eigh(laplacian)[1][:, nullity : nullity + count]
    else:
        embedding[:, :count] = _by_lanczos(graph, count)
    for vector in embedding.T:  # Off its own component, an eigenvector is only the solver's error.
        vector[np.bincount(component, vector**2)[component] < TOLERANCE] = 0.0
    return embedding


def _by_lanczos(graph: Graph, count: int) -> Floats:
    """Iterate on the pseudo-inverse, one vector at a time so as to miss no repeated eigenvalue."""
    factored = graph.n_nodes <= FACTORED_NODES or can_factor(
        graph, PLANAR_WORK * graph.n_edges**1.5
    )
    solver = (Factor if factored else Solver)(
        graph, np.ones(graph.n_edges), grounding(graph.component)
    )
    found = np.zeros((count, graph.n_nodes))

    def deflated(vector: Floats) -> Floats:
        return centred(vector - (found @ vector) @ found, graph.component)

    inverse = LinearOperator(
        (graph.n_nodes,) * 2, lambda vector: deflated(solver.solve(deflated(vector))), dtype=float
    )
    rng = np.random.default_rng(0)
    for vector in found:
        start = deflated(rng.standard_normal(graph.n_nodes))
        try:
            vector[:] = eigsh(inverse, 1, v0=start, ncv=12, tol=TOLERANCE, maxiter=300)[1][:, 0]
        except ArpackNoConvergence as error:
            raise ConvergenceError("The Laplacian's eigenvectors did not converge.") from error
    return found.T
