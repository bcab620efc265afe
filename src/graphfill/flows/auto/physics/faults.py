"""Find the few large faults among many small errors, by letting their explanations compete.

A fault adds an unknown multiple of one column to the readings' residuals, and that multiple is
Cauchy. The likeliest fault is adopted, and the rest are judged again, until none is likelier than
not. A gross error in one reading, a leak and a pump that is off differ only in their columns.
"""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, lapack
from scipy.special import erfcx, ndtr

from graphfill.flows.auto.priors import FlowPriors
from graphfill.support.arrays import Floats, Ints, Mask

# No fault is adopted that lowers χ² by less, so most periods need no closer look.
LEAST_EXPLAINED = 4.0
# So many faults may mask each other.
LOOKAHEAD = 4
# The taper is a Student's t, so that plain evidence can still show a huge fault.
TAPER_DF = 4.0
# Of a like period's information on a fault, a period is taken to have at least this share.
_LEAST_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class Hypotheses:
    """Each array has an entry per fault that may be there.

    Attributes:
        scale: Of its size.
        chance_up: The odds that it is there, with a positive size.
        chance_down: Likewise with a negative one.
        flipped: For a meter, the size that the fault has if only the sign is wrong. Else NaN.
        family: Faults that share a number from 0 are one fault at rival places. Else −1.
        reach: Its size is at most so many times `scale`.
        taper: Sizes beyond this are far rarer than the Cauchy law has them.
        is_switch: Whether it is a device in another state.
    """

    scale: Floats
    chance_up: Floats
    chance_down: Floats
    flipped: Floats
    family: Ints
    reach: Floats
    taper: Floats
    is_switch: Mask

    @classmethod
    def of(cls, scale: Floats, chance: Floats | float, **details: ArrayLike) -> Self:
        usual = {
            "chance_up": chance / 2,
            "chance_down": chance / 2,
            "flipped": np.nan,
            "family": -1,
            "reach": np.inf,
            "taper": np.inf,
            "is_switch": False,
        }
        arrays = {name: np.broadcast_to(v, scale.shape) for name, v in (usual | details).items()}
        return cls(scale, **arrays)

    def times(self, factor: Floats | float) -> Self:
        """With all chances multiplied."""
        return replace(
            self, chance_up=factor * self.chance_up, chance_down=factor * self.chance_down
        )

    def with_chance(self, which: Ints, chance: float) -> Self:
        up, down = self.chance_up.copy(), self.chance_down.copy()
        up[which] = down[which] = chance / 2
        return replace(self, chance_up=up, chance_down=down)

    def __getitem__(self, which: Ints | slice) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = [each.name for each in fields(self)]
        return type(self)(*(np.append(getattr(self, n), getattr(other, n)) for n in names))


class Fault(NamedTuple):
    """Hypothesis `number`, which is given this `variance`. `rivals` weighs its family's places."""

    number: int
    size: float
    error: float
    variance: float
    rivals: Floats
    log_odds: float


def inverse(covariance: Floats) -> tuple[Floats, float]:
    """That of a positive definite matrix, and the matrix's log determinant."""
    if not covariance.size:
        return covariance, 0.0
    # Rounding must not outweigh the noise of exact readings that say the same.
    factor, _ = lapack.dpotrf(covariance + np.diag(1e-12 * np.diag(covariance)))
    log_determinant = 2 * np.log(np.diag(factor)).sum()
    upper, _ = lapack.dpotri(factor)
    return upper + upper.T - np.diag(np.diag(upper)), log_determinant


def information_on(precision: Floats, columns: Floats) -> Floats:
    """The precision with which the residuals tell the multiple of each column."""
    # The precision is symmetric, so one triangle does, in half the time.
    half = np.triu(precision) - np.diag(np.diag(precision) / 2)
    return 2 * np.einsum("ci,ci->c", columns.T, blas.dtrmm(1.0, half, columns.T, side=1))


def may_have_fault(
    precision: Floats,
    residual: Floats,
    columns: Floats,
    information: Floats,
    hypotheses: Hypotheses,
    priors: FlowPriors,
) -> bool:
    """A quick test that errs towards yes, given roughly the `information` on the columns."""
    weights = precision @ residual
    score = np.append(weights, weights @ columns)
    seen = np.append(np.diag(precision), _LEAST_SHARE * information)
    return likeliest_fault(score, seen, hypotheses, priors) is not None


