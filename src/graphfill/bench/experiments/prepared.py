"""A dataset as every experiment reads it: arrays in one npz file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property, reduce
from itertools import zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from graphfill.bench.experiments.simulation import Simulated
from graphfill.bench.experiments.truth import Exam, Truth
from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.physics import Physics
from graphfill.problems import FlowProblem, Readings
from graphfill.support.arrays import Attribute, Floats, Ints, Mask, Matrix
from graphfill.support.files import replacing
from graphfill.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Prepared:
    """A network after the papers' protocol. What its task does not use is empty.

    Attributes:
        problem: The graph, with all of its readings.
        as_read: The problem as a user would pose it, if `problem` is netted.
        categories: For each attribute that is a category, the text behind each of its codes.
        coordinates: Shape (n_nodes, 2), if known.
        draws: Synthetic flows, shape (n_draws, n_edges), which stand in for readings.
        simulated: The true states behind a model, which stand in for readings.
        classes: Each node's position in `class_names`, or `UNKNOWN`.
        seed_sets: Fixed sets of labeled nodes, which come with some benchmarks.
        test_sets: The nodes that are scored with each of those, if not all the others.
        node_attributes: With `features`, `directed` and `class_shares`, as in a `NodeProblem`.
        currencies: The name of each node of a market.
        bid: Lowest log rate of each edge, for exchanging its tail into its head.
        ask: Highest such rate.
    """

    problem: FlowProblem
    coordinates: Floats | None = None
    draws: Floats | None = None
    as_read: FlowProblem | None = None
    simulated: Simulated | None = None
    categories: Mapping[str, NDArray[np.str_]] = field(default_factory=dict)
    classes: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    class_names: tuple[str, ...] = ()
    seed_sets: tuple[Ints, ...] = ()
    test_sets: tuple[Ints, ...] = ()
    node_attributes: Mapping[str, Attribute] = field(default_factory=dict)
    features: Matrix | None = None
    directed: bool = False
    class_shares: Floats | None = None
    currencies: tuple[str, ...] = ()
    bid: Floats = field(default_factory=lambda: np.empty(0))
    ask: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def graph(self) -> Graph:
        return self.problem.graph

    @property
    def flows(self) -> Floats:
        """The synthetic flows, or the measured one as a single row; NaN where unmeasured."""
        return self.problem.averaged().flow[None] if self.draws is None else self.draws

    @property
    def flow(self) -> Floats:
        return self.flows[0]

    def trial(self, number: int) -> FlowProblem:
        """The problem with every reading. Trials take the synthetic flows in turn."""
        if self.draws is None:
            return self.problem
        return self.problem.reading(Readings.of(self.draws[number % len(self.draws)]))

    def posed(self, *, net: bool) -> "Prepared":
        """The dataset as the sweeps have it, or else without their netting."""
        return self if net or self.as_read is None else replace(self, problem=self.as_read)

    def edges_with(self, wanted: Mapping[str, Sequence[str]]) -> Mask:
        """The edges on which each of these attributes has one of these values."""
        matches = np.ones(self.graph.n_edges, bool)
        for name, values in wanted.items():
            if name not in self.problem.attributes:
                raise InputError(f"The dataset's `attributes` do not include {name!r}.")
            if name in self.categories:
                numbers = np.flatnonzero(
                    np.isin(self.categories[name], [*map(str.casefold, values)])
                )
            else:
                numbers = pd.to_numeric(np.array(values), errors="coerce")
            matches &= np.isin(self.problem.attributes[name], numbers)
        return matches

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @cached_property
    def truth(self) -> Truth:
        known = self.node_attributes, self.features, self.directed, self.class_shares
        return Truth(self.graph, self.classes, self.n_classes, *known)

    def fixed_exams(self) -> list[Exam]:
        """The dataset's own splits."""
        return [
            self.truth.exam(self.truth.labels_of(seeds), tested)
            for seeds, tested in zip_longest(self.seed_sets, self.test_sets)
        ]


def save_prepared(prepared: Prepared, path: Path) -> None:
    """Write `prepared` whole or not at all. The same arrays give the same bytes."""
    with replacing(path) as partial:
        np.savez(partial, **dict(_arrays(prepared)))


def load_prepared(path: str | Path) -> Prepared:
    tree: dict[str, Any] = {}
    with np.load(path) as archive:
        for key, array in archive.items():
            *branches, leaf = map(unquote, key.split("/"))
            branch = reduce(lambda node, name: node.setdefault(name, {}), branches, tree)
            branch[leaf] = array if array.ndim else array.item()
    for name in tree.keys() & {"problem", "as_read"}:
        facts = tree[name]
        facts |= {"graph": Graph(**facts["graph"]), "readings": Readings(**facts["readings"])}
        if "physics" in facts:
            facts["physics"] = Physics(**facts["physics"])
        if "timeline" in facts:
            facts["timeline"] = Timeline(**facts["timeline"])
        tree[name] = FlowProblem(**facts)
    if "simulated" in tree:
        tree["simulated"] = Simulated(**tree["simulated"])
    if isinstance(parts := tree.get("features"), dict):
        arrays = parts["data"], parts["indices"], parts["indptr"]
        tree["features"] = sparse.csr_array(arrays, shape=tuple(parts["shape"].values()))
    for name in ("class_names", "seed_sets", "test_sets", "currencies"):
        tree[name] = tuple(tree.get(name, {}).values())
    return Prepared(**tree)


def _arrays(value: Any, *path: str) -> Iterator[tuple[str, Any]]:
    """Each array or number inside nested records, under its path."""
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif sparse.issparse(value):
        value = {key: getattr(value.tocsr(), key) for key in ("data", "indices", "indptr", "shape")}
    elif isinstance(value, tuple):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from _arrays(part, *path, quote(str(name), safe=""))
    elif value is not None:
        yield "/".join(path), value
