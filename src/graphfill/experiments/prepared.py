"""A dataset as every experiment reads it: arrays in one npz file."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from graphfill.arrays import Floats, Ints
from graphfill.files import replacing
from graphfill.flows.knowledge import Knowledge
from graphfill.graph import Graph


@dataclass(frozen=True, eq=False)
class Prepared:
    """A network after the papers' protocol. What its task does not use is empty.

    Attributes:
        coordinates: Shape (n_nodes, 2), if known.
        flows: Shape (n_draws, n_edges), from tail to head; NaN where unmeasured. Measured flows
            are one draw.
        classes: Each node's position in `class_names`, or `UNKNOWN`.
        seed_sets: Fixed sets of labeled nodes, which come with some benchmarks.
        currencies: The name of each node of a market.
        bid: Lowest log rate of each edge, for exchanging its tail into its head.
        ask: Highest such rate.
    """

    graph: Graph
    coordinates: Floats | None = None
    flows: Floats = field(default_factory=lambda: np.empty((0, 0)))
    knowledge: Knowledge = field(default_factory=Knowledge)
    classes: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    class_names: tuple[str, ...] = ()
    seed_sets: tuple[Ints, ...] = ()
    currencies: tuple[str, ...] = ()
    bid: Floats = field(default_factory=lambda: np.empty(0))
    ask: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def flow(self) -> Floats:
        """The measured flow, or the first synthetic one."""
        return self.flows[0]

    @property
    def n_classes(self) -> int:
        return len(self.class_names)


def save_prepared(prepared: Prepared, path: Path) -> None:
    """Write `prepared` whole or not at all. The same arrays give the same bytes."""
    arrays = _values(prepared)
    arrays |= _values(arrays.pop("graph"), "graph.")
    arrays |= _values(arrays.pop("knowledge"), "knowledge.")
    arrays |= {f"seed_sets.{i}": seeds for i, seeds in enumerate(arrays.pop("seed_sets"))}
    with replacing(path) as partial:
        np.savez(partial, **arrays)


def load_prepared(path: str | Path) -> Prepared:
    groups: dict[str, dict[str, Any]] = {"": {}, "graph": {}, "knowledge": {}, "seed_sets": {}}
    with np.load(path) as archive:
        for key, array in archive.items():
            group, _, name = key.rpartition(".")
            groups[group][name] = array if array.ndim else array.item()
    own = groups[""]
    for names in ("class_names", "currencies"):
        own[names] = tuple(own[names].tolist())
    return Prepared(
        graph=Graph(**groups["graph"]),
        knowledge=Knowledge(**groups["knowledge"]),
        seed_sets=tuple(groups["seed_sets"].values()),
        **own,
    )


def _values(record: Prepared | Graph | Knowledge, prefix: str = "") -> dict[str, Any]:
    values = {prefix + each.name: getattr(record, each.name) for each in fields(record)}
    return {name: value for name, value in values.items() if value is not None}
