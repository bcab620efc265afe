"""The configs and tables of version 0.1 still open, and mean what they meant."""

import pytest

from graphfill.bench.config.loading import load_config
from graphfill.bench.config.migration import current_name
from graphfill.bench.experiments.studies import STUDIES
from graphfill.bench.experiments.tables import read_table
from graphfill.bench.figures.drawing import DRAWERS

RELEASED_STUDIES = {
    "flow_studies": "two_problems reconstruction sensor_choices spectral_bases spectral_energy "
    "exact_recovery perturbed_recovery exchange_rates",
    "node_studies": "compatibilities path_enumeration",
}
RELEASED_DRAWERS = {
    "curves": "curves trade_off",
    "studies": "two_problems reconstruction sensors bases energy fair_rates compatibilities",
}


def test_every_released_study_and_drawer_is_found():
    for module, names in RELEASED_STUDIES.items():
        for name in names.split():
            assert STUDIES[current_name(f"graphfill.experiments.{module}:{name}")].__name__ == name
    for module, names in RELEASED_DRAWERS.items():
        for name in (f"{name}_figure" for name in names.split()):
            assert DRAWERS[current_name(f"graphfill.plots.{module}:{name}")].__name__ == name


def test_a_released_config_means_what_it_meant():
    def config(study, drawer, imputer, sensors, estimator):
        figure = {"section": "flows", "title": "", "caption": "", "draw": drawer}
        return {
            "studies": {"mine": {"function": study}},
            "figures": {"mine": figure},
            "flows": {"methods": {"Mine": {"imputer": imputer, "sensors": sensors}}},
            "nodes": {"methods": {"Mine": {"estimator": estimator}}},
        }

    released = config(
        "graphfill.experiments.flow_studies:spectral_bases",
        "graphfill.plots.studies:bases_figure",
        "graphfill.flows.imputation:line_graph",
        "graphfill.flows.bisection:recursive_bisection",
        "graphfill.experiments.references:gold_standard",
    )
    today = config("spectral_bases", "bases", "LineGraph", "RB", "GS")
    assert load_config(released) == load_config(today)


@pytest.mark.parametrize("own", ["mine.py:bases_figure", "lab.flows.rrqr:rrqr", "flows.rrqr:rrqr"])
def test_a_users_function_keeps_its_name(own):
    assert current_name(own) == own


def test_an_old_tables_mean_over_classes_is_not_read_as_the_plain_share(tmp_path, caplog):
    path = tmp_path / "accuracy.csv"
    path.write_text(
        "dataset,method,labeled_fraction,trial,accuracy\ncora,GS,0.9,0,0.7\nplanted,GS,0.9,0,0.9\n"
    )
    scores = read_table(path)[["accuracy", "balanced_accuracy"]]
    assert scores.fillna(-1).to_numpy().tolist() == [[-1, 0.7], [0.9, -1]]
    assert "earlier version" in caplog.text


def test_a_released_configs_grids_keep_their_meaning():
    coarse = {"classifier": "Auto", "fractions": [0.09], "trials": 2}
    nodes = {"fractions": [0.009, 0.09], "trials": 3, "methods": {"Auto": coarse}}
    sweep = load_config({"nodes": nodes}).sweep_of("cora")
    auto = sweep.methods["Auto"]
    assert (sweep.trials, auto.trials, auto.fractions) == (3, 2, (0.09,))
    assert "attributes" in auto.without
