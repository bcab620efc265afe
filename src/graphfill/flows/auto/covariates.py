"""Describe each link by numbers that a regression can learn from."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphfill.flows.auto.layout import Layout
from graphfill.flows.auto.observations import Observations
from graphfill.flows.auto.priors import FlowPriors
from graphfill.flows.auto.structure import standardised
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints, Mask

N_KNOTS = 4
# Trees get a column for so many of a category's commonest values.
COMMONEST = 12
# A value that no read link has, and more than this share of the others, stands for "not counted".
PLACEHOLDER_SHARE = 0.9


@dataclass(frozen=True)
class Covariate:
    """A group of columns, with a row per link.

    Attributes:
        basis: For a linear model. Its rows have a squared length of about 1.
        columns: For trees.
        attribute: The name of the user's column that it stands for, if any.
    """

    basis: sparse.csr_array
    columns: Floats
    attribute: str | None = None


def describe(layout: Layout, observed: Observations, priors: FlowPriors) -> list[Covariate]:
    problem = layout.chains.problem
    ends = np.stack([layout.ends.tail, layout.ends.head])
    structure = [
        *(layout.on_links(values) for name, values in layout.features.items() if name != "routes"),
        layout.on_links(1.0 * (layout.chains.twin >= 0)),
        layout.on_links(1.0 * problem.totals),
        1.0 * (layout.degree[ends] == 1).any(axis=0),
    ]
    covariates = [_linear(structure)]
    if priors.has("routes"):
        covariates.append(_linear([_root(layout.on_links(load)) for load in layout.loads.T]))
    if not np.isnan(modelled := modelled_flow(layout, observed)).all():
        covariates.append(_smooth(np.abs(modelled)))
    for name, values in problem.attributes.items():
        is_number = values.dtype.kind == "f"
        values = layout.on_links(values) if is_number else values[layout.road]
        values = np.where(is_number | (values != UNKNOWN), values, np.nan)
        values = _as_scarce_as_on_unread(values, layout, observed)
        if np.fmax.reduce(values) > np.fmin.reduce(values):
            covariates.append((_smooth if is_number else _category)(values, name))
    return covariates


def modelled_flow(layout: Layout, observed: Observations) -> Floats:
    """The user's own model of each link's flow; NaN where there is none."""
    prior = layout.chains.problem.prior
    if prior is None:
        return np.full(layout.links.n_edges, np.nan)
    prior, pooled = prior.copy(), layout.twins[:, layout.pooled]
    prior[pooled] = prior[pooled].mean(axis=0)
    return _as_scarce_as_on_unread(layout.on_links(prior), layout, observed)


def midpoints(layout: Layout) -> Floats | None:
    """Each link's standardised position; links without one lie at the centre."""
    points = layout.chains.problem.coordinates
    if points is None or np.isnan(points).any(axis=1).all():
        return None
    points = np.nan_to_num(points - np.nanmean(points, axis=0))
    return (points[layout.ends.tail] + points[layout.ends.head]) / 2 / (points.std() or 1.0)


def _as_scarce_as_on_unread(values: Floats, layout: Layout, observed: Observations) -> Floats:
    """Hide a column on read links until it is no more often filled there than on the others.

    What comes with a count, such as last year's, would predict the readings and nothing else.
    """
    read, unread = observed.read, ~observed.read & ~layout.is_net
    if not (read.any() and unread.any()):
        return np.where(layout.is_net, np.nan, values)
    distinct, counts = np.unique(values[unread], return_counts=True)
    usual = distinct[counts.argmax()]
    if counts.max() > PLACEHOLDER_SHARE * unread.sum() and usual not in values[read]:
        values = np.where(values == usual, np.nan, values)
    filled = ~np.isnan(values)
    kept_share = filled[unread].mean() / max(filled[read].mean(), 1e-9)
    hidden = layout.is_net | (read & (observed.site >= kept_share * observed.n_sites))
    return np.where(hidden, np.nan, values)


def _root(values: Floats) -> Floats:
    """On the scale of the regression's target, and free of the unit."""
    return np.sign(values) * np.sqrt(np.abs(values) / (np.abs(values).mean() or 1.0))


def _linear(columns: list[Floats]) -> Covariate:
    scores = np.column_stack([standardised(column) for column in columns])
    return Covariate(sparse.csr_array(scores / np.sqrt(len(columns))), scores)


def _smooth(values: Floats, name: str | None = None) -> Covariate:
    """A straight line, a linear spline in the rank, and a level for the gaps."""
    known: Mask = ~np.isnan(values)
    line, rank = np.zeros((2, values.size))
    root = _root(values[known])
    line[known] = np.clip((root - root.mean()) / (root.std() or 1.0), -4, 4)
    _, level, counts = np.unique(root.astype(np.float32), return_inverse=True, return_counts=True)
    rank[known] = (counts.cumsum() - counts / 2)[level] / known.sum()
    hats = np.maximum(1 - np.abs((N_KNOTS - 1) * rank[:, None] - np.arange(N_KNOTS)), 0.0)
    basis = np.column_stack([line / np.sqrt(2), hats * known[:, None], ~known])
    return Covariate(sparse.csr_array(basis), line[:, None], name)


def _category(codes: Floats, name: str) -> Covariate:
    known = np.flatnonzero(~np.isnan(codes))
    level: Ints = np.unique(codes[known], return_inverse=True)[1]
    basis = sparse.csr_array((np.ones(known.size), (known, level)), (codes.size, level.max() + 1))
    commonest = np.argsort(-np.bincount(level), kind="stable")[:COMMONEST]
    return Covariate(basis, basis[:, commonest].toarray(), name)
