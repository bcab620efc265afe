import os
from pathlib import Path

import pytest

from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    """Save bytes, or text with " / " between its lines, and return the path."""

    def save(content, name="edges.csv"):
        if isinstance(content, str):
            content = (content.replace(" / ", "\n") + "\n").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.fixture
def mirror():
    folder = Path(os.environ.get("GRAPHFILL_MIRROR", ""))
    if not (folder / "sources.csv").exists():
        pytest.skip("GRAPHFILL_MIRROR names no mirror of the datasets")
    return folder


@pytest.fixture
def line(write):
    """A reservoir, then pipes P1, P2 and P3 to junctions that draw 5 L/s, and 15 from 06:00."""
    return write(
        "[JUNCTIONS] / A 0 10 day / B 0 10 day / C 0 10 day / [RESERVOIRS] / R 50 / [PIPES] / "
        "P1 R A 100 300 100 / P2 A B 100 300 100 / P3 B C 100 300 100 / [PATTERNS] / day 0.5 1.5 / "
        "[TIMES] / Duration 12:00 / Pattern Timestep 6:00 / [OPTIONS] / Units LPS",
        "line.inp",
    )


@pytest.fixture
def read(write):
    """Read a network and its readings, either of which may be a file's text."""

    def read(edges, readings=None, nodes=None, nonnegative=None, **options):
        edges, readings, nodes = (
            write(source, f"{name}.csv") if isinstance(source, str | bytes) else source
            for name, source in {"edges": edges, "meters": readings, "nodes": nodes}.items()
        )
        return read_network(
            edges, ReadOptions(**options), readings=readings, nodes=nodes, nonnegative=nonnegative
        )

    return read
