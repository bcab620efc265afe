import numpy as np
import pandas as pd
import pytest

from graphfill.bench.config.loading import load_config
from graphfill.bench.judging.agreement import compare
from graphfill.bench.judging.curves import published_curves


def curve(x, value, std=np.nan, repetitions=1):
    return pd.DataFrame({"x": x, "value": value, "std": std, "repetitions": repetitions})


def test_errors_of_opposite_sign_do_not_cancel():
    result = compare(curve([1, 2], [0.4, 0.6]), curve([1, 2], [0.5, 0.5]), "classes", "accuracy")
    assert result.ours == pytest.approx(result.published)
    assert (result.gap, result.tolerance) == pytest.approx((0.1, 0.01))


def test_a_single_published_draw_takes_our_spread():
    result = compare(curve([1], 0.5, 0.1, 4), curve([1], 0.5), "classes", "accuracy")
    assert result.tolerance == pytest.approx(3 * 0.1 * np.sqrt(1 + 1 / 4) + 0.01)


def test_only_shared_points_count():
    ours = curve([0.1, 0.2, 0.3], [0.5, 0.0, 0.7])
    result = compare(ours, curve([0.1, 0.3, 0.4], [0.5, 0.7, 0.0]), "labeled_fraction", "accuracy")
    assert (result.points, result.gap) == (2, 0)
    assert compare(ours, curve([0.9], 1.0), "labeled_fraction", "accuracy") is None


@pytest.mark.parametrize(("power", "agrees"), [(1, True), (2, False)])
def test_times_agree_by_their_growth_whatever_the_machine(power, agrees):
    nodes = 100 * 2.0 ** np.arange(13)
    published = curve(nodes, 0.1 + 1e-6 * nodes)
    result = compare(curve(nodes, 1e-3 + 1e-8 * nodes**power), published, "nodes", "seconds")
    assert (result.published, result.ours) == pytest.approx((1, power), abs=0.01)
    assert (result.gap <= result.tolerance) == agrees


def test_every_published_flow_curve_belongs_to_a_figure():
    panels = [
        panel
        for figure in load_config({}).figures.values()
        for panel in figure.panels
        if panel.published and figure.section == "flows"
    ]
    assert sum(published_curves(panel)["series"].nunique() for panel in panels) == 42
