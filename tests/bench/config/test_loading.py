from pathlib import Path

import pytest

from graphfill.bench.config.loading import load_config
from graphfill.bench.jobs.plan import Plan
from graphfill.errors import InputError


@pytest.fixture(autouse=True)
def empty_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHFILL_MIRROR", str(tmp_path))


@pytest.mark.parametrize(("scale", "trials"), [("smoke", 2), ("standard", 7), ("paper", 70)])
def test_each_scale_sets_its_own_repetitions(scale, trials):
    assert load_config({"scale": scale}).sweep_of("planted").trials == trials


def test_the_grids_are_the_papers():
    config = load_config({})
    assert config.flows.fractions == tuple(percent / 100 for percent in range(1, 96))
    assert config.nodes.fractions == pytest.approx(
        [0.9 * 10 ** (-j / 5) for j in reversed(range(21))], rel=1e-3
    )


def test_later_layers_win_even_over_a_datasets_own_settings():
    Path("config.yaml").write_text("seed: 4\nnodes: {trials: 11}\ndatasets:\n")
    config = load_config({"seed": "5"})
    assert (config.seed, config.sweep_of("planted").trials) == (5, 11)
    assert config.sweep_of("planted").methods["DCEr"].parameters["scaling_factor"] == 100
    assert "cora" in config.datasets


def test_values_that_arrive_as_text_are_parsed():
    method = {"parameters": {"ridge": "1e-3"}}
    config = load_config({"strict": "false", "flows": {"methods": {"FlowSSL": method}}})
    assert config.strict is False
    assert config.flows.methods["FlowSSL"].parameters == {"ridge": 0.001}


def compared(**overrides):
    return {
        name: each.datasets for name, each in Plan(load_config(overrides), {}).comparisons.items()
    }


def test_only_may_name_a_comparison_or_its_datasets():
    assert compared(only="real-counts") == {"real-counts": ("la-traffic", "roanoke")}
    assert compared(only="eu-power") == {"published-benchmarks": ("eu-power",)}
    plan = Plan(load_config({"only": "gross-errors", "scale": "smoke"}), {"winnipeg": "Offline."})
    assert set(plan.datasets) == {"anaheim", "chicago", "la-traffic", "roanoke"}
    assert plan.swept("flows") == []
    assert "real-counts" not in compared(skip="real-counts")


def test_the_benchmarks_of_comparisons_enter_no_figure_and_no_smoke_run():
    plan, benchmarks = Plan(load_config({}), {}), {"la-traffic", "eu-power", "roanoke"}
    assert benchmarks <= plan.datasets.keys()
    assert not benchmarks & {name for figure in plan.figures.values() for name in figure.sources}
    assert not benchmarks & Plan(load_config({"scale": "smoke"}), {}).datasets.keys()


@pytest.mark.parametrize("entry", [None, {"task": "flows", "path": "mine.csv"}])
def test_a_shipped_dataset_may_be_removed_or_its_name_reused(entry):
    overrides = {"datasets": {"roanoke": entry}}
    assert compared(**overrides)["real-counts"] == ("la-traffic",)
    assert "agency-model" not in compared(**overrides)
    assert ("roanoke" in Plan(load_config(overrides), {}).swept("flows")) == bool(entry)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": ["roanoak"]}, "no dataset 'roanoak'.*Did you mean 'roanoke'"),
        ({"datasets": ["cora"]}, "no dataset 'cora' has `task: flows`"),
        ({"scores": ["rmes"]}, "Did you mean 'rmse'"),
        ({"splits": {"a": {"shrae": 0.5}}}, "Did you mean 'share'"),
        ({"splits": {"a": {"share": 0.5, "folds": 5}}}, "exactly one of"),
        ({"splits": {"a": {"seed_sets": True}}}, "`seed_sets` is not for flows"),
        ({"methods": {"Auto": {"without": "priors"}}}, "Did you mean 'prior'"),
        ({"methods": {"Auto": {"sensors": "RB"}}}, "leaves no choice"),
        ({"methods": {"Other": {"classifier": "Auto"}}}, "all be for flows, or all for classes"),
    ],
)
def test_a_mistake_in_a_comparison_is_named(change, message):
    with pytest.raises(InputError, match=f"comparisons.agency-model.*{message}"):
        load_config({"comparisons": {"agency-model": change}})


def test_a_list_selects_methods_and_null_removes_one():
    config = load_config(
        {"flows": {"methods": ["flowssl", "RB"]}, "nodes": {"methods": {"Holdout": None}}}
    )
    assert list(config.flows.methods) == ["FlowSSL", "RB"]
    assert config.flows.methods["RB"].imputer == "FlowSSL"
    assert "Holdout" not in config.sweep_of("movielens").methods


