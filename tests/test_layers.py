"""Data flows one way: reader → network → numerics → table → figure. Imports never run ahead."""

import ast
from pathlib import Path

import pytest

import graphfill

PACKAGE = Path(graphfill.__file__).parent
# What each subpackage may import, besides itself and the modules at the top of the package.
MAY_IMPORT = {
    "linalg": [],
    "flows": ["linalg"],
    "nodes": ["linalg"],
    "datasets": ["flows.knowledge", "nodes.labeled"],
    "config": ["datasets.options"],
    "experiments": ["config", "datasets", "flows", "nodes"],
    "pipeline": ["config", "datasets.download"],
    "plots": ["config", "datasets", "experiments", "flows", "nodes", "pipeline.plan"],
    "api": ["datasets", "flows", "nodes", "plots"],
    "cli": ["api", "datasets.options"],
}
# Downloads are described by the config alone, and no reader calls them.
MAY_ALSO_IMPORT = {"datasets/download.py": ["config.datasets"]}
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
    for file, name in imports_of(f"{subpackage}/**/*.py"):
        allowed = [subpackage, *MAY_IMPORT[subpackage], *MAY_ALSO_IMPORT.get(file, [])]
        if is_within(name, SUBPACKAGES, "graphfill."):
            assert is_within(name, allowed, "graphfill."), f"{file} imports {name}"


def test_the_shared_modules_import_no_subpackage():
    for file, name in imports_of("[!_]*.py"):
        assert not is_within(name, SUBPACKAGES, "graphfill."), f"{file} imports {name}"


@pytest.mark.parametrize("subpackage", ["linalg", "flows", "nodes"])
def test_numerics_know_nothing_of_files_tables_or_figures(subpackage):
    foreign = ["graphfill.files", "matplotlib", "os", "pandas", "pathlib", "pyarrow", "pydantic"]
    for file, name in imports_of(f"{subpackage}/**/*.py"):
        assert not is_within(name, foreign), f"{file} imports {name}"


@pytest.mark.parametrize(
    ("part", "later"), [("tables", ["joins", "formats", "network"]), ("joins", ["formats"])]
)
def test_tables_come_before_joins_and_joins_before_formats(part, later):
    for file, name in imports_of(f"datasets/{part}/*.py"):
        assert not is_within(name, later, "graphfill.datasets."), f"{file} imports {name}"


def test_only_the_kernel_store_imports_numba_and_nothing_imports_snakemake():
    users = {file for file, n in imports_of("**/*.py") if is_within(n, ["numba", "snakemake"])}
    assert users == {"kernel_store.py"}


def test_no_subpackage_imports_in_its_init_which_rerun_hashes_would_miss():
    assert {file for file, _ in imports_of("*/**/__init__.py")} == {"cli/__init__.py"}