def find_faults(
    precision: Floats,
    residual: Floats,
    columns: Floats,
    hypotheses: Hypotheses,
    priors: FlowPriors,
    information: Floats | None = None,
) -> list[Fault]:
    """The faults, worst first.

    The first hypotheses are that one reading is grossly wrong, and the others have `columns`.
    The `information` on those may be given, if it is known.
    """
    information = information_on(precision, columns) if information is None else information
    information = np.append(np.diag(precision), information)
    search = partial(_one_by_one, precision, columns, information, hypotheses, priors)
    if not (faults := search(residual)):
        return faults
    rivals, numbers = [faults], [fault.number for fault in faults]
    # Devices that switch together each fit badly alone, so a leak or a bad meter may win at first.
    if hypotheses.is_switch.any() and not hypotheses.is_switch[numbers].all():
        rivals.append(search(residual, switches_first=True))
    # Likewise for a wrong sign beside another fault.
    flip = np.nan_to_num(hypotheses.flipped[: residual.size])
    gain = flip * (precision @ residual) - flip**2 * np.diag(precision) / 2
    if (
        priors.has("gross_errors")
        and gain[meter := int(gain.argmax())] > 0
        and meter not in numbers
    ):
        odds = gain[meter] + np.log(priors.gross_share * priors.flipped_share)
        others = search(residual - flip * (np.arange(flip.size) == meter))
        rivals.append(
            [Fault(meter, flip[meter], 0.0, flip[meter] ** 2, np.empty(0), odds), *others]
        )
    return max(rivals, key=lambda found: sum(fault.log_odds for fault in found))


def _one_by_one(
    precision: Floats,
    columns: Floats,
    information: Floats,
    hypotheses: Hypotheses,
    priors: FlowPriors,
    residual: Floats,
    *,
    switches_first: bool = False,
) -> list[Fault]:
    count, faults = residual.size, list[Fault]()
    least = 1e-9 * information
    n_certain, df = 0, priors.physics.scale_df
    while len(faults) < min(count, n_certain + LOOKAHEAD):
        weights = precision @ residual
        score = np.append(weights, weights @ columns)
        seen = np.where(information > least, information, 0)
        among = seen * hypotheses.is_switch
        first = switches_first and likeliest_fault(score, among, hypotheses, priors)
        if (fault := first or likeliest_fault(score, seen, hypotheses, priors)) is None:
            break
        # If much is left unexplained, all errors are larger than assumed, or more faults follow.
        left = float(residual @ weights) - (fault.size / fault.error) ** 2
        inflation = max((df + left) / (df + count - len(faults) - 1), 1.0)
        stands_out = inflation == 1 or likeliest_fault(
            score / inflation, seen / inflation, hypotheses, priors
        )
        is_reading = fault.number < count
        column = (
            np.eye(1, count, fault.number)[0] if is_reading else columns[:, fault.number - count]
        )
        response = precision @ column / np.sqrt(information[fault.number])
        precision = precision - np.outer(response, response)
        information = information - np.append(response, response @ columns) ** 2
        information[fault.number] = 0.0
        # This changes nothing but the rounding, which a huge fault would make large.
        residual = residual - fault.size * column
        faults.append(fault)
        if stands_out:
            n_certain = len(faults)
    return faults[:n_certain]


def likeliest_fault(
    score: Floats, information: Floats, hypotheses: Hypotheses, priors: FlowPriors
) -> Fault | None:
    is_seen = information > 0
    information = np.where(is_seen, information, 1.0)
    is_seen &= np.abs(score) / information / hypotheses.reach <= hypotheses.scale
    size = is_seen * score / information
    explained = size * score
    if explained.max(initial=0) < LEAST_EXPLAINED:
        return None
    variance = 1 / information
    spread = hypotheses.scale**2 + variance
    density = 0.5 * np.log(2 / np.pi * variance * spread) - np.log(spread + size**2)
    density -= (TAPER_DF + 1) / 2 * np.log1p(size**2 / (hypotheses.taper**2 + variance) / TAPER_DF)
    # What the taper takes from large sizes goes to the others. A normal taper's share is as good.
    density -= np.log(erfcx(hypotheses.scale / hypotheses.taper / 2**0.5))
    meters = np.flatnonzero(~np.isnan(hypotheses.flipped))
    off_flipped = (size[meters] - hypotheses.flipped[meters]) ** 2 / variance[meters]
    density[meters] = np.logaddexp(density[meters], np.log(priors.flipped_share) - off_flipped / 2)
    up = ndtr(size * np.sqrt(information))
    chance = 2 * is_seen * (up * hypotheses.chance_up + (1 - up) * hypotheses.chance_down)
    with np.errstate(divide="ignore"):
        odds = explained / 2 + density + np.log(chance)
    pooled = odds.copy()
    for family in range(hypotheses.family.max() + 1):
        if (members := np.flatnonzero((hypotheses.family == family) & (chance > 0))).size:
            first = members[odds[members].argmax()]
            pooled[first] += np.log(np.exp(odds[members] - odds[first]).sum())

    pooled[explained < LEAST_EXPLAINED] = -np.inf
    best, df = int(pooled.argmax()), priors.physics.misfit_df
    # Small errors have heavier tails than the normal law gives them.
    if pooled[best] - explained[best] / 2 + (df + 1) / 2 * np.log1p(explained[best] / df) <= 0:
        return None
    is_rival = (hypotheses.family == hypotheses.family[best]) & (hypotheses.family >= 0)
    rivals = np.exp(odds[is_rival] - pooled[best])
    return Fault(
        best,
        size[best],
        variance[best] ** 0.5,
        spread[best] + size[best] ** 2,
        rivals,
        pooled[best],
    )