def test_a_list_selects_methods_for_datasets_with_settings_of_their_own():
    config = load_config({"nodes": {"methods": ["GS", "Holdout"]}})
    assert list(config.sweep_of("planted").methods) == ["GS", "Holdout"]
    assert list(config.sweep_of("pokec-gender").methods) == ["GS"]


def test_a_method_file_is_found_beside_another_config():
    Path("other").mkdir()
    Path("other/mine.py").touch()
    overrides = {"flows": {"methods": {"Mine": {"imputer": "mine.py:impute"}}}}
    config = load_config(overrides, [Path("other")])
    assert config.flows.methods["Mine"].imputer == f"{Path('other/mine.py')}:impute"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sacle": "smoke"}, r"sacle: unknown key. Did you mean 'scale'\?"),
        ({"scale": "smok"}, r"Did you mean 'smoke'\?"),
        ({"flows": {"trails": 3}}, r"flows.trails: unknown key. Did you mean 'trials'\?"),
        ({"flows": {"trials": 0}}, "flows.trials: .* greater than 0"),
        ({"flows": {"fractions": [0.5, 1.5]}}, "flows.fractions.1: .* less than 1"),
        ({"flows": {"fractions": {"cuont": 4}}}, r"Did you mean 'count'\?"),
        ({"flows": {"methods": ["FlowSL"]}}, r"Did you mean 'FlowSSL'\?"),
        ({"flows": {"methods": {"X": {"imputer": "Magic"}}}}, "Unknown method 'Magic'"),
        ({"flows": {"methods": {"X": {"imputer": "x.py:f"}}}}, "no file x.py"),
        ({"flows": {"methods": {"FlowSL": {"trials": 1}}}}, "needs an `imputer`"),
        ({"nodes": {"methods": {"X": {}}}}, "needs either an `estimator` or a `classifier`"),
        ({"nodes": {"methods": {"X": {"estimater": "DCE"}}}}, r"Did you mean 'estimator'\?"),
        ({"datasets": {"d": {"task": "nodes", "path": "e", "lables": "l"}}}, "mean 'labels'"),
        ({"datasets": {"d": {"path": "e"}}}, "datasets.d.task: this key is required"),
        ({"datasets": {"d": "roads.csv"}}, "datasets.d"),
        ({"datasets": {"planted": {"task": "nodes", "path": "e"}}}, "an experiment's name"),
        ({"flows": 3}, "flows: needs `key: value` lines"),
        ({"only": ["minesota"]}, r"only: .* Did you mean 'minnesota'\?"),
        ({"only": ["cora"]}, "'cora' is needed, but missing"),
        ({"strict": True}, "is needed, but missing"),
    ],
)
def test_a_mistake_gets_one_message_that_names_it(overrides, message):
    with pytest.raises(InputError, match=message):
        Plan.survey(load_config(overrides))


def test_broken_yaml_is_named_with_its_line():
    Path("config.yaml").write_text("seed: 1\nonly: [cora\n")
    with pytest.raises(InputError, match=r"config.yaml is not valid YAML.*line 2"):
        load_config({})


def test_offline_the_plan_keeps_what_needs_no_download():
    plan = Plan.survey(load_config({}))
    assert (plan.swept("flows"), plan.swept("nodes")) == (["minnesota"], ["planted"])
    assert "cora" in plan.skipped
    assert "fig3a-planted" in plan.figures
    assert "fig7a-cora" not in plan.figures
    assert Plan.load(plan.file) == plan


@pytest.mark.parametrize(("task", "dataset"), [("flows", "anaheim"), ("nodes", "movielens")])
@pytest.mark.parametrize("for_one_dataset", [False, True])
def test_a_users_grid_reaches_every_method(task, dataset, for_one_dataset):
    grid = {"fractions": [0.25], "trials": 12}
    layer = {f"{task}_per_dataset": {dataset: grid}} if for_one_dataset else {task: grid}
    sweep = load_config(layer).sweep_of(dataset)
    grids = {
        (method.fractions or sweep.fractions, method.trials or sweep.trials)
        for method in sweep.methods.values()
    }
    assert grids == {((0.25,), 12)}
    assert load_config({}).sweep_of(dataset).methods["Auto"].fractions


def test_a_methods_setting_does_not_bring_it_back_where_it_was_removed():
    config = load_config({"nodes": {"methods": {"Auto": {"trials": 10}}}})
    assert config.sweep_of("cora").methods["Auto"].trials == 10
    assert "Auto" not in config.sweep_of("pokec-gender").methods


def test_only_auto_on_the_papers_graphs_goes_without_attributes():
    mine = {"datasets": {"mine": {"task": "nodes", "path": "mine.npz"}}}
    config = load_config(mine | {"nodes": {"methods": {"Mine": {"classifier": "lab:classify"}}}})
    assert {"attributes", "directed"} <= set(config.sweep_of("cora").methods["Auto"].without)
    assert not config.sweep_of("cora").methods["Mine"].without
    assert not config.sweep_of("mine").methods["Auto"].without
