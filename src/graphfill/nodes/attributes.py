"""The nodes' attributes as numbers without gaps, and as a few hundred coordinates at most."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask, Matrix

MAX_COORDINATES = 256

_FEW_LEVELS = 32
_RECURRING = 5
_SAMPLED_ROWS = 20_000
_POWER_STEPS = 4


@dataclass(frozen=True, eq=False)
class Block:
    """Encoded `columns` of one kind, with a row for each node.

    Attributes:
        sources: For each column, the position of its attribute in `attribute_names`.
        axes: The leading principal axes, where the columns are sparse or too many.
        coordinates: The centred columns, along those axes if there are any. Of words, the first
            is their number, and its axis is zero.
    """

    columns: Matrix
    sources: Ints
    axes: Floats | None
    coordinates: Floats


class _Part(NamedTuple):
    columns: Matrix
    sources: Ints


def attribute_names(problem: NodeProblem) -> list[str]:
    width = 0 if problem.features is None else problem.features.shape[1]
    return [*problem.attributes, *(f"feature {column}" for column in range(width))]


def attribute_blocks(problem: NodeProblem) -> dict[str, Block]:
    """Dense "numbers" and sparse "words", either of which may be lacking.

    Words are the levels of a large category, and the columns of a wide matrix of mostly zeros. What
    a matrix holds decides that, and not how it is stored.
    """
    parts = [part for part in _parts(problem) if part.sources.size]
    numbers = [part for part in parts if not sparse.issparse(part.columns)]
    words = [part for part in parts if sparse.issparse(part.columns)]
    return {kind: _block(own) for kind, own in (("numbers", numbers), ("words", words)) if own}


def attribute_matrix(problem: NodeProblem) -> Matrix:
    """A row for each node, ready for any classifier. It is sparse if there are words."""
    return _joined([np.empty((problem.graph.n_nodes, 0)), *(p.columns for p in _parts(problem))])


def principal_components(problem: NodeProblem, count: int) -> Floats:
    """Up to `count` columns, with a row for each node. Numbers and words weigh alike."""
    blocks = [block.coordinates for block in attribute_blocks(problem).values()]
    if not blocks:
        return np.empty((problem.graph.n_nodes, 0), np.float32)
    joined = np.hstack([block / np.sqrt(block.var(axis=0).sum()) for block in blocks])
    return joined @ principal_axes(joined)[0][:, :count].astype(np.float32)


def principal_axes(columns: Floats) -> tuple[Floats, Floats]:
    """The axes as columns, and the variance along each, largest first."""
    rows = sampled_rows(columns)
    rows = rows - rows.mean(axis=0, dtype=float)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return axes[:, ::-1], np.maximum(variances[::-1], 0)


def sampled_rows(values: NDArray[Any]) -> NDArray[Any]:
    """Enough rows for a covariance or a quantile, and always the same ones."""
    if len(values) <= _SAMPLED_ROWS:
        return values
    return values[np.random.default_rng(0).choice(len(values), _SAMPLED_ROWS, replace=False)]


def _parts(problem: NodeProblem) -> Iterator[_Part]:
    columns = list(problem.attributes.values())
    is_number = np.array([values.dtype.kind == "f" for values in columns], dtype=bool)
    for source in np.flatnonzero(~is_number).tolist():
        yield _levels(columns[source], source)
    if (sources := np.flatnonzero(is_number)).size:
        yield from _measurements(np.array([columns[source] for source in sources]).T, sources)
    for source in sources.tolist() if sources.size <= _FEW_LEVELS else []:
        if (codes := _as_codes(columns[source])) is not None:
            yield _levels(codes, source)
    if (features := problem.features) is not None:
        yield from _measurements(features, len(columns) + np.arange(features.shape[1]))


def _as_codes(values: Floats) -> Ints | None:
    """Many whole numbers that each recur may stand for things, as postcodes do."""
    known = np.isfinite(values)
    levels, codes = np.unique(np.where(known, values, np.nan), return_inverse=True)
    are_whole = np.all(values[known] % 1 == 0)
    return codes if are_whole and _FEW_LEVELS < levels.size <= known.sum() / _RECURRING else None


def _levels(codes: Ints, source: int) -> _Part:
    """A column for each level that is not all nodes' or one node's. A gap is a level too."""
    sizes = np.bincount(codes - UNKNOWN)
    ones = np.ones(codes.size, np.float32)
    columns = sparse.csr_array((ones, (np.arange(codes.size), codes - UNKNOWN)))
    columns = columns[:, np.flatnonzero((sizes > 1) & (sizes < codes.size))]
    width = columns.shape[1]
    return _Part(2 * columns.toarray() if width <= _FEW_LEVELS else columns, np.full(width, source))


def _measurements(values: Matrix, sources: Ints) -> Iterator[_Part]:
    n_nodes, width = values.shape
    stored = values.data if sparse.issparse(values) else values
    if width > MAX_COORDINATES and np.count_nonzero(stored) < n_nodes * width / 2:
        words = _weighted_words(values)
        yield _Part(words, sources) if words.nnz else _Part(words[:, :0], sources[:0])
        return
    values = values if isinstance(values, np.ndarray) else values.toarray()
    encoded, gaps = np.empty(values.shape, np.float32, order="F"), ~np.isfinite(values)
    for column in range(width):
        encoded[:, column] = _standardised(values[:, column].astype(float), ~gaps[:, column])
    varies, has_gaps = encoded.any(axis=0), gaps.any(axis=0) & ~gaps.all(axis=0)
    yield _Part(encoded if varies.all() else encoded[:, varies], sources[varies])
    yield _Part(gaps[:, has_gaps], sources[has_gaps])


def _standardised(values: Floats, known: Mask) -> Floats:
    """Nearly linear in the bulk and logarithmic in the tails, with mean 0, also in the gaps.

    Two values end up 2 apart however rare one is, as the levels of a category do.
    """
    given = values[known]
    if not given.size or (low := given.min()) == (high := given.max()):
        return np.zeros(values.size)
    if np.all((given == low) | (given == high)):
        given = 2.0 * (given == high)
    else:
        given /= max(-low, high)
        given = _tamed(given - np.median(sampled_rows(given)), 3)
        given /= given.std()
    standard = np.zeros(values.size)
    standard[known] = given - given.mean()
    return standard


def _weighted_words(counts: Matrix) -> sparse.csr_array:
    """TF-IDF, with each row at length one."""
    words = sparse.csr_array(counts, dtype=float, copy=True)
    words.sum_duplicates()
    words.data[~np.isfinite(words.data)] = 0
    words.eliminate_zeros()
    if words.nnz:
        frequency = np.bincount(words.indices, minlength=words.shape[1])
        rarity = 1 + np.log((1 + words.shape[0]) / (1 + frequency))
        words.data = _tamed(words.data, 1) * rarity[words.indices]
        words.data /= np.repeat(np.sqrt(words.power(2).sum(axis=1)), np.diff(words.indptr))
    return words.astype(np.float32)


def _tamed(values: Floats, linear_range: float) -> Floats:
    """Linear up to about so many times the median size, and logarithmic beyond."""
    sizes = np.abs(values[values != 0])
    usual = max(np.median(sampled_rows(sizes)), 1e-30 * sizes.max())
    return np.arcsinh(values / usual / linear_range)


def _joined(matrices: list[Matrix]) -> Matrix:
    if any(map(sparse.issparse, matrices)):
        return sparse.hstack([*map(sparse.csr_array, matrices)], format="csr", dtype=np.float32)
    return np.ascontiguousarray(np.hstack(matrices, dtype=np.float32))


def _block(parts: list[_Part]) -> Block:
    columns = _joined([part.columns for part in parts])
    sources = np.concatenate([part.sources for part in parts])
    mean = columns.mean(axis=0, dtype=float).astype(np.float32)
    if not sparse.issparse(columns):
        columns -= mean
        if sources.size <= MAX_COORDINATES:
            return Block(columns, sources, None, columns)
        mean[:] = 0
    axes = _leading_axes(columns, mean)
    coordinates = columns @ axes - mean @ axes
    if not isinstance(columns, np.ndarray):  # TF-IDF hides how many words a node has.
        length = _standardised(np.log1p(np.diff(columns.indptr)), np.ones(len(coordinates), bool))
        coordinates = np.insert(coordinates, 0, length * coordinates.std(), axis=1)
        axes = np.insert(axes, 0, 0, axis=1)
    return Block(columns, sources, axes, coordinates)


def _leading_axes(columns: Matrix, mean: Floats) -> Floats:
    """Subspace iteration on the covariance, which is never formed, so that words stay sparse."""
    n_nodes, width = columns.shape
    shape = width, min(MAX_COORDINATES, width, n_nodes)
    axes = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(_POWER_STEPS):
        along = columns @ axes - mean @ axes
        axes = orthonormal((columns.T @ along).astype(float)).astype(np.float32)
    return axes @ principal_axes(columns @ axes)[0].astype(np.float32)


def orthonormal(basis: Floats) -> Floats:
    """The same span, longest directions first, without those that only rounding error fills."""
    squares, axes = np.linalg.eigh(basis.T @ basis)
    kept = np.flatnonzero(squares > 10 * np.finfo(basis.dtype).eps * squares[-1])[::-1]
    return basis @ (axes[:, kept] / np.sqrt(squares[kept]))
