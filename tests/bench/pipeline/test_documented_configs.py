"""The examples in docs/extending.md and docs/config.md, through the real pipeline."""

import re

import pandas as pd
from projects import COLOURS, RING, ROADS, Project


def test_the_documented_configs_run(tmp_path, pytestconfig):
    def examples(page, language):
        text = (pytestconfig.rootpath / "docs" / page).read_text(encoding="utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)

    project = Project(tmp_path / "project")
    project.write(roads_csv=ROADS, ring_csv=RING, colours_csv=COLOURS)
    project.configure(
        datasets={
            "roads": {"task": "flows", "path": "roads.csv"},
            "ring": {"task": "nodes", "path": "ring.csv", "labels": "colours.csv"},
        },
        only=["roads", "ring", "by-skew"],
    )
    # One layer of the config goes in the project, and the others lie beside their methods.
    (tmp_path / "mine.py").write_text(*examples("extending.md", "python"), encoding="utf-8")
    (sweeps,) = examples("config.md", "yaml")
    project.write(config_yaml=(project / "config.yaml").read_text() + sweeps)
    layers = []
    for number, example in enumerate(examples("extending.md", "yaml")):
        layers.append(tmp_path / f"example-{number}.yaml")
        layers[-1].write_text(example, encoding="utf-8")

    tables = ["results/flows/sweep.csv", "results/nodes/accuracy.csv"]
    quick = "flows={methods: {Auto: null, Adaptive: null}}", "nodes={methods: {Auto: null}}"
    project.run(
        "--configfile", *layers, "--config", *quick, "--", *tables, "results/figures/by-skew.png"
    )

    flows, nodes = (pd.read_csv(project / table) for table in tables)
    assert set(flows["method"]) == {
        *("ZeroFill", "FlowSSL", "RRQR", "RB"),
        *("FlowSSL, λ=1", "MeanFill", "Busiest"),
    }
    assert (flows["labeled_fraction"].nunique(), flows["trial"].nunique()) == (10, 5)
    assert set(nodes["method"]) == {"GS", "DCEr", "Opposites", "Vote"}
    by_skew = pd.read_csv(project / "results/experiments/by-skew.csv")
    assert by_skew.groupby("skew")["accuracy"].mean().is_monotonic_increasing
