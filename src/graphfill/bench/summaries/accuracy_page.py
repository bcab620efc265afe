"""docs/accuracy.md: every comparison, with its main score in view and its others folded away."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import pandas as pd

from graphfill.bench.config.tables import Across, TableSpec
from graphfill.bench.experiments.tables import read_table
from graphfill.bench.summaries.markdown import escaped, paragraph, table
from graphfill.bench.summaries.sheets import (
    ABSENT,
    UNTESTED,
    WORSE,
    WORSE_DESPITE_OVERLAP,
    Grid,
    grids_of,
    has_tests,
    trial_range,
)
from graphfill.bench.summaries.significance import FEWEST_TRIALS, LEVEL
from graphfill.bench.summaries.writing import write_text

_MOST_METHODS_ACROSS = 4
_INTRODUCTION = f"""\
# Accuracy

This page compares Auto, the default method of graphfill, with other ways to do the same jobs. Each
comparison hides some of the true flows or classes, and scores the methods' estimates against them.
A *split* is a rule for what to hide, and a *trial* is one random draw of it. All methods get the
same trials, and have their default settings unless their name says otherwise.

## How to read the tables

A figure is the mean over the trials, followed by ± its standard deviation if there are several.
Each comparison shows its main score, and any others are folded away below it. The best mean is in
bold, but published figures do not compete, because they were not measured here.

| Mark | Meaning |
|---|---|
| {WORSE} | The method is worse than the best, by a two-sided paired t-test at {LEVEL:.0%} after \
Holm's correction. |
| {WORSE_DESPITE_OVERLAP} | It is worse even by a stricter test, which allows for the overlap \
between trials. |
| {UNTESTED} | The difference is not tested, because fewer than {FEWEST_TRIALS} trials differ. |
| {ABSENT.text} | The score does not apply, as when a method gives no intervals. |

RMSE and MAE are the root mean square error and the mean absolute error on the hidden flows. The
*true error* is the RMSE over the root mean square of those flows, so guessing zero scores 1. A
*stated* error or accuracy is what Auto reports of itself, without seeing the hidden values.
*Coverage* is the share of hidden flows that lie in their 90% interval, so it should be near 0.9.
Other pages define [all the scores](scores.md), [the tests](tables.md#the-marks),
[the baselines](config.md#baselines) and [the datasets](datasets.md).
"""
_CLOSING = """\
## Measure it yourself

The [pipeline](pipeline.md) wrote this page, at {scale} scale with seed {seed}. This command runs
the comparisons and writes it again. It needs the [extra](install.md) `power`.

```sh
snakemake docs/accuracy.md --cores 2 --configfile workflow/accuracy.yaml
```

The comparisons are defined in `workflow/comparisons.yaml`. Afterwards, `results/tables/` holds
every score of every trial, and every test.
"""


def write_accuracy_page(
    scale: str, seed: int, specs: dict[str, TableSpec], tables: list[Path], output: Path
) -> None:
    """`tables` hold the comparisons' means, and `specs` go by the stems of those files."""
    sections: dict[str, list[str]] = {}
    for path in tables:
        spec, means = specs[path.stem], read_table(path)
        if len(means):
            sections.setdefault(spec.section, []).extend(_comparison(spec, means))
    blocks = [_INTRODUCTION.strip()]
    for heading, comparisons in sections.items():
        blocks += [f"## {escaped(heading)}", *comparisons]
    write_text("\n\n".join([*blocks, _CLOSING.format(scale=scale, seed=seed)]), output)


def _comparison(spec: TableSpec, means: pd.DataFrame) -> Iterator[str]:
    is_tested = has_tests(means)
    trials = trial_range(means)
    text = f"{spec.caption} There {'is one trial' if trials == '1' else f'are {trials} trials'}"
    is_contest = (means.filter(regex="_best$") == 0).any(axis=None)
    text += ", and no difference is tested." if is_contest and not is_tested else "."
    yield f"### {escaped(spec.title)}"
    yield paragraph(text, width=100)

    def tables(rows: pd.DataFrame, across: Across, title: str = "", **scores: object) -> list[str]:
        laid_out = spec.model_copy(update={"across": across, "scores_per_dataset": {}} | scores)
        return [_compact(grid, title) for grid in grids_of(laid_out, rows, is_tested)]

    n_methods, n_settings = means["method"].nunique(), means.groupby(["dataset", "split"]).ngroups
    if len(spec.shown) > 1 and 1 in (n_methods, n_settings):
        yield from tables(means, "score", scores_per_dataset=spec.scores_per_dataset)
        return
    across: Across = "method" if n_methods <= _MOST_METHODS_ACROSS else "dataset"
    first_key = means["dataset" if across == "method" else "split"]
    means = means.iloc[pd.factorize(first_key)[0].argsort(kind="stable")]
    main = means["dataset"].map(lambda name: spec.scores_on(name)[0])
    for score, rows in means.groupby(main, sort=False):
        yield from tables(rows, across, spec.headings[str(score)], scores=(score,))

    others = {name: spec.scores_on(name)[1:] for name in means["dataset"].unique()}
    if scores := tuple(dict.fromkeys(score for own in others.values() for score in own)):
        named = ", ".join(spec.headings[score] for score in scores)
        yield f"<details>\n<summary>Other scores: {named}</summary>"
        if len(scores) == 1:
            yield from tables(means, across, named, scores=scores)
        else:
            yield from tables(means, "score", scores_per_dataset=others)
        yield "</details>"


def _compact(grid: Grid, score: str) -> str:
    """Leave out what is empty, and say above the table what all its rows have in common."""
    filled = {
        names: [number for number, cell in enumerate(cells) if set(cell) - {ABSENT}]
        for names, cells in grid.rows.items()
    }
    kept = sorted({number for numbers in filled.values() for number in numbers})
    listed = [names for names, numbers in filled.items() if numbers]
    if not listed:
        return "No method has these scores."
    varies = [len(set(column)) > 1 for column in zip(*listed, strict=True)]
    varies[-1] |= not any(varies)
    named = zip(grid.keys, listed[0], varies, strict=True)
    common = [f"{key}: {name}" for key, name, differs in named if not differs]
    rows = {
        tuple(compress(names, varies)): [grid.rows[names][number] for number in kept]
        for names in listed
    }
    short = Grid(list(compress(grid.keys, varies)), [grid.columns[n] for n in kept], rows)
    title = escaped(". ".join(filter(None, [score, *common])))
    return f"*{title}.*\n\n" * bool(title) + table(short, repeats_names=False)
