"""The accuracy page rearranges the tables, and must lose or misplace no figure in doing so."""

import re
from itertools import product

import pandas as pd
import pytest

from graphfill.bench.config.tables import TableSpec
from graphfill.bench.experiments.tables import KEYS, write_table
from graphfill.bench.summaries.accuracy_page import write_accuracy_page

HEADINGS = {"Accuracy": "accuracy", "ROC-AUC": "roc_auc", "Log loss": "log_loss"}


def means_of(n_datasets, n_splits, n_methods):
    """No two figures are equal, and only the first method has a log loss."""
    names = product(range(n_datasets), range(n_splits), range(n_methods))
    means = pd.DataFrame([(f"d{d}", f"s{s}", f"m{m}") for d, s, m in names], columns=KEYS)
    for number, score in enumerate(HEADINGS.values(), start=1):
        means[score] = (200 * number + means.index) / 1000
    return means.assign(trials=1, log_loss=means["log_loss"].where(means["method"] == "m0"))


def page_of(folder, **tables):
    specs = {}
    for name, (means, settings) in tables.items():
        write_table(means, folder / f"{name}.csv")
        usual = {"task": "nodes", "title": name, "scores": ["accuracy"], "section": "S"}
        specs[name] = TableSpec(**usual | settings)
    paths = [folder / f"{name}.csv" for name in tables]
    write_accuracy_page("smoke", 0, specs, paths, folder / "page.md")
    return (folder / "page.md").read_text("utf-8").partition("\n## S\n")[2]


def figures_in(page):
    """Read each figure as a person would, by its table's title, its row and its column."""
    for title, table in re.findall(r"(?m)(?:^\*(.*)\*\n\n)?((?:^\|.*\n)+)", page):
        head, _, *rows = (line[2:-2].split(" | ") for line in table.splitlines())
        names = {}
        for row in rows:
            for number, (column, cell) in enumerate(zip(head, row, strict=True)):
                if re.fullmatch(r"[dsm]\d", cell):
                    names[number] = cell
                elif re.fullmatch(r"[\d.]+", cell):
                    words = " ".join([title, column, *names.values()])
                    keys = [re.search(rf"\b{letter}\d", words)[0] for letter in "dsm"]
                    (score,) = (score for text, score in HEADINGS.items() if text in words)
                    yield *keys, score, float(cell)


@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (1, 1, 3), (2, 2, 1), (1, 3, 2), (3, 2, 3), (3, 2, 6)]
)
@pytest.mark.parametrize("others", [[], ["log_loss"], ["log_loss", "roc_auc"]])
def test_every_figure_stands_once_under_its_own_names(tmp_path, shape, others):
    means, scores = means_of(*shape), {"d2": ["roc_auc", *others[:1]]}
    settings = {"scores": ["accuracy", *others], "scores_per_dataset": scores}
    expected = [
        (row["dataset"], row["split"], row["method"], score, row[score])
        for row in means.to_dict("records")
        for score in scores.get(row["dataset"], settings["scores"])
        if pd.notna(row[score])
    ]
    assert sorted(figures_in(page_of(tmp_path, table=(means, settings)))) == sorted(expected)


def test_comparisons_gather_under_their_sections(tmp_path):
    means = means_of(1, 1, 2)
    page = page_of(
        tmp_path,
        first=(means, {}),
        second=(means, {"section": "T"}),
        failed=(means.iloc[:0], {}),
        third=(means, {}),
    )
    headings = re.findall(r"(?m)^#+ .*", page)
    assert headings[:-1] == ["### first", "### third", "## T", "### second"]


def test_a_wrapped_caption_starts_no_list(tmp_path):
    page = page_of(tmp_path, table=(means_of(1, 1, 1), {"caption": f"{'x' * 100} 1. One"}))
    assert "\n1\\. One There is one trial.\n" in page
