"""The examples in docs/reproduction.md and docs/figures.md, through the real pipeline."""

import numpy as np
import pandas as pd
from doc_examples import examples
from matplotlib.image import imread
from projects import COLOURS, RING, Project

from graphfill.bench.experiments.prepared import load_prepared

N_NODES = 60


def test_the_authors_graphs_are_read_and_scored(tmp_path):
    project = Project(tmp_path)
    project.write(config_yaml=examples("reproduction", "yaml")[0])
    (project / "data/paper").mkdir(parents=True)
    ring = [(node, (node + 1) % N_NODES) for node in range(N_NODES)]
    for stem, n_classes, has_header in [
        ("hep-th", 11, True),
        ("enron", 4, False),
        ("prop37", 3, True),
        ("flickr", 3, False),
    ]:
        edges = pd.DataFrame(
            [*ring, *(pair[::-1] for pair in ring)], columns=["source", "destination"]
        )
        classes = pd.DataFrame({"node": range(N_NODES), "class": np.arange(N_NODES) % n_classes})
        classes = classes.astype(str)
        classes.loc[N_NODES - 1, "class"] = "null"
        for table, kind in (edges, "neighbors"), (classes, "classes"):
            table.to_csv(project / f"data/paper/{stem}-{kind}.csv", index=False, header=has_header)

    names = ["hepth", "enron", "prop37", "flickr"]
    quick = "nodes={fractions: [0.9], trials: 2, methods: {Auto: null, Holdout: null}}"
    project.run("--config", f"only=[{', '.join(names)}]", quick, "--", "results/scorecard.csv")

    for name, n_classes in zip(names, [11, 4, 3, 3], strict=True):
        data = load_prepared(project / f"data/prepared/{name}.npz")
        assert (data.graph.n_nodes, data.graph.n_links) == (N_NODES, N_NODES)
        assert list(data.classes) == [*np.arange(N_NODES - 1) % n_classes, -1]
    scored = pd.read_csv(project / "results/scorecard.csv").dropna(subset="gap")
    assert scored.groupby("dataset").size().to_dict() == dict.fromkeys(names, 5)


def test_a_figure_gets_its_documented_size_and_restyling_reruns_no_method(tmp_path):
    project = Project(tmp_path)
    project.write(ring_csv=RING, colours_csv=COLOURS, paper_yaml=examples("figures", "yaml")[0])
    project.configure(
        datasets={"cora": {"path": "ring.csv", "labels": "colours.csv"}},
        nodes={"fractions": [0.2, 0.5], "trials": 2, "methods": ["DCEr", "Poisson"]},
        only=["cora"],
    )
    figure = "results/figures/fig7a-cora.png"
    project.run(figure)
    styled = "--configfile", "paper.yaml", "--", figure
    assert project.pending(*styled) == {figure, figure.replace("png", "pdf")}
    project.run(*styled)
    assert imread(project / figure).shape[:2] == (2.6 * 150, 3.3 * 150)
