"""Fill in what was not measured on a network: flows on edges, classes on nodes."""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphfill.api.classes import classify_nodes
    from graphfill.api.flows import impute_flows
    from graphfill.api.labels import select_nodes
    from graphfill.api.rates import fair_rates
    from graphfill.api.sensors import select_sensors
    from graphfill.flows.auto.priors import FlowPriors
    from graphfill.nodes.auto.priors import ClassPriors
    from graphfill.support.progress import show_progress

__all__ = [
    "ClassPriors",
    "FlowPriors",
    "classify_nodes",
    "fair_rates",
    "impute_flows",
    "select_nodes",
    "select_sensors",
    "show_progress",
]

# Each is imported on first use, so that the Snakefile loads no numerics, and a pipeline job can
# limit the threads of NumPy before it loads.
_MODULES = {
    "ClassPriors": "nodes.auto.priors",
    "FlowPriors": "flows.auto.priors",
    "classify_nodes": "api.classes",
    "fair_rates": "api.rates",
    "impute_flows": "api.flows",
    "select_nodes": "api.labels",
    "select_sensors": "api.sensors",
    "show_progress": "support.progress",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"graphfill.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
