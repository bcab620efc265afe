"""What a prediction rests on: how it changes when one piece of evidence is withheld."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import logit

from graphfill.estimates import Evidence, Reason
from graphfill.nodes.attributes import Block, attribute_names, sampled_rows
from graphfill.nodes.auto.model import Model
from graphfill.nodes.auto.views import own_share, views_from
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Ints, Mask, Matrix
from graphfill.support.blas import one_blas_thread

_Name = TypeVar("_Name")
_Rows: TypeAlias = dict[str, Matrix]
_Key: TypeAlias = tuple[Evidence, str | None]

_OWN: Evidence = "own attributes"
_AROUND: Evidence = "neighbours' attributes"
_EVIDENCE_OF_INPUT: dict[str, Evidence] = {
    **dict.fromkeys(["degree_ridge", "spectral_ridge", "coarse_ridge"], "place in the graph"),
    **dict.fromkeys(["arrows", "balance"], "edges' direction"),
    "tallies": _AROUND,
}
_SAMPLED_NODES, _ROWS_AT_ONCE = 100, 4096
# Of a wide block, so many attributes are tried: those that vary most with the labels.
_CANDIDATES = 24
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True, eq=False)
class Explainer:
    """Called with a node, it gives the reasons for that node's class."""

    problem: NodeProblem
    blocks: Mapping[str, Block]
    model: Model
    restart: float
    classes: Ints

    def __call__(self, node: int) -> list[Reason]:
        with one_blas_thread():
            whole, without = self._withheld(np.array([node]))

        def log_odds(probabilities: Floats) -> float:
            chance = probabilities[0, self.classes[node]]
            return float(logit(np.clip(chance, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))

        reasons = [Reason(*key, log_odds(whole) - log_odds(rest)) for key, rest in without.items()]
        return sorted(reasons, key=lambda each: (each.attribute is not None, -abs(each.log_odds)))

    def importance(self, nodes: Ints) -> tuple[dict[Evidence, float], dict[str, float]]:
        """Each kind of evidence's and each attribute's share in moving these nodes' probabilities,
        largest first. Without nodes, there are none.
        """
        if not nodes.size:
            return {}, {}
        nodes = np.random.default_rng(0).permutation(nodes)[:_SAMPLED_NODES]
        whole, without = self._withheld(nodes)
        kinds: dict[Evidence, float] = {}
        attributes: dict[str, float] = {}
        for (evidence, attribute), rest in without.items():
            moved = float(np.abs(whole - rest).sum())
            if attribute is None:
                kinds[evidence] = moved
            else:
                attributes[attribute] = attributes.get(attribute, 0) + moved
        return _shares(kinds), _shares(attributes)

    def _withheld(self, nodes: Ints) -> tuple[Floats, dict[_Key, Floats]]:
        """The nodes' probabilities, and the same without each piece of evidence."""
        rows = {name: values[nodes] for name, values in self.model.inputs.items()}
        changes: dict[_Key, _Rows] = {}
        for name, neutral in self._neutral.items():
            evidence = _EVIDENCE_OF_INPUT.get(name, "labels around")
            changes.setdefault((evidence, None), {})[name] = np.tile(neutral, (nodes.size, 1))
        stays = own_share(self.problem.graph, self.restart)[nodes, None]
        for kind in self.blocks:
            for attribute, columns, parts in self._parts(kind, nodes, rows):
                for evidence, changed in _without(kind, rows, columns, parts, stays).items():
                    changes.setdefault((evidence, attribute), {}).update(changed)

        variants, found = [{}, *changes.values()], []
        for first in range(0, len(variants), step := _ROWS_AT_ONCE // nodes.size):
            batch = [rows | changed for changed in variants[first : first + step]]
            stacked = {name: _stacked([each[name] for each in batch]) for name in rows}
            found += np.split(self.model.probabilities(stacked), len(batch))
        return found[0], dict(zip(changes, found[1:], strict=True))

    @cached_property
    def _neutral(self) -> dict[str, Floats]:
        """For the inputs that are no view of attributes. A score that says nothing is zero."""
        return {
            name: sampled_rows(values).mean(axis=0) * name.endswith("_ridge")
            for name, values in self.model.inputs.items()
            if "/" not in name and name != "base_rates"
        }

    def _parts(
        self, kind: str, nodes: Ints, rows: _Rows
    ) -> Iterator[tuple[str | None, Mask, dict[str, Floats]]]:
        """For a whole block and for single attributes: their columns, and their part of views."""
        block, names = self.blocks[kind], attribute_names(self.problem)
        views = {name.partition("/")[2]: rows[name] for name in rows if name.startswith(f"{kind}/")}
        views.pop("columns", None)
        yield None, np.ones(block.sources.size, bool), views
        if block.axes is None:
            for source in np.unique(block.sources):
                own = block.sources == source
                yield names[source], own, {view: values * own for view, values in views.items()}
            return
        seen = views_from(self.problem.graph, nodes, block.columns, self.restart)
        one_hot = self.problem.seed_rows()
        bearing = block.columns[self.problem.seeds].T @ (one_hot - one_hot.mean(axis=0))
        weight = np.linalg.norm(bearing, axis=1) * np.abs(seen["diffused"]).mean(axis=0)
        totals = np.bincount(block.sources, weight)
        for source in np.argsort(-totals, kind="stable")[: min(_CANDIDATES, np.sum(totals > 0))]:
            own = block.sources == source
            parts = {view: values[:, own] @ block.axes[own] for view, values in seen.items()}
            yield names[source], own, parts


def _without(
    kind: str, rows: _Rows, columns: Mask, parts: Mapping[str, Floats], stays: Floats
) -> dict[Evidence, _Rows]:
    """The rows that change if nodes lack these `columns`, and if their neighbours do."""
    kept = stays * parts["own"]
    removed = {
        _OWN: {"own": parts["own"], "diffused": kept},
        _AROUND: {view: part for view, part in parts.items() if view != "own"}
        | {"diffused": parts["diffused"] - kept},
    }
    changed = {
        evidence: {f"{kind}/{view}": rows[f"{kind}/{view}"] - part for view, part in own.items()}
        for evidence, own in removed.items()
    }
    if (name := f"{kind}/columns") in rows:
        changed[_OWN][name] = rows[name] * ~columns
    return changed


def _stacked(parts: list[Matrix]) -> Matrix:
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    return np.concatenate(parts, dtype=np.float32)


def _shares(amounts: Mapping[_Name, float]) -> dict[_Name, float]:
    total = sum(amounts.values())
    ranked = sorted(amounts.items(), key=lambda item: -item[1])
    return {name: amount / total for name, amount in ranked if amount > 0}
