"""The base learners of one problem, and the inputs that they read.

An input of attributes is named for their kind and its view, as in "words/near", and a learner of
them for its part and their kind, as in "near_ridge/words".
"""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, Self

import numpy as np

from graphfill.nodes.attributes import Block
from graphfill.nodes.auto import direction
from graphfill.nodes.auto.boosting import boost
from graphfill.nodes.auto.features import structural_features
from graphfill.nodes.auto.learners import Score, cross_validate, draw_folds, label_scores
from graphfill.nodes.auto.priors import ClassPriors
from graphfill.nodes.auto.ridge import regress
from graphfill.nodes.auto.screening import screen
from graphfill.nodes.auto.tallies import tally_scores
from graphfill.nodes.auto.views import attribute_views
from graphfill.nodes.auto.walks import step_cost, walk_length
from graphfill.problems import NodeProblem
from graphfill.support.arrays import Floats, Matrix
from graphfill.support.jit import map_threads

_VIEWS_READ = {
    "own_ridge": ["own"],
    "near_ridge": ["near"],
    "diffused_ridge": ["diffused"],
    "context_ridge": ["own", "near", "far"],
}
_POWERS = (0, 1, 2)
_TALLY_BUDGET = 4e7
# A regression on the labels along directed edges has 4k² coefficients.
_DIRECTED_CLASSES = 50
# The columns that trees get of inputs other than numbers, of which they get all.
_LEADING, _DEGREES = slice(16), slice(6)
_BOOSTED_SCORES = ("short_walks", "harmonic", "even_walks")


class Learner(Protocol):
    """Scores for the nodes whose rows of the inputs it gets, and for the tested seeds."""

    @property
    def held_out(self) -> Floats: ...

    def __call__(self, rows: Mapping[str, Matrix]) -> Floats: ...


@dataclass(frozen=True, eq=False)
class _AsItIs:
    """An input that is a score already."""

    name: str
    held_out: Floats

    def __call__(self, rows: Mapping[str, Matrix]) -> Floats:
        return rows[self.name]


