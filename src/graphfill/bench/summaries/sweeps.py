"""A task's sweeps, seen as one comparison of methods on datasets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphfill.bench.config.fields import variant_name
from graphfill.bench.config.sweeps import FlowSweep, NodeSweep
from graphfill.bench.config.tables import TableSpec
from graphfill.bench.experiments.references import SEE_THE_TRUTH
from graphfill.bench.experiments.tables import FIXED
from graphfill.errors import InputError

Sweeps = Mapping[str, FlowSweep | NodeSweep]

_MOST_FRACTIONS = 10
FIXED_SPLITS = "The dataset's own splits"


def sweep_spec(task: str, sweeps: Sweeps) -> TableSpec:
    methods = {label: each for sweep in sweeps.values() for label, each in sweep.methods.items()}
    plain: dict[str, list[str]] = {}
    for name, sweep in sweeps.items():
        for label, method in sweep.methods.items():
            if "attributes" in getattr(method, "without", ()):
                plain.setdefault(label, []).append(name)
    notes = [f"{label} gets no attributes on {', '.join(names)}." for label, names in plain.items()]
    if any(sweep.score == "correlation" for sweep in sweeps.values()):
        notes.append("ρ is the correlation with the true flows, on read and hidden edges together.")
    unranked = tuple(name for name, m in methods.items() if m.functions[0] in SEE_THE_TRUTH)
    notes += [f"{name} is told the true compatibilities." for name in unranked]
    return TableSpec(
        task=task,
        title="Flows, by dataset" if task == "flows" else "Classes, by dataset",
        caption=" ".join(notes),
        datasets=tuple(sweeps),
        methods=tuple(methods),
        unranked=unranked,
        scores=(),
        scores_per_dataset={name: (sweep.score,) for name, sweep in sweeps.items()},
    )


def as_trials(table: pd.DataFrame, sweeps: Sweeps) -> pd.DataFrame:
    """The rows to tabulate, in order, with each variant of a method and each split named."""
    parts = [_named(own, sweeps[str(name)]) for name, own in table.groupby("dataset", sort=False)]
    if not parts:
        return table.assign(split="")
    return pd.concat(parts).sort_values(
        ["is_drawn", "order"], ascending=[False, True], kind="stable"
    )


def _named(table: pd.DataFrame, sweep: FlowSweep | NodeSweep) -> pd.DataFrame:
    fraction, methods = table["labeled_fraction"], sweep.methods
    if missing := set(sweep.tabulate or ()) - set(fraction):
        raise InputError(f"Config: tabulate: no method ran at the fraction {min(missing):g}.")
    percent = fraction.map(lambda share: f"{100 * share:.6g}%")
    if isinstance(sweep, FlowSweep):
        # Methods that choose which edges to read are no rivals to those that get random ones.
        is_drawn = table["method"].map(lambda label: sweep.methods[label].sensors == "Random")
        split = percent + np.where(is_drawn, " read", " read, on chosen edges")
        is_shown = pd.concat(_on_shown_fractions(own, sweep) for _, own in table.groupby(is_drawn))
    else:
        is_drawn = table["split"] != FIXED
        split = (percent + " labeled").where(is_drawn, FIXED_SPLITS)
        split = _with_values(split, table, list(sweep.vary))
        is_shown = _on_shown_fractions(table[is_drawn], sweep).reindex(table.index, fill_value=True)
    names = pd.concat(
        _with_values(own["method"], own, list(methods[str(label)].vary))
        for label, own in table.groupby("method")
    )
    rank = table["method"].map(list(methods).index)
    named = table.assign(method=names, split=split, is_drawn=is_drawn, rank=rank)
    return named.assign(order=fraction.where(split != FIXED_SPLITS, 1))[is_shown[table.index]]


def _with_values(names: pd.Series, table: pd.DataFrame, columns: list[str]) -> pd.Series:
    if not columns:
        return names
    values = table[columns].to_dict("records")
    return pd.Series(list(map(variant_name, names, values)), names.index)


def _on_shown_fractions(table: pd.DataFrame, sweep: FlowSweep | NodeSweep) -> pd.Series:
    """By default those that most methods share, and more until each method has some."""
    shown, left = list(sweep.tabulate or ()), table
    while not sweep.tabulate and not left.empty:
        counts = left.groupby("labeled_fraction")["method"].nunique()
        shared = counts.index[counts == counts.max()]
        picked = np.linspace(0, len(shared) - 1, min(len(shared), _MOST_FRACTIONS)).round()
        shown.extend(shared[picked.astype(int)])
        left = left[~left["method"].isin(left["method"][left["labeled_fraction"].isin(shown)])]
    return table["labeled_fraction"].isin(shown)
