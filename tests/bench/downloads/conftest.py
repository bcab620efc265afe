import time

import pytest
from loopback import running_server

from graphfill.bench import downloads


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between retries, which are recorded instead of slept."""
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    monkeypatch.setattr(downloads, "STALL_SECONDS", 0.5)
    return seconds


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.delenv("GRAPHFILL_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with running_server() as server:
        yield server


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    (folder / "roads").mkdir(parents=True)
    monkeypatch.setenv("GRAPHFILL_MIRROR", str(folder))
    return folder


@pytest.fixture
def closed_url():
    with running_server() as server:
        return server.url("roads.csv")