class Ensemble:
    """Grows by one source of evidence at a time. Parts that the priors switch off stay out."""

    def __init__(self, problem: NodeProblem, priors: ClassPriors, *, has_attributes: bool) -> None:
        self.problem, self.priors = problem, priors
        self.folds = draw_folds(problem, has_attributes=has_attributes)
        self.tested = np.concatenate([np.empty(0, dtype=int), *self.folds])
        self.truth = problem.labels[self.tested]
        counts = np.bincount(problem.labels[problem.seeds])
        self.base_rates = counts / counts.sum()
        self.inputs: dict[str, Score] = {}
        self.learners: dict[str, Learner] = {}
        self._of_graph: list[str] = []
        self._kinds: list[str] = []
        self._boosted: dict[str, slice | None] = {}
        logs = np.log(counts + priors.class_pseudocount)
        self._describe("base_rates", np.broadcast_to(logs, (problem.graph.n_nodes, logs.size)))
        self._take("base_rates")

    def add_graph(self, distances: Floats) -> None:
        """Learners of the labels around a node, and of its place in the graph."""
        problem = self.problem
        scores = label_scores(problem, self.folds, walk_length(problem, distances), self.priors)
        self.inputs |= scores
        for name in filter(self.priors.has, scores):
            self._take(name)
            self._of_graph.append(name)
        for name, columns in (structural_features(problem.graph) if self.folds else {}).items():
            self._describe(name, columns)
            if self.priors.has(name):
                self.learners[name] = self._regression([name])
                self._of_graph.append(name)
        classes = slice(int(problem.n_classes == 2), None)
        boosted = dict.fromkeys(_BOOSTED_SCORES, classes) | {"degree_ridge": _DEGREES}
        self._boosted |= {name: own for name, own in boosted.items() if name in self._of_graph}

    def add_attributes(self, kind: str, block: Block) -> None:
        problem, priors = self.problem, self.priors
        self._kinds.append(kind)
        views = attribute_views(problem.graph, block.coordinates, priors.restart)
        for view, values in views.items():
            self._describe(f"{kind}/{view}", values)
            if view != "diffused":
                self._boosted[f"{kind}/{view}"] = slice(None) if block.axes is None else _LEADING
        self._add_ridges(kind, _VIEWS_READ)
        name = f"{kind}/own"
        if block.axes is not None:
            self._describe(name := f"{kind}/columns", block.columns)
            self._boosted[name] = None
        if priors.has("screening"):
            found = screen(problem, name, block.columns, self.folds, priors.ridge_gain)
            self.learners[f"screening/{kind}"] = found
        affordable = problem.graph.n_links and step_cost(problem) <= _TALLY_BUDGET
        if priors.has("tallies") and block.axes is None and affordable:
            tallies = partial(tally_scores, attributes=block.coordinates)
            scores = cross_validate(problem, self.folds, lambda p: {"tallies": tallies(p)})
            if scores["tallies"].final.any():
                self.inputs |= scores
                self._take("tallies")

    def add_boosting(self) -> None:
        """Trees on nearly everything, and on a node's own numbers, whose interplay gets lost there.

        They get no regression's scores: left out one by one, those betray each label.
        """
        if not (self.priors.has("boosting") and self.folds):
            return
        rows = {name: self.inputs[name].held_out for name in self._boosted}
        own = {name: own for name, own in self._boosted.items() if name == "numbers/own"}
        for name, columns in {"boosting": self._boosted, "boosting/numbers": own}.items():
            if columns and (found := boost(rows, columns, self.truth, self.base_rates)):
                self.learners[name] = found

    def with_direction(self) -> Self:
        """A copy that also learns from which way the edges point."""
        directed = copy(self)
        directed.inputs, directed.learners = dict(self.inputs), dict(self.learners)
        directed._add_direction()
        return directed

    def add_joint(self) -> bool:
        """Add the regression on all that the graph says, and tell whether there is one."""
        if self._of_graph and self.priors.has("joint_ridge"):
            self.learners["joint_ridge"] = self._regression(self._of_graph)
        return "joint_ridge" in self.learners

    def _add_direction(self) -> None:
        if not self.priors.has("direction_ridge"):
            return
        links = self.problem.graph.arrows()
        self._describe("balance", direction.directed_degrees(links))
        names = ["balance"]
        if self.problem.n_classes <= _DIRECTED_CLASSES:
            labels = partial(direction.directed_labels, links=links)
            self.inputs |= cross_validate(self.problem, self.folds, lambda p: {"arrows": labels(p)})
            names.append("arrows")
        self.learners["direction_ridge"] = self._regression(names)
        self._of_graph = [*self._of_graph, *names]
        for kind in self._kinds:
            forth, back = direction.directed_means(links, self.inputs[f"{kind}/own"].final)
            self._describe(f"{kind}/forth", forth)
            self._describe(f"{kind}/back", back)
            self._add_ridges(kind, {"direction_ridge": ["forth", "back"]})

    def _add_ridges(self, kind: str, views_read: Mapping[str, list[str]]) -> None:
        """They also learn from a class's only label, which can't be tested."""
        labels, seeds = self.problem.labels, self.problem.seeds
        trained = np.append(self.tested, seeds[~np.isin(labels[seeds], self.truth)])
        one_hot = np.eye(self.problem.n_classes)[labels[trained]]

        def fitted(part: str) -> Learner:
            views = {f"{kind}/{v}": self.inputs[f"{kind}/{v}"].final for v in views_read[part]}
            features = {name: Score(values, values[trained]) for name, values in views.items()}
            found = regress(features, one_hot, self.priors.ridge_gain, _POWERS)
            return replace(found, held_out=found.held_out[: self.tested.size])

        parts = list(filter(self.priors.has, views_read))[::-1]  # The slowest first.
        self.learners |= zip(
            (f"{p}/{kind}" for p in parts), map_threads(fitted, parts), strict=True
        )

    def _describe(self, name: str, values: Matrix) -> None:
        self.inputs[name] = Score(values, values[self.tested])

    def _take(self, name: str) -> None:
        self.learners[name] = _AsItIs(name, self.inputs[name].held_out)

    def _regression(self, names: Iterable[str]) -> Learner:
        features = {name: self.inputs[name] for name in names}
        return regress(features, np.eye(self.problem.n_classes)[self.truth], self.priors.ridge_gain)
