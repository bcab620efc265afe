"""Fill in what was not measured on a network: flows on edges, classes on nodes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphfill.api.classes import classify_nodes
    from graphfill.api.flows import impute_flows
    from graphfill.api.rates import fair_rates
    from graphfill.api.sensors import select_sensors
    from graphfill.api.ticker import show_progress

__all__ = ["classify_nodes", "fair_rates", "impute_flows", "select_sensors", "show_progress"]

# Each is imported on first use, so that a job loads only its own libraries.
_MODULES = {
    "classify_nodes": "classes",
    "fair_rates": "rates",
    "impute_flows": "flows",
    "select_sensors": "sensors",
    "show_progress": "ticker",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"graphfill.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
