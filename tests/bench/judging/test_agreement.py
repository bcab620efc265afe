import numpy as np
import pandas as pd
import pytest
from scipy import stats

from graphfill.bench.config.figures import Panel
from graphfill.bench.config.loading import load_config
from graphfill.bench.jobs.plan import Plan
from graphfill.bench.judging.agreement import compare
from graphfill.bench.judging.curves import our_curves, published_curves
from graphfill.bench.judging.scorecard import score_figures

PANELS = [
    panel
    for figure in load_config({}).figures.values()
    for panel in figure.panels
    if panel.published
]


def curve(x, value, std=np.nan, repetitions=1):
    columns = {"x": x, "value": value, "std": std, "repetitions": repetitions}
    return pd.DataFrame(columns).assign(serial_correlation=0)


def judged(ours, published):
    return compare(ours, published, "classes", "accuracy")


def summed_up(runs):
    """The curve of an array of trials by points."""
    table = pd.DataFrame(runs, columns=np.arange(runs.shape[1]) + 1).rename_axis("trial")
    table = table.melt(var_name="classes", value_name="accuracy", ignore_index=False).reset_index()
    return our_curves(Panel(x="classes", y="accuracy"), table.assign(method="M").infer_objects())


def test_errors_of_opposite_sign_do_not_cancel():
    result = judged(curve([1, 2], [0.4, 0.6], 0, 5), curve([1, 2], [0.5, 0.5]))
    assert result.ours == pytest.approx(result.published)
    assert (result.gap, result.tolerance) == pytest.approx((0.1, 0.01))
    assert result.verdict == "differs"


def test_at_one_point_the_rule_is_students_two_tests():
    result = judged(curve([1], 0.52, 0.03, 12), curve([1], 0.5, 0.03, 8))
    at_the_bound = stats.ttest_ind_from_stats(
        0.52, 0.03, 12, 0.5 + result.gap_at_most, 0.03, 8, alternative="less"
    )
    at_the_tolerance = stats.ttest_ind_from_stats(result.tolerance - 0.01, 0.03, 12, 0, 0.03, 8)
    assert (at_the_bound.pvalue, at_the_tolerance.pvalue) == pytest.approx((0.05, 0.01))


def test_a_single_published_draw_takes_our_spread():
    result = judged(curve([1], 0.5, 0.1, 4), curve([1], 0.5))
    assert result.gap_at_most == pytest.approx(stats.t.ppf(0.95, 3) * 0.1 * np.sqrt(1 + 1 / 4))


@pytest.mark.parametrize(
    ("std", "runs", "verdict"),
    [(0.2, 5, "inconclusive"), (0.2, 500, "reproduced"), (np.nan, 1, "inconclusive")],
)
def test_noise_makes_a_small_gap_inconclusive_and_more_runs_settle_it(std, runs, verdict):
    assert judged(curve([1], 0.51, std, runs), curve([1], 0.5, std, runs)).verdict == verdict


@pytest.mark.parametrize("together", [0, 0.5, 1])
def test_both_wrong_verdicts_are_rare_however_a_trials_points_move_together(together):
    rng = np.random.default_rng(0)

    def simulated(level):
        shared, own = rng.normal(size=(10, 1)), rng.normal(size=(10, 8))
        return summed_up(level + 0.04 * (together**0.5 * shared + (1 - together) ** 0.5 * own))

    curves = [simulated(0.5) for _ in range(101)]
    pairs = list(zip(curves[1:], curves, strict=False))
    equal = [judged(ours, theirs).verdict for ours, theirs in pairs]
    at_the_margin = [
        judged(ours.eval("value = value + 0.05"), theirs).verdict for ours, theirs in pairs
    ]
    assert equal.count("differs") <= 2 and equal.count("reproduced") >= 60
    assert at_the_margin.count("reproduced") <= stats.binom.ppf(0.99, len(pairs), 0.05)


@pytest.mark.parametrize("shift", [-0.1, 0.1])
@pytest.mark.parametrize(("std", "runs"), [(0, 1000), (0.02, 10), (0.3, 3)])
def test_no_published_curve_is_reproduced_by_itself_moved_by_a_tenth(shift, std, runs):
    verdicts = []
    for panel in PANELS:
        if panel.y not in ("seconds", "scaling_factor"):
            for _, published in published_curves(panel).groupby("series"):
                moved = curve(published["x"], published["value"] + shift, std, runs)
                verdicts.append(compare(moved, published, panel.x, panel.y).verdict)
    assert len(verdicts) > 130 and "reproduced" not in verdicts


def test_only_shared_points_count():
    ours = curve([0.1, 0.2, 0.3], [0.5, 0.0, 0.7])
    result = compare(ours, curve([0.1, 0.3, 0.4], [0.5, 0.7, 0.0]), "labeled_fraction", "accuracy")
    assert (result.points, result.gap) == (2, 0)
    assert compare(ours, curve([0.9], 1.0), "labeled_fraction", "accuracy") is None


@pytest.mark.parametrize(
    ("power", "spread", "verdict"),
    [(1, 0.02, "reproduced"), (2, 0.02, "differs"), (1, 1, "inconclusive"), (2, 1, "inconclusive")],
)
def test_times_agree_by_their_growth_whatever_the_machine(power, spread, verdict):
    nodes = 100 * 2.0 ** np.arange(13)
    theirs, own = 0.1 + 1e-6 * nodes, 1e-3 + 1e-8 * nodes**power
    ours, published = (curve(nodes, seconds, spread * seconds, 3) for seconds in (own, theirs))
    result = compare(ours, published, "nodes", "seconds")
    assert (result.published, result.ours) == pytest.approx((1, power), abs=0.01)
    assert result.verdict == verdict


def test_every_published_flow_curve_belongs_to_a_figure():
    panels = [panel for panel in PANELS if panel.published.file.startswith("flows")]
    assert sum(published_curves(panel)["series"].nunique() for panel in panels) == 42


def test_a_curve_that_two_figures_show_is_counted_once(tmp_path):
    figures = {
        name: figure
        for name, figure in load_config({}).figures.items()
        if "fig6k" in figure.sources
    }
    score_figures(figures, {"fig6k": "Skipped."}, [], tmp_path / "scorecard.csv")
    methods = pd.read_csv(tmp_path / "scorecard.csv")["method"]
    assert len(figures) == 2 and len(methods) == methods.nunique() == 7


def test_the_planned_figures_keep_the_names_of_the_published_curves():
    config = load_config({})
    for name, figure in Plan(config, {}).all_figures.items():
        for place, panel in enumerate(figure.panels):
            if panel.published:
                as_written = published_curves(config.figures[name].panels[place])
                assert list(published_curves(panel)["series"]) == list(as_written["series"])
