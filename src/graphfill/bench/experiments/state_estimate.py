"""The power engineer's own tool: the DC state estimate by weighted least squares."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from graphfill.errors import InputError
from graphfill.estimates import FlowEstimate
from graphfill.flows.periods import each_period
from graphfill.problems import FlowProblem


@each_period
def state_estimate(
    problem: FlowProblem, *, noise: float = 0.02, noise_floor: float = 0.5, least_error: float = 0.1
) -> FlowEstimate:
    """Fit the buses' angles to the readings, and to the case's injections with their errors.

    A meter is off by the share `noise` plus `noise_floor`, and an injection by `least_error`
    or more.
    """
    physics, readings, incidence = problem.physics, problem.readings, problem.graph.incidence
    if physics is None or physics.exponent != 1 or problem.supply_error is None:
        raise InputError("The DC state estimate needs a MATPOWER case.")
    assert problem.prior is not None
    is_free = np.isnan(physics.head_error)
    susceptance = ~physics.holds_flow / np.where(physics.resistance == 0, 1e-6, physics.resistance)
    flows = sparse.csr_array(sparse.diags_array(susceptance) @ incidence.T)[:, is_free]
    slopes = sparse.vstack([sparse.csr_array(incidence @ flows)[is_free], flows[readings.edge]])
    errors = np.maximum(problem.supply_error[is_free], least_error)
    errors = np.append(errors, noise * np.abs(readings.value) + noise_floor)
    misfit = np.append(np.zeros(is_free.sum()), readings.value - problem.prior[readings.edge])
    weighted = sparse.diags_array(errors**-2) @ slopes
    angles = spsolve(sparse.csc_array(weighted.T @ slopes), weighted.T @ misfit)
    return FlowEstimate(problem.prior + flows @ angles)
