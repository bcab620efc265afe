"""Fill in the classes that are not known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfill.api.graphs import as_networkx, set_node_attributes
from graphfill.api.maps import MappedResult
from graphfill.api.results import status_column, with_own_columns
from graphfill.api.running import computing, generator, split_options
from graphfill.api.types import (
    Edges,
    Features,
    Method,
    NetworkxGraph,
    NodeId,
    Option,
    Seed,
    Shares,
    Values,
)
from graphfill.errors import InputError
from graphfill.estimates import ClassEstimate, Reason
from graphfill.io.destinations import paths_among
from graphfill.io.formats.graphs import is_networkx
from graphfill.io.geo.shapes import Shapes, node_shapes
from graphfill.io.ids import spelled
from graphfill.io.joins.labels import with_training_labels
from graphfill.io.load import read_labeled_network
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.nodes.methods import CLASSIFIERS, ESTIMATORS, classify
from graphfill.problems import UNKNOWN, NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.support.progress import stage
from graphfill.support.sharing import restoring_warning_filters, without_garbage_collection
from graphfill.support.validation import checked
from graphfill.support.wording import counted, listed, tally

if TYPE_CHECKING:
    from graphfill.plots.layers import Scene
    from graphfill.plots.results import Chart

_LEAST_LOG_ODDS = 0.005


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassResult(MappedResult):
    """The class of every node, as `classify_nodes` returns it.

    `table` has the columns node, label, probability and status, then the nodes' own. The
    probability is that of the node's label. The status is given, estimated or unknown. A node is
    unknown if neither a label within reach nor an attribute bears on it, or if classes tie. The
    nodes' own columns are the graph's node attributes and the other columns of `nodes` and
    `labels`, without features, sparse columns and shapes.

    Attributes:
        probabilities: A row per node and a column per class. Only Auto's are calibrated. The
            methods that use LinBP give its beliefs, scaled to sum to 1, and Harmonic and Poisson
            give none.
        compatibility: A row and a column per class: the share of the row's edges that lead to
            the column's class. The methods that use LinBP give their matrix H. It is None for
            Harmonic and Poisson, which estimate none.
        cross_validated_accuracy: Under Auto, the share of the estimates that should be right, going
            by held-out labels. NaN if it can't be told.
        accuracy_interval: Its 90% interval.
        informative: Whether the held-out labels show that the graph or the attributes tell
            something about the classes. None if it can't be told.
        evidence: Under Auto, the share that each kind of evidence has in the estimates, largest
            first.
        importance: Likewise for the attributes, or for the leading ones of many.
    """

    probabilities: pd.DataFrame
    compatibility: pd.DataFrame | None
    cross_validated_accuracy: float
    accuracy_interval: tuple[float, float]
    informative: bool | None
    evidence: pd.Series
    importance: pd.Series
    _explain: Callable[[int], list[Reason]] | None
    _classes: Ints
    _given: Mask
    _probability: Floats
    _our_columns: tuple[str, ...]
    _graph: Any
    _directed: bool

    def explain(self, node: NodeId) -> pd.DataFrame:
        """Why `node` got its class: a table with the columns evidence, attribute and log_odds.

        Each row tells by how much the class's log odds would fall if that evidence were withheld.
        The kinds of evidence come first, as a whole, and then single attributes.
        """
        if self._explain is None:
            raise InputError(f"{self.method} gives no reasons for these classes.")
        (number,) = self._network.find_nodes([node])
        if (status := self.table["status"][number]) != "estimated":
            raise InputError(f"The class of {node!r} is {status}, so it has no reasons.")
        reasons = pd.DataFrame(self._explain(int(number)), columns=Reason._fields)
        return reasons[reasons["log_odds"].abs() >= _LEAST_LOG_ODDS].reset_index(drop=True)

    @without_garbage_collection
    def to_networkx(self, graph: NetworkxGraph | None = None) -> NetworkxGraph:
        """Set label, probability and status on the nodes of `graph`, and return it.

        Left out, the graph is a copy of the input. If the nodes have other values under those
        names, these stay, and ours get the prefix `graphfill_`. When such a graph is classified
        again, earlier estimates count neither as labels nor as attributes.
        """
        if graph is None and self._graph is not None:
            graph = self._graph.copy()
        elif graph is None:
            graph = as_networkx(self._network, directed=self._directed)
        set_node_attributes(graph, self.table[list(self._our_columns)])
        return graph

    def _scene(self, title: str | None, most_periods: int) -> Scene:
        from graphfill.plots.scenes import class_scene

        return class_scene(
            self._network,
            self._geometry,
            self._classes,
            list(spelled(self.probabilities.columns)),
            self._given,
            self._probability,
            title or f"Classes by {self.method}",
        )

    def _chart(self) -> Chart | None:
        from graphfill.plots.results import compatibility_chart

        if (matrix := self.compatibility) is None:
            return None
        return compatibility_chart(matrix.to_numpy(), list(spelled(matrix.columns)))

    def _shapes(self) -> Shapes | None:
        return node_shapes(self._network, self.table.index.to_numpy())


@restoring_warning_filters
def classify_nodes(
    edges: Edges,
    labels: Values | None = None,
    method: Method = "auto",
    *,
    nodes: Values | None = None,
    features: Features | None = None,
    class_shares: Shares | None = None,
    probabilities: bool = False,
    seed: Seed = 0,
    margin: float = 0.0,
    **options: Option,
) -> ClassResult:
    """Give every node a class, from the classes of a few, whether or not like links to like.

    Of the built-in methods, only Auto also learns from the nodes' attributes and features, the
    edges' direction and the classes' shares. `attributes=[]` withholds attributes and features.
    Repeated edges count once, unless `weighted`, when their weights add up.

    Args:
        edges: A DataFrame with the columns source and target, a path, a networkx graph, a
            SciPy sparse matrix, a list or an array of pairs, or PyG's `Data`.
        labels: The known classes: a Series or dict from node to class, a DataFrame or a path.
            Left out, they come from a node attribute of the graph, or a column of `nodes`.
        method: Auto; DCEr, DCE, LCE, MCE, Holdout or Homophily, each followed by LinBP; Harmonic
            or Poisson. In any letter case. Or an estimator or a classifier of your own.
        nodes: A table with a row per node: its id and its attributes. x and y also give a map.
        features: An array, a sparse matrix, a DataFrame or a path, with a row per node number.
        class_shares: A dict or Series from class to its share of all nodes, if that is known, such
            as `{"fraud": 0.03}`. One class may be left out, to take the rest.
        probabilities: Add a column `probability_<class>` for every class to the table.
        seed: For DCEr's starts and Holdout's halvings. Auto's answer does not depend on it.
        margin: LinBP counts a lead of this much or less as a tie. The paper's is 1e-8.
        options: Fields of `ReadOptions`, such as `attributes`, `directed` and `weighted`, and
            parameters of the method, such as DCEr's `restarts`, or Auto's `priors`, which are a
            `ClassPriors` or a dict of its fields.

    Raises:
        ValueError: If the input or an option is wrong. The message names the place and the cause.

    Examples:
        Two circles of friends touch, and the hobby of one person in each is known.

        >>> import graphfill
        >>> friends = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "dee")]
        >>> friends += [("dee", "eve"), ("eve", "fay"), ("fay", "dee")]
        >>> result = graphfill.classify_nodes(friends, {"ann": "chess", "fay": "golf"})
        >>> result.table[["node", "label", "status"]]
          node  label     status
        0  ann  chess      given
        1  bob  chess  estimated
        2   cy  chess  estimated
        3  dee   golf  estimated
        4  eve   golf  estimated
        5  fay   golf      given
    """
    reading, name, function = split_options(options, method, CLASSIFIERS | ESTIMATORS)
    rng, margin = generator(seed), checked(margin, float, "The margin")
    network, labeled, names = read_classes(edges, labels, reading, nodes, features, class_shares)
    with computing("Classifying"):
        estimate = classify(function, labeled, rng, margin=margin)

    given, classes = labeled.labels != UNKNOWN, estimate.classes
    unknown, chances = classes == UNKNOWN, estimate.probabilities
    if chances is None:
        chances = np.where(given[:, None], labeled.one_hot(), np.nan)
    probability = chances[np.arange(len(classes)), classes]
    ours = {
        "node": network.node_ids.copy(deep=True),
        "label": _label_column(names, classes),
        "probability": probability.copy(),
        "status": status_column(given, unknown),
    }
    if probabilities:
        ours |= zip("probability_" + spelled(names), chances.T.copy(), strict=True)
    table, notes = with_own_columns(ours, network.columns_of(np.arange(len(classes))))
    matrix = estimate.compatibility
    return ClassResult(
        table=table,
        method=name,
        notes=(*_findings(labeled, name, estimate), *network.notes, *notes),
        inputs=paths_among(edges, labels, nodes, features),
        probabilities=pd.DataFrame(chances, network.node_ids.rename("node"), names, copy=False),
        compatibility=None if matrix is None else pd.DataFrame(matrix, names, names),
        cross_validated_accuracy=estimate.cross_validated_accuracy,
        accuracy_interval=estimate.accuracy_interval,
        informative=estimate.informative,
        evidence=pd.Series(estimate.evidence, dtype=float, name="share"),
        importance=pd.Series(estimate.importance, dtype=float, name="share"),
        _explain=estimate.explain,
        _network=network,
        _classes=classes,
        _given=given,
        _probability=probability,
        _our_columns=tuple(ours),
        _graph=edges if is_networkx(edges) else None,
        _directed=labeled.directed,
    )


def read_classes(
    edges: Any,
    labels: Any,
    reading: ReadOptions,
    nodes: Any = None,
    features: Any = None,
    class_shares: Any = None,
    *,
    needs_labels: bool = True,
) -> tuple[Network, NodeProblem, pd.Index]:
    """The arguments of a job on classes as a network, its problem, and the classes' names."""
    with stage("Reading"):
        network = read_labeled_network(
            edges, reading, labels=labels, nodes=nodes, features=features, needs_labels=needs_labels
        )
        network = with_training_labels(network)
        problem, names = network.labeled(class_shares, needs_labels=needs_labels)
    return network, problem, names.infer_objects()


