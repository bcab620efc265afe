import importlib.util

import numpy as np
import pytest
from numba.core import caching

from graphfill.support.kernel_store import cached_njit


@pytest.fixture
def start(tmp_path):
    """Compile a kernel as a new process would."""

    def kernel(source="def scaled(x):\n    return x * FACTOR\nFACTOR = 2"):
        path = tmp_path / "kernels.py"
        path.write_text(source)
        spec = importlib.util.spec_from_file_location("graphfill", path)
        module = importlib.util.module_from_spec(spec)
        exec(compile(source, path, "exec"), vars(module))
        return cached_njit(module.scaled)

    return kernel


def test_each_signature_is_one_file_which_a_later_process_loads(start, tmp_path):
    one, other = start(), start()
    assert (one(2), other(0.25)) == (4, 0.5)
    assert [path.suffix for path in tmp_path.glob("__pycache__/*")] == [".nbc", ".nbc"]
    later = start()
    assert (later(2), later(0.25)) == (4, 0.5)
    assert not later.stats.cache_misses


def test_an_edited_source_is_compiled_again(start):
    assert start()(2) == 4
    assert start("def scaled(x):\n    return x * FACTOR\nFACTOR = 3")(2) == 6


def test_a_file_that_was_cut_short_is_compiled_again(start, tmp_path):
    start()(2)
    (file,) = tmp_path.glob("__pycache__/*")
    file.write_bytes(file.read_bytes()[:100])
    assert start()(2) == 4


def test_kernels_run_with_nowhere_to_cache_them(start, monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert start()(np.float64(2)) == 4
