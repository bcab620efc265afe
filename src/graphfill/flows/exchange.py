"""Fair exchange rates: log rates within the quotes that leave the least triangular arbitrage."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, minimize

from graphfill.errors import ConvergenceError, InputError
from graphfill.graph import Graph, pair_keys
from graphfill.support.arrays import Floats


def curl(graph: Graph) -> sparse.csr_array:
    """C, shape (n_triangles, n_edges): a flow's sum around each triangle i → j → k, i < j < k.

    Parallel edges each form their own triangles.
    """
    low, high = np.minimum(graph.tail, graph.head), np.maximum(graph.tail, graph.head)
    edges = np.flatnonzero(low != high)
    shape = graph.n_nodes, graph.n_edges
    leaving = sparse.csr_array((np.ones(edges.size), (low[edges], edges)), shape=shape)
    first, second = leaving[high].nonzero()  # Every path i → j → k.

    pairs, pair = np.unique(pair_keys(low, high, graph.n_nodes), return_inverse=True)
    joining = sparse.csr_array(
        (np.ones(graph.n_edges), (pair, np.arange(graph.n_edges))), shape=(pairs.size, shape[1])
    )
    wanted = pair_keys(low[first], high[second], graph.n_nodes)
    closed = np.flatnonzero(np.isin(wanted, pairs) & (low != high)[first])
    path, third = joining[np.searchsorted(pairs, wanted[closed])].nonzero()

    sides = np.column_stack([first[closed[path]], second[closed[path]], third])
    signs = np.where(graph.tail < graph.head, 1.0, -1.0)[sides] * [1, 1, -1]
    starts = 3 * np.arange(third.size + 1)
    return sparse.csr_array((signs.ravel(), sides.ravel(), starts), shape=(third.size, shape[1]))


def fair_rates(graph: Graph, bid: Floats, ask: Floats, *, ridge: float = 0.1) -> Floats:
    """Minimise ‖Cr‖² + ridge² ‖r − mid‖² subject to bid ≤ r ≤ ask.

    `bid`, `ask` and r are log rates from each edge's tail to its head, mid is the mean of the
    two quotes, and C is the `curl`. A pair that is in no triangle keeps its mid.
    """
    if not ridge > 0:
        raise InputError(f"The ridge must be positive, not {ridge}.")
    if not (bid <= ask).all():
        raise InputError(f"The bid of pair {np.argmin(bid <= ask)} is not at or below its ask.")
    mid, room = (bid + ask) / 2, (ask - bid) / 2
    cycles = curl(graph)
    arbitrage = cycles @ mid
    unit = np.linalg.norm(arbitrage)  # Arbitrage is tiny; the optimiser needs numbers near 1.
    if unit == 0 or not room.any():
        return mid

    def objective(shift: Floats) -> tuple[float, Floats]:
        left = arbitrage / unit + cycles @ shift
        slope = 2 * (cycles.T @ left + ridge**2 * shift)
        return left @ left + ridge**2 * (shift @ shift), slope

    bounds = Bounds(-room / unit, room / unit)
    options = {"ftol": 0.0, "gtol": 1e-12}
    result = minimize(
        objective, np.zeros(mid.size), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    # The search ends at round-off, often with a complaint, so optimality is checked directly.
    if np.abs(np.clip(result.x - result.jac, bounds.lb, bounds.ub) - result.x).max() > 1e-6:
        raise ConvergenceError(f"The fair rates did not converge in {result.nit} iterations.")
    return np.clip(mid + unit * result.x, bid, ask)


def shift_within_spread(rate: Floats, bid: Floats, ask: Floats) -> Floats:
    """(rate − mid) / (ask − bid): −0.5 at the bid, 0.5 at the ask, and 0 without a spread."""
    return np.divide(rate - (bid + ask) / 2, ask - bid, out=np.zeros_like(rate), where=ask > bid)
