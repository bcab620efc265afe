import tomllib
from importlib.metadata import version

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from graphfill.bench.config.loading import load_config
from graphfill.cli.project import init_project
from graphfill.errors import InputError
from graphfill.support.resources import shipped


def test_a_new_project_has_the_shipped_settings_and_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    defaults = load_config({})
    folder = tmp_path / "mon réseau"
    assert init_project(folder) == folder / "config.yaml"
    monkeypatch.chdir(folder)
    assert load_config({}) == defaults
    examples = {path.name for path in shipped("data/examples").iterdir()}
    assert {path.name for path in (folder / "data/examples").iterdir()} == examples


def test_a_config_is_never_overwritten(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 5")
    with pytest.raises(InputError, match="already exists"):
        init_project(tmp_path)
    assert (tmp_path / "config.yaml").read_text() == "seed: 5"


def test_the_lock_pins_every_dependency_within_its_bounds(pytestconfig):
    root = pytestconfig.rootpath
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    locked = map(Requirement, (root / "requirements.lock").read_text().splitlines())
    pins = {pin.name: str(pin.specifier).removeprefix("==") for pin in locked}
    for group in [project["dependencies"], *project["optional-dependencies"].values()]:
        for needed in map(Requirement, group):
            assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_the_citation_names_this_version(pytestconfig):
    citation = yaml.safe_load((pytestconfig.rootpath / "CITATION.cff").read_bytes())
    assert citation["version"] == version("graphfill")
