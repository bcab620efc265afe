"""How uncertain the flows of a linearised model are, and where a meter would help most."""

import numpy as np

from graphfill.flows.auto.physics.faults import information_on, inverse
from graphfill.flows.auto.physics.linearised import Fit, Linearised
from graphfill.support.arrays import Floats, Ints, Mask


class Posterior:
    """The flows' covariance, once the instruments `used` were read with this `noise`.

    Attributes:
        cross: The prior covariance of each instrument's true value with each flow.
        deviations: Rows whose Gram matrix is the covariance. Where that takes more than `n_draws`
            rows, they are so many random draws.
    """

    def __init__(self, model: Linearised, used: Ints, noise: Floats, n_draws: int) -> None:
        self._model, edges = model, model.assumed.equations.edges
        self.cross = model.response(model.errors_from(model.sensitivity))[:, edges]
        precision, _ = inverse(model.covariance[np.ix_(used, used)] + np.diag(noise))
        gain = precision @ self.cross[used]

        sizes = np.cumsum([model.variance.size, len(model.shared), used.size])
        if sizes[-1] <= 4 * n_draws:
            draws = np.eye(sizes[-1])
        else:
            draws = (
                np.random.default_rng(0).choice([-1.0, 1.0], (n_draws, sizes[-1])) / n_draws**0.5
            )
        own, shared, of_readings = np.split(draws, sizes[:-1], axis=1)
        states = model.response(own * np.sqrt(model.variance) + shared @ model.shared)
        read = states[:, model.assumed.instruments.reads[used]] + of_readings * np.sqrt(noise)
        self.deviations = states[:, edges] - read @ gain
        # Only what is left after the readings is drawn, so its sampling error is small too.
        self._prior = (self.deviations**2).sum(axis=0) + (gain * self.cross[used]).sum(axis=0)

    def given(self, fit: Fit) -> tuple[Floats, Floats]:
        """The change in the flows and their variance, with those or fewer or worse readings."""
        model, cross = self._model, self.cross[fit.used]
        change = fit.weights @ cross
        variance = np.maximum(self._prior - information_on(fit.precision, cross), 0.0)
        if fit.breaches:
            response = model.response_to(fit.broken)[:, model.assumed.equations.edges]
            change += fit.sizes @ response
            doubt = information_on(fit.size_covariance, response - fit.effects.T @ cross)
            # Breaches that mimic each other leave loops free, but only in the linear model.
            variance += np.minimum(doubt, (np.abs(model.state[: doubt.size]) + 1) ** 2)
        return change, variance


def best_meters(
    deviations: Floats, noise: Floats, candidates: Mask, budget: int
) -> tuple[Ints, Floats]:
    """Greedy A-optimal design. Also gives the total variance before any meter and after each."""
    deviations, candidates = deviations.copy(), candidates.copy()
    reach = (((deviations @ deviations.T) @ deviations) * deviations).sum(axis=0)
    variance = (deviations**2).sum(axis=0)
    edges, totals = [], [variance.sum()]
    for _ in range(budget):
        gains = np.where(candidates, np.maximum(reach, variance**2) / (variance + noise), -1.0)
        edges.append(edge := int(gains.astype(np.float32).argmax()))
        candidates[edge] = False
        spread = np.sqrt(variance[edge] + noise[edge])
        column = deviations[:, edge] @ deviations / spread
        reach += column * (column * (column @ column) - 2 * (deviations @ column) @ deviations)
        # Potter's update of a covariance's square root.
        deviations -= np.outer(deviations[:, edge], column / (spread + np.sqrt(noise[edge])))
        variance = np.maximum(variance - column**2, 0.0)
        totals.append(variance.sum())
    return np.array(edges, np.int64), np.array(totals)
