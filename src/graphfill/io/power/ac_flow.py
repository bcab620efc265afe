"""The AC power flow by Newton's method, without limits on reactive power. All is per unit."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from graphfill.graph import Graph
from graphfill.support.arrays import Floats, Mask

Complex: TypeAlias = NDArray[np.complexfloating[Any, Any]]

_MOST_STEPS, _TOLERANCE = 10, 1e-7


class Grid(NamedTuple):
    """Each branch is a π section behind a transformer at its tail.

    Attributes:
        series: A branch's admittance; 0 if it is out of service.
        charging: Its total susceptance.
        ratio: Its transformer's, with the phase shift as the angle.
        shunt: Each bus's admittance to the ground.
        power: What each bus injects.
        slack: Buses whose voltage is given.
        regulated: Buses whose voltage's magnitude is.
    """

    series: Complex
    charging: Floats
    ratio: Complex
    shunt: Complex
    power: Complex
    slack: Mask
    regulated: Mask


@np.errstate(all="ignore")  # Steps that diverge end in None.
def ac_flow(graph: Graph, grid: Grid, magnitude: Floats, angle: Floats) -> Floats | None:
    """The real power that enters each branch at its tail, or None if no solution is found.

    The search starts from this `magnitude` and `angle` of each bus's voltage.
    """
    tail, head, diagonal = graph.tail, graph.head, sparse.diags_array
    at_head = grid.series + 0.5j * grid.charging
    at_tail, across = at_head / np.abs(grid.ratio) ** 2, -grid.series / grid.ratio.conj()
    entries = np.concatenate([at_tail, across, -grid.series / grid.ratio, at_head])
    places = np.concatenate([tail, tail, head, head]), np.concatenate([tail, head, tail, head])
    admittance = sparse.csr_array((entries, places), (graph.n_nodes,) * 2) + diagonal(grid.shunt)

    state = np.array([angle, magnitude])
    unknown = np.flatnonzero([~grid.slack, ~grid.slack & ~grid.regulated])
    for _ in range(_MOST_STEPS):
        phase = np.exp(1j * state[0])
        voltage = state[1] * phase
        power = voltage * (admittance @ voltage).conj()
        mismatch = np.append((power - grid.power).real, (power - grid.power).imag)[unknown]
        if np.abs(mismatch).max(initial=0) < _TOLERANCE:
            return (voltage[tail] * (at_tail * voltage[tail] + across * voltage[head]).conj()).real
        coupling = diagonal(voltage) @ (admittance @ diagonal(voltage)).conj()
        by_angle = 1j * (diagonal(power) - coupling)
        slopes = sparse.hstack([by_angle, (diagonal(power) + coupling) @ diagonal(1 / state[1])])
        jacobian = sparse.vstack([slopes.real, slopes.imag], "csr")[unknown][:, unknown]
        try:
            state.flat[unknown] -= splu(jacobian.tocsc()).solve(mismatch)
        except RuntimeError:
            break
        if not state[1].min() > 0:
            break
    return None
