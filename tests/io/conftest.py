import os
from pathlib import Path

import pytest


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
