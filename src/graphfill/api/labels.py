"""Choose the nodes to label next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from graphfill.api.classes import read_classes
from graphfill.api.maps import MappedResult
from graphfill.api.results import with_own_columns
from graphfill.api.running import computing, generator, split_options, whole_number
from graphfill.api.types import Edges, Features, Method, Option, Seed, Selection, Shares, Values
from graphfill.errors import InputError
from graphfill.io.destinations import paths_among
from graphfill.io.geo.shapes import Shapes, node_shapes
from graphfill.io.options import how_to_set
from graphfill.io.selections import as_selection, read_node_set
from graphfill.nodes.selection import NODE_CHOOSERS, choose_nodes
from graphfill.problems import UNKNOWN, LabelProblem, NodeProblem
from graphfill.support.arrays import Ints, Mask
from graphfill.support.sharing import restoring_warning_filters
from graphfill.support.wording import counted, listed

if TYPE_CHECKING:
    from graphfill.plots.layers import Scene


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LabelResult(MappedResult):
    """The nodes to label next, as `select_nodes` returns them.

    `table` has the columns rank and node, then the nodes' own.
    """

    _chosen: Ints
    _labeled: Mask

    def _scene(self, title: str | None, most_periods: int) -> Scene:
        from graphfill.plots.scenes import label_scene

        title = title or f"Nodes to label, by {self.method}"
        return label_scene(self._network, self._geometry, self._chosen, self._labeled, title)

    def _shapes(self) -> Shapes | None:
        return node_shapes(self._network, self._chosen[self.table.index])


@restoring_warning_filters
def select_nodes(
    edges: Edges,
    labels: Values | None,
    budget: int,
    method: Method = "auto",
    *,
    nodes: Values | None = None,
    features: Features | None = None,
    class_shares: Shares | None = None,
    allowed: Selection | None = None,
    seed: Seed = 0,
    **options: Option,
) -> LabelResult:
    """Choose `budget` nodes that have no label yet, best first.

    Arguments that are not listed here are those of `classify_nodes`.

    Args:
        labels: The classes known so far, which may be none, or all of one class. With None they
            come from the graph or from `nodes`, if either holds any.
        budget: How many nodes to choose.
        method: Auto or Random, in any letter case, or a function of your own from a
            `graphfill.problems.LabelProblem` and a random generator to node numbers.
        allowed: The nodes that may be chosen: a list of ids, a table of them, or a path. Left out,
            all that have no label.
        seed: For Random. Auto's answer does not depend on it.
        options: Fields of `ReadOptions`, and Auto's `noise`, which is a label's variance about the
            model (1). With more noise, large groups get second labels sooner.

    Raises:
        ValueError: If the input or an option is wrong, or there are too few candidates.

    Examples:
        Only the hobby of one person is known, so it is best to ask in the other circle of friends.

        >>> import graphfill
        >>> friends = [("ann", "bob"), ("bob", "cy"), ("cy", "ann"), ("cy", "dee")]
        >>> friends += [("dee", "eve"), ("eve", "fay"), ("fay", "dee")]
        >>> plan = graphfill.select_nodes(friends, {"ann": "chess"}, 1)
        >>> plan.table["node"].item() in {"dee", "eve", "fay"}
        True
    """
    budget, rng = whole_number(budget, "budget", 1), generator(seed)
    reading, name, function = split_options(options, method, NODE_CHOOSERS)
    network, known, _ = read_classes(
        edges, labels, reading, nodes, features, class_shares, needs_labels=False
    )
    labeled = known.labels != UNKNOWN
    barred = {"labeled": labeled}
    if allowed is not None:
        barred["not allowed"] = ~labeled
        barred["not allowed"][read_node_set(network, as_selection(allowed), reading.encoding)] = 0
    candidates = ~np.any([*barred.values()], axis=0)
    description = _described(candidates, barred)
    if budget > candidates.sum():
        advice = f" If one of the classes stands for none, name it with {how_to_set('missing')}."
        raise InputError(
            f"{network.name} has only {description}, too few for a budget of {budget:,}."
            + (advice if labeled.all() else "")
        )
    with computing("Choosing nodes"):
        chosen = choose_nodes(function, LabelProblem(known, budget, candidates), rng)

    lines = [f"{counted(budget, 'node')} to label by {name}, best first, among {description}."]
    if name == "Auto":
        lines += _findings(known, chosen)
    ours = {"rank": np.arange(1, budget + 1), "node": network.node_ids[chosen]}
    table, notes = with_own_columns(ours, network.columns_of(chosen))
    return LabelResult(
        table=table,
        method=name,
        notes=(*lines, *network.notes, *notes),
        inputs=paths_among(edges, labels, nodes, features, allowed),
        _network=network,
        _chosen=chosen,
        _labeled=labeled,
    )


def _described(candidates: Mask, barred: dict[str, Mask]) -> str:
    left_out = [f"{nodes.sum():,} {reason}" for reason, nodes in barred.items() if nodes.any()]
    count = counted(candidates.sum(), "candidate")
    return f"{count} (left out: {listed(left_out)})" if left_out else count


def _findings(known: NodeProblem, chosen: Ints) -> list[str]:
    graph = known.graph
    sources = {
        "the edges" if graph.weight is None else "the weighted edges": graph.n_links,
        "the nodes' attributes": known.attributes or known.features is not None,
    }
    basis = [source for source, is_given in sources.items() if is_given]
    lines = [
        f"The choice rests on {listed(basis)}."
        if basis
        else "No edge or attribute tells the nodes apart, so the choice is arbitrary."
    ]
    reached = graph.component[np.append(known.seeds, chosen)]
    if n_cut_off := np.count_nonzero(~np.isin(graph.component, reached)):
        lines.append(f"That leaves {counted(n_cut_off, 'node')} with no path to a labeled node.")
    return lines
