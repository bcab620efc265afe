"""The manual's examples of datasets, methods and sweeps, through the real pipeline."""

import pandas as pd
import yaml
from doc_examples import commands, drawn_pictures, examples
from projects import COLOURS, RING, ROADS, Project

from graphfill.cli.project import init_project


def test_the_documented_configs_run(tmp_path):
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
    (tmp_path / "mine.py").write_text(*examples("add-method", "python"), encoding="utf-8")
    (sweeps,) = examples("config", "yaml")
    project.write(config_yaml=(project / "config.yaml").read_text() + sweeps)
    layers = []
    _, experiment = examples("add-comparison", "yaml")
    for number, example in enumerate([*examples("add-method", "yaml"), experiment]):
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


def test_the_documented_datasets_and_the_papers_tutorial_plan_what_they_promise(tmp_path):
    init_project(tmp_path)
    project = Project(tmp_path)
    *local, _ = map(yaml.safe_load, examples("add-dataset", "yaml"))
    datasets = {name: entry for each in local for name, entry in each["datasets"].items()}
    ((_, *options),) = commands(*examples("papers", "sh"))
    project.configure(datasets=datasets, only=list(datasets))

    assert project.pending() >= {
        "results/figures/flows-town.png",
        "results/figures/nodes-market.png",
        "results/comparisons/gaps-and-outages/mains/papers.csv",
    }
    pictures = set(map(str, drawn_pictures("papers").values()))
    assert len(pictures) == 2
    assert project.pending(*options) >= pictures
