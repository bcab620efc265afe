import pytest

from graphfill.bench.jobs import fingerprint as module


def fingerprint(reference):
    """As a new run would find it."""
    for cached in (module.digest, module._users_files):
        cached.cache_clear()
    return module.fingerprint([], [reference])


@pytest.mark.parametrize(
    ("reference", "statement"),
    [
        ("lab/mine.py:impute", "import helper"),
        ("lab/mine.py:impute", "def impute():\n    import lab.helper"),
        ("lab/mine.py:impute", "from between import *"),
        ("lab.mine:impute", "from lab.helper import SCALE"),
        ("lab.mine:impute", "from . import helper"),
    ],
)
def test_a_method_follows_the_files_that_it_imports_and_no_others(
    reference, statement, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab").mkdir()
    sources = {"mine": statement, "between": "import helper, mine", "helper": "", "other": ""}
    for name, source in sources.items():
        (tmp_path / f"lab/{name}.py").write_text(source)
    first = fingerprint(reference)
    (tmp_path / "lab/other.py").write_text("SCALE = 2")
    assert fingerprint(reference) == first
    (tmp_path / "lab/helper.py").write_text("SCALE = 2")
    assert fingerprint(reference) != first
