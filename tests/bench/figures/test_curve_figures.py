"""Figures as a user's config gives them, read back from the canvas."""

import re

import pandas as pd
import pytest
from matplotlib.colors import to_hex

from graphfill.bench.config.loading import load_config
from graphfill.bench.figures import drawing
from graphfill.bench.figures.planning import check_figures, wardrobe_of
from graphfill.bench.jobs.plan import Plan
from graphfill.errors import InputError

DATASETS = {
    "roads": {"task": "flows", "path": "roads.csv"},
    "ring": {"task": "nodes", "path": "ring.csv", "labels": "colours.csv"},
}
SCORES = ["correlation", "hidden_correlation", "accuracy", "balanced_accuracy", "roc_auc"]


def runs(method, score, fractions=(0.1, 0.2), **columns):
    return [
        {"dataset": "d", "method": method, "labeled_fraction": fraction, "trial": trial}
        | {"split": "random", **dict.fromkeys(SCORES, score), **columns}
        for fraction in fractions
        for trial in range(2)
    ]


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Draw the named figure of a config from `rows`, and return the canvas."""
    monkeypatch.chdir(tmp_path)

    def drawn(name, rows, outputs=(), **settings):
        config = load_config({"datasets": DATASETS, **settings})
        check_figures(config)
        figure = Plan(config, {}).all_figures[name].over(config.style)
        pd.DataFrame(rows).to_csv("table.csv", index=False)
        canvases = []
        with monkeypatch.context() as patch:
            if not outputs:
                patch.setattr(drawing, "save_figure", lambda canvas, _: canvases.append(canvas))
            tables = [tmp_path / "table.csv"]
            drawing.draw_figure(figure, wardrobe_of(figure, config), tables, outputs or [None])
        return next(iter(canvases), None)

    return drawn


def heights(axes):
    return {line.get_label(): list(line.get_ydata()) for line in axes.lines}


def look(line):
    return to_hex(line.get_color()), line.get_marker()


@pytest.mark.parametrize(
    ("task", "name", "method"),
    [
        ("flows", "flows-roads", {"imputer": "FlowSSL"}),
        ("nodes", "nodes-ring", {"estimator": "DCE"}),
    ],
)
@pytest.mark.parametrize("values", [[0.1, 0.5], ["low", "high"], [False, True]])
def test_each_varied_value_gets_its_own_curve(draw, task, name, method, values):
    rows = runs("Mine", 0.25, alpha=values[0]) + runs("Mine", 0.75, alpha=values[1])
    methods = {"Mine": method | {"vary": {"alpha": values}}}
    axes = draw(name, rows + runs("Auto", 0.5), **{task: {"methods": methods}}).axes[0]
    assert heights(axes) == {
        f"Mine, alpha={values[0]}": [0.25, 0.25],
        f"Mine, alpha={values[1]}": [0.75, 0.75],
        "Auto": [0.5, 0.5],
    }
    assert len({look(line)[0] for line in axes.lines}) == 3


def test_fractions_are_not_averaged_when_a_parameter_is_on_the_axis(draw):
    rows = [
        row
        for alpha in (1, 2)
        for row in runs("DCE", 0.25, [0.1], alpha=alpha) + runs("DCE", 0.75, [0.2], alpha=alpha)
    ]
    figures = {"nodes-ring": {"panels": [{"x": "alpha", "y": "accuracy"}]}}
    assert heights(draw("nodes-ring", rows, figures=figures).axes[0]) == {
        "DCE, f=0.1": [0.25, 0.25],
        "DCE, f=0.2": [0.75, 0.75],
    }


def test_fixed_splits_stay_out_of_the_curves(draw):
    fixed = runs("DCEr", 1, [0.2], split="fixed") + runs("DCEr", 0.5, [0.21], split="fixed")
    curves, own = draw("nodes-ring", runs("DCEr", 0.25) + fixed).axes
    assert heights(curves) == {"DCEr": [0.25, 0.25]}
    assert [list(line.get_xdata()) for line in own.lines] == [[0.75]]
    only_fixed = {"nodes-ring": {"splits": "fixed"}}
    for canvas in (
        draw("nodes-ring", fixed),
        draw("nodes-ring", runs("GS", 0) + fixed, figures=only_fixed),
    ):
        (alone,) = canvas.axes
        assert [label.get_text() for label in alone.get_yticklabels()] == ["DCEr"]


@pytest.mark.parametrize(
    ("nodes", "column", "label"),
    [
        ({}, "balanced_accuracy", "Balanced accuracy"),
        ({"score": "accuracy"}, "accuracy", "Accuracy"),
        ({"score": "roc_auc"}, "roc_auc", "ROC-AUC"),
    ],
)
def test_the_axis_and_the_caption_name_the_score_that_is_drawn(draw, nodes, column, label):
    (axes,) = draw("nodes-ring", runs("DCEr", 0, **{column: 0.5}), nodes=nodes).axes
    assert (axes.get_ylabel(), heights(axes)) == (label, {"DCEr": [0.5, 0.5]})
    plan = Plan(load_config({"datasets": DATASETS, "nodes": nodes}), {})
    assert plan.all_figures["nodes-ring"].caption.startswith(label)


def test_many_methods_look_different_and_keep_their_looks_across_figures(draw):
    own = [f"M{number}" for number in range(30)]
    nodes = {"methods": {name: {"estimator": "DCE"} for name in own}}
    everyone = [*load_config({}).nodes.methods, *own]

    def looks(figure, names):
        rows = [row for name in names for row in runs(name, 0.5)]
        canvas = draw(figure, rows, nodes=nodes, style={"show_published": False})
        canvas.draw_without_rendering()
        assert canvas.bbox.contains(*canvas.legends[0].get_window_extent().max)
        lines = [line for axes in canvas.axes for line in axes.lines if line.get_label() in names]
        return {line.get_label(): look(line) for line in lines}

    first, second = looks("nodes-ring", everyone), looks("nodes-texas", ["M7", "Auto", "M2"])
    assert len(set(first.values())) == len(everyone)
    assert second.items() <= first.items()
    assert len({first[name][0] for name in [*own[:7], "Auto", "DCEr", "GS"]}) == 10


def test_a_crowded_panel_is_cut_and_a_choice_of_methods_is_not(draw):
    names = list(load_config({}).nodes.methods)
    rows = [row for name in names for row in runs(name, 0.5)]
    papers, others = draw("nodes-ring", rows).axes
    assert (papers.get_title(), others.get_title()) == ("The paper's methods", "Other methods")
    assert set(heights(papers)) == {"GS", "LCE", "MCE", "DCE", "DCEr", "Holdout"}
    assert set(heights(others)) == {"GS", *(set(names) - set(heights(papers)))}
    (axes,) = draw("nodes-ring", rows, figures={"nodes-ring": {"methods": ["DCEr", "Auto"]}}).axes
    assert set(heights(axes)) == {"DCEr", "Auto"}


def test_the_config_sets_size_labels_limits_and_looks(draw):
    style = {"size": [9, 9], "font_size": 7, "show_title": False, "legend": "below"}
    style["looks"] = {"Auto": {"label": "_Ours $x$", "colour": "navy", "marker": "D"}}
    figure = {"size": [3.3, 2.5], "ylabel": "Right", "ylim": [0, 1], "xlim": [0.01, None]}
    canvas = draw("nodes-ring", runs("Auto", 0.5), style=style, figures={"nodes-ring": figure})
    (axes,) = canvas.axes
    assert tuple(canvas.get_size_inches()) == (3.3, 2.5) and not canvas.get_suptitle()
    assert (axes.get_ylabel(), axes.get_ylim(), axes.get_xlim()[0]) == ("Right", (0, 1), 0.01)
    assert {text.get_size() for text in [axes.yaxis.label, *axes.get_yticklabels()]} == {7}
    assert look(axes.lines[0]) == ("#000080", "D")
    name = canvas.legends[0].get_texts()[0]
    assert (name.get_text(), name.get_parse_math()) == ("_Ours $x$", False)


def test_a_pdf_is_vector_art_with_its_truetype_fonts_inside(draw, tmp_path):
    nodes = {"methods": {r"$\nonsense{$": {"estimator": "DCE"}}}
    draw("nodes-ring", runs(r"$\nonsense{$", 0.5), [tmp_path / "figure.pdf"], nodes=nodes)
    pdf = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in pdf and not re.search(rb"/Subtype /(Type3|Image)", pdf)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"figures": {"nodes-rnig": {"size": [3, 3]}}}, "Did you mean 'nodes-ring'"),
        ({"figures": {"nodes-ring": {"methods": ["Atuo"]}}}, "Did you mean 'Auto'"),
        ({"style": {"looks": {"Atuo": {"colour": "red"}}}}, "Did you mean 'Auto'"),
        ({"style": {"looks": {"Auto": {"colour": "rde"}}}}, "must be a colour"),
        ({"figures": {"nodes-ring": {"panels": [{"y": "acuracy"}]}}}, "Did you mean 'accuracy'"),
    ],
)
def test_a_misspelling_is_named(draw, settings, message):
    with pytest.raises(InputError, match=message):
        draw("nodes-ring", runs("Auto", 0.5), **settings)


@pytest.mark.parametrize("fractions", [(0.2, 0.4), (0.25, 0.8), (0.03, 0.09), (0.001, 0.9)])
def test_a_logarithmic_axis_has_labels_enough_to_be_read(draw, fractions):
    axes = draw("nodes-ring", runs("Auto", 0.5, fractions)).axes[0]
    low, high = axes.get_xlim()
    labels = [label.get_text() for label in axes.get_xticklabels(which="both")]
    assert 2 <= sum(low <= float(text) <= high for text in labels if text) <= 7


@pytest.mark.parametrize("name", ["flows-roads", "nodes-ring"])
def test_a_single_fraction_is_the_only_one_on_its_axis(draw, name):
    axes = draw(name, runs("Auto", 0.5, [0.2])).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels(which="both")] == ["0.2"]
