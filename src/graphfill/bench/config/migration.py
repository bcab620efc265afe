"""What version 0.1 wrote otherwise: the names of built-in functions, and the column `accuracy`."""

import logging
import re
from pathlib import Path

import pandas as pd

logger = logging.getLogger(__name__)

_OLD_SWEEP = {"dataset", "method", "labeled_fraction", "trial", "accuracy"}
_SCORED_BY_THE_PLAIN_SHARE = ("planted", "fig6f", "fig6g")

_STUDY_OR_DRAWER = re.compile(
    r"graphfill\.(?:experiments\.(?:flow|node)_studies|plots\.(?:curves|studies)):(\w+?)(?:_figure)?"
)
_METHODS = {
    "flows.auto.imputation:impute": "Auto",
    "flows.auto.sensors:adaptive": "Adaptive",
    "flows.bisection:recursive_bisection": "RB",
    "flows.imputation:flow_ssl": "FlowSSL",
    "flows.imputation:line_graph": "LineGraph",
    "flows.imputation:zero_fill": "ZeroFill",
    "flows.rrqr:rrqr": "RRQR",
    "flows.sensors:random_edges": "Random",
    "nodes.auto.classification:classify": "Auto",
    "nodes.baselines:harmonic": "Harmonic",
    "nodes.baselines:poisson": "Poisson",
    "nodes.compatibility:dce": "DCE",
    "nodes.compatibility:dcer": "DCEr",
    "nodes.compatibility:homophily": "Homophily",
    "nodes.compatibility:lce": "LCE",
    "nodes.compatibility:mce": "MCE",
    "nodes.holdout:holdout": "Holdout",
    "experiments.references:chance": "Chance",
    "experiments.references:explicit_power": "ExplicitPower",
    "experiments.references:factorized": "Factorized",
    "experiments.references:global_minimum": "GlobalMinimum",
    "experiments.references:gold_standard": "GS",
    "experiments.references:heuristic": "Heuristic",
    "experiments.references:labeled_edges": "LabeledEdges",
    "experiments.references:path_entry": "PathEntry",
    "experiments.references:propagation": "LinBP",
    "experiments.references:radius": "SpectralRadius",
    "experiments.references:true_power": "TruePower",
}


def current_name(function: str) -> str:
    """The name of the built-in function that was at this place, or else `function` itself."""
    if match := _STUDY_OR_DRAWER.fullmatch(function):
        return match[1]
    package, _, place = function.partition(".")
    return _METHODS.get(place, function) if package == "graphfill" else function


def with_scores_named(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """An old sweep's `accuracy` held whichever score its config chose, without saying which."""
    is_old = _OLD_SWEEP.issubset(table) and {"split", "balanced_accuracy"}.isdisjoint(table)
    if not is_old or path.parent.name == "studies":
        return table
    logger.warning(
        "%s is of an earlier version. Its `accuracy` is read as that version's defaults filled it: "
        "as `balanced_accuracy`, but for %s. Run the pipeline to get both scores.",
        path,
        ", ".join(_SCORED_BY_THE_PLAIN_SHARE),
    )
    is_plain, score = table["dataset"].isin(_SCORED_BY_THE_PLAIN_SHARE), table["accuracy"]
    return table.assign(accuracy=score.where(is_plain), balanced_accuracy=score.mask(is_plain))
