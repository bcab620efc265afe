"""The example in docs/tables.md, through the real pipeline."""

import re

import numpy as np
import pandas as pd
from doc_examples import blocks, page_text
from projects import Project


def test_a_newcomers_method_and_splits_get_a_table_and_a_figure(tmp_path):
    page, example = page_text("tables"), dict(blocks("tables"))
    rng, node = np.random.default_rng(0), np.arange(200)
    roles = np.repeat(["train", "val", "test"], [100, 40, 60])
    columns = [node, np.where(node % 2, "seller", "buyer"), rng.integers(20, 70, 200)]
    columns += [rng.permutation(roles) for _ in range(5)]
    nodes = pd.DataFrame(dict(zip(example["text"].split()[0].split(","), columns, strict=True)))
    edges = pd.DataFrame(rng.integers(200, size=(1500, 2)), columns=["source", "target"])
    edges = edges[((edges["source"] + edges["target"]) % 2 == 0) | (rng.random(1500) < 0.2)]
    project = Project(tmp_path)
    project.write(
        nodes_csv=nodes.to_csv(index=False),
        edges_csv=edges.to_csv(index=False),
        spread_py=example["python"],
        config_yaml=example["yaml"],
    )
    project.run("--", *re.findall(r"`(results/\S+\.(?:tex|pdf))`", page))

    table = pd.read_csv(project / "results/tables/nodes-sweep.csv")
    assert set(table["trials"]) == {5}
    names = {"Auto", "Harmonic", "Boosting", *(f"Spread, alpha={a}" for a in (0.1, 0.5, 0.9))}
    assert [names <= set(own) for _, own in table.groupby("split")["method"]] == [True] * 3
    fixed = table[table["split"] == "The dataset's own splits"].set_index("method")
    assert (set(fixed["n_given"]), set(fixed["n_scored"])) == ({140}, {60})
    assert fixed["macro_f1_p"]["Boosting"] < 0.05  # Ages tell nothing.
    assert "Spread, alpha=0.5 & " in (project / "results/tables/nodes-sweep.tex").read_text()

    pending = project.pending("--config", "nodes={score: roc_auc, tabulate: [0.2]}")
    assert "results/tables/nodes-sweep.tex" in pending
    assert not [path for path in pending if "/parts/" in path]
