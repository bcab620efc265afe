"""Fill in the classes that are not known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.destinations import paths_among
from graphfill.api.geography import Shapes, node_shapes
from graphfill.api.results import Result, status_column, with_own_columns, without_caches
from graphfill.api.running import computing, generator, split_options
from graphfill.api.ticker import stage
from graphfill.arrays import Floats, Ints
from graphfill.datasets.ids import spelled
from graphfill.datasets.network import Network
from graphfill.datasets.reading import read_labeled_network
from graphfill.methods import CLASSIFIERS, ESTIMATORS, canonical_name, load_method
from graphfill.nodes.labeled import UNKNOWN, LabeledGraph
from graphfill.nodes.products import n_links
from graphfill.nodes.propagation import linbp, predict
from graphfill.wording import counted, tally

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHODS = {
    **CLASSIFIERS,
    **ESTIMATORS,
    "Auto": "graphfill.nodes.auto.classification:estimate_classes",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassResult(Result):
    """`table` has the columns node, label, probability and status, then the nodes' own.

    Attributes:
        probabilities: A row per node and a column per class. Only Auto's are calibrated.
        compatibility: A row and a column per class: the share of the row's edges that lead to
            the column's class. None for Harmonic and Poisson, which estimate none.
        cross_validated_accuracy: Under Auto, the share of held-out labels predicted right. NaN if
            it can't be told.
        informative: Whether the held-out labels show that the graph tells something about the
            classes. None if it can't be told.
    """

    probabilities: pd.DataFrame
    compatibility: pd.DataFrame | None
    cross_validated_accuracy: float
    informative: bool | None
    _network: Network
    _classes: Ints

    def _figure(self) -> "Figure":
        from graphfill.plots.results import classes_figure

        return classes_figure(
            self._network,
            self._classes,
            list(spelled(self.probabilities.columns)),
            self.table["status"].sort_index().eq("given").to_numpy(),
            None if self.compatibility is None else self.compatibility.to_numpy(),
            f"Classes by {self.method}",
        )

    def _shapes(self) -> Shapes | None:
        return node_shapes(self._network, self.table.index.to_numpy())


@dataclass(frozen=True, eq=False)
class _Classified:
    classes: Ints
    probabilities: Floats
    compatibility: Floats | None
    verdict: str
    accuracy: float = np.nan
    informative: bool | None = None


def classify_nodes(
    edges: Any,
    labels: Any = None,
    method: str = "auto",
    *,
    nodes: Any = None,
    probabilities: bool = False,
    seed: int = 0,
    **options: Any,
) -> ClassResult:
    """Give every node a class, from the classes of a few, whether or not like links to like.

    Edges have no direction, and repeated edges count once.

    Args:
        edges: A DataFrame with the columns source and target, a path, a networkx graph or a
            SciPy sparse matrix.
        labels: The known classes: a Series or dict from node to class, a DataFrame or a path.
            Left out, they come from a node attribute of the graph.
        method: Auto; DCEr, DCE, LCE, MCE, Holdout or Homophily, each followed by LinBP; Harmonic
            or Poisson. In any letter case.
        nodes: A table with the columns node, x and y, for the map.
        probabilities: Add a column probability_<class> for every class to the table.
        seed: For the methods that draw random numbers.
        options: Fields of `graphfill.datasets.options.ReadOptions`, such as `weighted`, and
            parameters of the method, such as DCEr's `restarts`.

    Raises:
        ValueError: If the input or an option is wrong. The message names the place and the cause.
    """
    method = canonical_name(str(method), _METHODS)
    function = load_method(method, _METHODS)
    reading, parameters = split_options(options, method, function)
    function = partial(function, rng=generator(seed), **parameters)
    with stage("Reading"):
        network = read_labeled_network(edges, reading, labels=labels, nodes=nodes)
    labeled, names = network.labeled()
    names = names.infer_objects()
    run = _by_auto if method == "Auto" else _by_linbp if method in ESTIMATORS else _by_baseline
    with computing("Classifying", method, network.graph.n_edges):
        answer = run(labeled, function)

    given = labeled.labels != UNKNOWN
    classes = np.where(given, labeled.labels, answer.classes)
    unknown = classes == UNKNOWN
    chances = answer.probabilities.copy(order="K")
    chances[np.flatnonzero(unknown)] = np.nan
    chances[labeled.seeds] = labeled.seed_rows()
    ours = {
        "node": network.node_ids.copy(deep=True),
        "label": _label_column(names, classes),
        "probability": chances[np.arange(len(classes)), classes],
        "status": status_column(given, unknown),
    }
    if probabilities:
        ours |= zip("probability_" + spelled(names), chances.T.copy(), strict=True)
    table, notes = with_own_columns(ours, network.node_columns)
    matrix = answer.compatibility
    return ClassResult(
        table=table,
        method=method,
        notes=(*_findings(labeled, method, classes, answer.verdict), *network.notes, *notes),
        inputs=paths_among(edges, labels, nodes),
        probabilities=pd.DataFrame(chances, network.node_ids.rename("node"), names, copy=False),
        compatibility=None if matrix is None else pd.DataFrame(matrix, names, names),
        cross_validated_accuracy=answer.accuracy,
        informative=answer.informative,
        _network=without_caches(network),
        _classes=classes,
    )


def _by_auto(labeled: LabeledGraph, estimate_classes: Callable[..., Any]) -> _Classified:
    estimate = estimate_classes(labeled)
    accuracy, informative = estimate.cross_validated_accuracy, estimate.informative
    verdict = (
        f"Cross-validated accuracy: {accuracy:.0%}, "
        f"against {estimate.commonest_share:.0%} for always naming the commonest class."
    )
    if labeled.n_classes == 1:
        verdict = "All labels name one class, so the graph has no classes to tell apart."
        informative = None
    elif np.isnan(accuracy):
        verdict = (
            "There are too few labels to cross-validate, so the estimates rest on the pattern of "
            "the edges and are unchecked."
        )
        informative = None
    elif not informative:
        verdict = (
            "As far as these labels show, the graph tells nothing about the classes: "
            f"treat the estimates as guesses. {verdict}"
        )
    found = estimate.classes, estimate.probabilities, estimate.compatibility
    return _Classified(*found, verdict, accuracy, informative)


def _by_linbp(labeled: LabeledGraph, estimator: Callable[..., Floats]) -> _Classified:
    compatibility = estimator(labeled)
    beliefs = np.asfortranarray(linbp(labeled, compatibility))  # NumPy is slow along short rows.
    # LinBP's beliefs are small departures from the uniform distribution.
    shares = np.maximum(beliefs - beliefs.mean(axis=1, keepdims=True) + 1 / labeled.n_classes, 0)
    shares /= shares.sum(axis=1, keepdims=True)
    verdict = "The probabilities are LinBP's beliefs, which are not calibrated. Auto's are."
    return _Classified(predict(beliefs), shares, compatibility, verdict)


def _by_baseline(labeled: LabeledGraph, classifier: Callable[..., Ints]) -> _Classified:
    empty = np.full((labeled.graph.n_nodes, labeled.n_classes), np.nan)
    verdict = "This method assumes that like links to like, and gives no probabilities."
    return _Classified(classifier(labeled), empty, None, verdict)


def _label_column(names: pd.Index, classes: Ints) -> pd.Index:
    if names.dtype.kind in "iub" and (classes == UNKNOWN).any():
        names = names.astype(object)  # Or else the empty cells would turn the class 1 into 1.0.
    return pd.Index(names.array.take(classes, allow_fill=True), tupleize_cols=False)


def _findings(labeled: LabeledGraph, method: str, classes: Ints, verdict: str) -> list[str]:
    graph, unknown = labeled.graph, classes == UNKNOWN
    lines = [
        f"{counted(labeled.n_classes, 'class', 'classes')} by {method} on "
        f"{counted(graph.n_nodes, 'node')} and {counted(n_links(graph), 'edge')}: "
        f"{tally(labeled.labels != UNKNOWN, unknown)}.",
        verdict,
    ]
    cut_off = unknown.copy()
    if unknown.any():
        cut_off &= ~np.isin(graph.component, graph.component[labeled.seeds])
    if cut_off.any():
        lines.append(f"Unknown: {counted(cut_off.sum(), 'node')} with no path to a labeled node.")
    if n_undecided := np.sum(unknown & ~cut_off):
        lines.append(
            f"Unknown: {counted(n_undecided, 'node')} too far from any label, or tied between "
            "classes."
        )
    if n_merged := graph.n_edges - n_links(graph):
        lines.append(
            f"Ignored {counted(n_merged, 'row')} with a repeated or reversed edge, or a loop."
        )
    if graph.weight is not None:
        lines.append("Edges are weighted.")
    return lines
