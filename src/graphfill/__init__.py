"""Fill in what was not measured on a network: flows on edges, classes on nodes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphfill.api.classes import ClassResult, classify_nodes
    from graphfill.api.flows import FlowResult, impute_flows
    from graphfill.api.labels import LabelResult, select_nodes
    from graphfill.api.maps import InteractiveMap
    from graphfill.api.rates import RatesResult, fair_rates
    from graphfill.api.results import Result
    from graphfill.api.sensors import SensorResult, select_sensors
    from graphfill.flows.auto.priors import FlowPriors
    from graphfill.io.options import ReadOptions
    from graphfill.nodes.auto.priors import ClassPriors
    from graphfill.support.progress import show_progress

__all__ = [
    "ClassPriors",
    "ClassResult",
    "FlowPriors",
    "FlowResult",
    "InteractiveMap",
    "LabelResult",
    "RatesResult",
    "ReadOptions",
    "Result",
    "SensorResult",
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
    "ClassResult": "api.classes",
    "FlowPriors": "flows.auto.priors",
    "FlowResult": "api.flows",
    "InteractiveMap": "api.maps",
    "LabelResult": "api.labels",
    "RatesResult": "api.rates",
    "ReadOptions": "io.options",
    "Result": "api.results",
    "SensorResult": "api.sensors",
    "classify_nodes": "api.classes",
    "fair_rates": "api.rates",
    "impute_flows": "api.flows",
    "select_nodes": "api.labels",
    "select_sensors": "api.sensors",
    "show_progress": "support.progress",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"graphfill.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
