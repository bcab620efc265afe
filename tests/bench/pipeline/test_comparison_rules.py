"""The comparison in docs/add-comparison.md, through the real pipeline and into the report."""

import re

import pandas as pd
import pytest
import yaml
from projects import Project

ODD_NAME = "<i>{x}|y"
RING = "source,target,flow,lanes\n" + "".join(
    f"{node},{(node + 1) % 20},{100 + node},{node % 3}\n" for node in range(20)
)


@pytest.fixture(scope="module")
def project(tmp_path_factory, pytestconfig):
    page = (pytestconfig.rootpath / "docs/add-comparison.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```\w+\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    config = yaml.safe_load(next(block for block in blocks if block.startswith("comparisons:")))
    comparison = config["comparisons"]["my-table"]
    comparison |= {"datasets": [ODD_NAME], "title": "<i>Mine"}
    comparison["methods"] = {name: comparison["methods"][name] for name in ("Mine", "Forest")}
    comparison["methods"]["Forest"]["parameters"] = {"trees": 5}
    ring = {"task": "flows", "path": "ring.csv", "attributes": ["lanes"]}
    project = Project(tmp_path_factory.mktemp("comparing"))
    project.write(ring_csv=RING, median_py=blocks[0])
    project.configure(datasets={ODD_NAME: ring}, only=["my-table"], **config)
    project.run("all", "docs/accuracy.md")
    return project


def test_a_comparison_alone_gives_its_tables_and_no_sweep(project):
    trials = pd.read_csv(project / "results/tables/trials/my-table.csv")
    assert set(trials["dataset"]) == {ODD_NAME}
    assert trials.groupby("method")["coverage"].count().to_dict() == {"Forest": 0, "Mine": 6}
    assert not (project / "results/flows").exists()


def test_the_report_and_the_page_show_the_table_with_names_as_text(project):
    means = pd.read_csv(project / "results/tables/my-table.csv", index_col=["split", "method"])
    rmse = means["rmse"]["10 folds", "Mine"]
    report = (project / "results/report.html").read_text(encoding="utf-8")
    assert "<h3>&lt;i&gt;Mine</h3>" in report
    assert re.search(f'<td>Mine</td><td class="number">(<strong>)?{rmse:.2f}<', report)
    assert "<i>" not in report
    page = (project / "docs/accuracy.md").read_text(encoding="utf-8")
    assert r"Dataset: \<i\>{x}\|y." in page
    assert "| Split | Forest | Mine |" in page
    assert re.search(rf"\| 10 folds \| \S+ \| {rmse:.2f}°? \|", page.replace("**", ""))


def test_a_new_caption_reruns_no_method(project):
    pending = project.pending("--config", "comparisons={my-table: {caption: New}}")
    assert "results/tables/my-table.md" in pending
    assert not [path for path in pending if path.startswith(("results/comparisons", "data"))]
