"""Data flows one way: file → problem → method → estimate → table. Imports never run ahead."""

import ast
from pathlib import Path

import pytest

import graphfill

PACKAGE = Path(graphfill.__file__).parent
# What each subpackage may import, besides itself, `support` and the modules at the top.
MAY_IMPORT = {
    "support": [],
    "linalg": [],
    "flows": ["linalg"],
    "nodes": ["linalg"],
    "io": ["flows.protocols"],
    "plots": ["io", "flows", "nodes"],
    "api": ["io", "flows", "nodes", "plots"],
    "cli": ["api", "io"],
    "bench": ["io", "flows", "nodes", "plots"],
}
SUBPACKAGES = [path.parent.name for path in sorted(PACKAGE.glob("*/__init__.py"))]


def imports(path):
    """The dotted name of everything that the file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_within(name, modules, prefix=""):
    return any(f"{name}.".startswith(f"{prefix}{module}.") for module in modules)


def imports_of(pattern):
    paths = sorted(PACKAGE.glob(pattern))
    assert paths
    return [(path.relative_to(PACKAGE).as_posix(), n) for path in paths for n in imports(path)]


@pytest.mark.parametrize("subpackage", SUBPACKAGES)
def test_a_subpackage_imports_only_the_layers_before_it(subpackage):
    allowed = [subpackage, "support", *MAY_IMPORT[subpackage]]
    for file, name in imports_of(f"{subpackage}/**/*.py"):
        if is_within(name, SUBPACKAGES, "graphfill."):
            assert is_within(name, allowed, "graphfill."), f"{file} imports {name}"


def test_the_modules_at_the_top_import_only_support():
    for file, name in imports_of("[!_]*.py"):
        if is_within(name, SUBPACKAGES, "graphfill."):
            assert is_within(name, ["graphfill.support"]), f"{file} imports {name}"


@pytest.mark.parametrize("subpackage", ["linalg", "flows", "nodes"])
def test_numerics_know_nothing_of_files_tables_or_figures(subpackage):
    foreign = ["graphfill.support.files", "matplotlib", "os", "pandas", "pathlib", "pyarrow"]
    for file, name in imports_of(f"{subpackage}/**/*.py"):
        assert not is_within(name, foreign), f"{file} imports {name}"


@pytest.mark.parametrize(
    ("part", "later"), [("tables", ["joins", "formats", "network"]), ("joins", ["formats"])]
)
def test_tables_come_before_joins_and_joins_before_formats(part, later):
    for file, name in imports_of(f"io/{part}/*.py"):
        assert not is_within(name, later, "graphfill.io."), f"{file} imports {name}"


def test_nothing_imports_snakemake():
    assert not [file for file, name in imports_of("**/*.py") if is_within(name, ["snakemake"])]
