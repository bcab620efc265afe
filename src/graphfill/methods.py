"""Every built-in method by name. A function is imported only when it is asked for."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from graphfill.errors import InputError

# (graph, flow) -> flow
IMPUTERS = {
    "ZeroFill": "graphfill.flows.imputation:zero_fill",
    "LineGraph": "graphfill.flows.imputation:line_graph",
    "FlowSSL": "graphfill.flows.imputation:flow_ssl",
    "Auto": "graphfill.flows.auto.imputation:impute",
}

# (graph, budget, rng) -> edges, best first
SENSOR_CHOOSERS = {
    "Random": "graphfill.flows.sensors:random_edges",
    "RRQR": "graphfill.flows.rrqr:rrqr",
    "RB": "graphfill.flows.bisection:recursive_bisection",
    "Adaptive": "graphfill.flows.auto.sensors:adaptive",
}

# (labeled, rng) -> compatibility matrix, which LinBP then propagates
ESTIMATORS = {
    "MCE": "graphfill.nodes.compatibility:mce",
    "LCE": "graphfill.nodes.compatibility:lce",
    "DCE": "graphfill.nodes.compatibility:dce",
    "DCEr": "graphfill.nodes.compatibility:dcer",
    "Holdout": "graphfill.nodes.holdout:holdout",
    "Homophily": "graphfill.nodes.compatibility:homophily",
}

# (labeled, rng) -> each node's class
CLASSIFIERS = {
    "Harmonic": "graphfill.nodes.baselines:harmonic",
    "Poisson": "graphfill.nodes.baselines:poisson",
    "Auto": "graphfill.nodes.auto.classification:classify",
}


def canonical_name(name: str, registry: Mapping[str, str]) -> str:
    """The registry's spelling of `name`, which may come in any letter case."""
    for known in registry:
        if known.casefold() == name.casefold():
            return known
    raise InputError(f"Unknown method {name!r}. Choose from {', '.join(registry)}.")


def load_method(name: str, registry: Mapping[str, str]) -> Callable[..., Any]:
    return resolve_name(registry[canonical_name(name, registry)])