def _label_column(names: pd.Index, classes: Ints) -> pd.Index:
    if names.dtype.kind in "iub" and (classes == UNKNOWN).any():
        names = names.astype(object)  # Or else the empty cells would turn the class 1 into 1.0.
    return pd.Index(names.array.take(classes, allow_fill=True), tupleize_cols=False)


def _findings(labeled: NodeProblem, method: str, estimate: ClassEstimate) -> list[str]:
    graph, unknown = labeled.graph, estimate.classes == UNKNOWN
    lines = [
        f"{counted(labeled.n_classes, 'class', 'classes')} by {method} on "
        f"{counted(graph.n_nodes, 'node')} and {counted(graph.n_links, 'edge')}: "
        f"{tally(labeled.labels != UNKNOWN, unknown)}.",
        *estimate.notes,
    ]
    if method != "Auto" and method in CLASSIFIERS | ESTIMATORS:
        known = {
            "the nodes' attributes": labeled.attributes or labeled.features is not None,
            "the classes' shares": labeled.class_shares is not None,
        }
        if ignored := [what for what, is_given in known.items() if is_given]:
            lines.append(f"{method} ignores {listed(ignored)}. Auto uses them.")
    if (labeled.labels != UNKNOWN).all():
        lines.append(
            "Nothing was estimated, since every node has a label. If one of the classes stands "
            f"for none, name it with {how_to_set('missing')}. If the classes are in another "
            f"column, set {how_to_set('label_column')}."
        )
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
    if n_merged := graph.n_edges - graph.n_links:
        rows = f"{counted(n_merged, 'row')} with a repeated or reversed edge, or a loop"
        are_used = graph.weight is not None or (labeled.directed and method == "Auto")
        lines.append(f"The count of edges leaves out {rows}." if are_used else f"Ignored {rows}.")
    if graph.weight is not None:
        lines.append(f"Edges are weighted{', and the weights of repeats add up' * bool(n_merged)}.")
    return lines
