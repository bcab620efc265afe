"""The public names explain themselves: their examples run, and their types are real."""

import doctest
import inspect
import subprocess
import sys
from dataclasses import fields
from typing import Any, get_type_hints

import pytest

import graphfill

PUBLIC = {name: getattr(graphfill, name) for name in graphfill.__all__}
FUNCTIONS = [name for name, member in PUBLIC.items() if inspect.isfunction(member)]
METHODS = [
    method
    for result in graphfill.Result.__subclasses__()
    for name, method in inspect.getmembers(result, inspect.isfunction)
    if not name.startswith("_") and name != "plot"  # Its Figure would need matplotlib.
]


@pytest.mark.parametrize("name", [*FUNCTIONS, "FlowPriors", "ClassPriors"])
def test_the_example_in_a_docstring_runs_on_its_own(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed


def test_every_argument_and_answer_has_a_type_that_resolves():
    for function in [*(PUBLIC[name] for name in FUNCTIONS), *METHODS]:
        hints = get_type_hints(function)
        assert set(hints) == {*inspect.signature(function).parameters, "return"} - {"self"}
        assert Any not in hints.values(), function


def test_the_types_import_no_library_of_their_own():
    script = "from graphfill import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "graphfill.api.types" in loaded
    assert not {"geopandas", "matplotlib", "networkx", "torch"} & set(loaded)


def test_help_explains_every_reading_option():
    for option in fields(graphfill.ReadOptions):
        assert f"{option.name}: {option.metadata['description']}" in graphfill.ReadOptions.__doc__


@pytest.mark.parametrize("priors", [graphfill.FlowPriors, graphfill.ClassPriors])
def test_priors_stay_hashable_when_given_a_plain_set(priors):
    assert hash(priors(without=set())) == hash(priors())
