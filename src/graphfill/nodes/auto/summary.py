"""The sentences in which Auto says how well it did, and on what."""

from collections.abc import Iterator, Mapping

import numpy as np

from graphfill.estimates import COVERAGE, Evidence
from graphfill.nodes.auto.calibration import Calibration
from graphfill.support.wording import listed

# Smaller shares are not worth a mention.
_NOTABLE = 0.05
_ATTRIBUTES_NAMED = 5


def on_accuracy(
    found: Calibration, informative: bool | None, has_attributes: bool
) -> Iterator[str]:
    if np.isnan(found.accuracy) and not found.n_unlike:
        yield (
            "There are too few labels to cross-validate, so the estimates rest on the pattern of "
            f"the edges{' and the attributes' * has_attributes} and are unchecked."
        )
        return
    if informative is None:
        yield "There are too few labels to tell a pattern from luck."
    elif not informative:
        subject = "the graph and the attributes tell" if has_attributes else "the graph tells"
        yield (
            f"As far as these labels show, {subject} nothing about the classes: "
            "treat the estimates as guesses."
        )
    if found.n_unlike:
        yield (
            f"The labels are no fair sample: {found.n_unlike:,} of the other nodes are of a kind "
            "that has hardly any. Their probabilities are lowered, and no accuracy can be stated "
            "for them. Label some nodes at random to check."
        )
    if not np.isnan(found.accuracy):
        low, high = found.interval
        yield (
            f"Cross-validated accuracy: {found.accuracy:.0%} ({COVERAGE:.0%} interval: {low:.0%} "
            f"to {high:.0%}), against {found.majority_accuracy:.0%} for always naming the "
            "commonest class."
        )
    if found.is_shifted:
        yield (
            "The classes' shares among the labels seem not to be those among the other nodes, so "
            "the probabilities follow estimated shares. If you know them, give class_shares."
        )


def on_evidence(kinds: Mapping[Evidence, float], attributes: Mapping[str, float]) -> Iterator[str]:
    notable = {kind: share for kind, share in kinds.items() if share >= _NOTABLE}
    sources = {
        "the graph": any(kind != "own attributes" for kind in notable),
        "the attributes": any(kind.endswith("attributes") for kind in notable),
    }
    if not (used := [source for source, is_used in sources.items() if is_used]):
        return
    parts = ", ".join(f"{kind} {share:.0%}" for kind, share in notable.items())
    yield f"The estimates rest on {listed(used)}: {parts}."
    if sources["the attributes"]:
        leading = list(attributes.items())[:_ATTRIBUTES_NAMED]
        if named := [name for name, share in leading if share > leading[0][1] / 5]:
            yield f"The attributes that matter most: {listed(named)}."
    elif attributes:
        yield "The attributes add next to nothing."
