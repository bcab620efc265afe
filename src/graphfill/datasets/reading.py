"""Read a network from any source, with whatever is joined to it."""

from typing import Any

from graphfill.datasets.network import Network
from graphfill.datasets.options import DEFAULTS, ReadOptions


def read_network(
    source: Any, options: ReadOptions = DEFAULTS, *, readings: Any = None, nodes: Any = None
) -> Network:
    """A network for flow jobs, from a path, a DataFrame, a networkx graph or a SciPy matrix."""
    raise NotImplementedError


def read_labeled_network(
    source: Any, options: ReadOptions = DEFAULTS, *, labels: Any = None, nodes: Any = None
) -> Network:
    """A network for node jobs. Without `labels`, they come from the network's own file."""
    raise NotImplementedError
