"""Follow the tutorials, the reference pages and `--help` as a reader would."""

import re
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from doc_examples import DOCS, blocks, drawn_pictures, examples, follow, page_text, run_commands
from user_files import frame, graphfill

from graphfill import impute_flows
from graphfill.bench.experiments.flow_scores import FLOW_SCORES
from graphfill.bench.experiments.node_scores import CLASS_SCORES
from graphfill.cli.commands import program
from graphfill.io.options import ReadOptions

OTHER_PAGES = "README.md", "CHANGELOG.md", "results/README.md", "data/examples/README.md"


@pytest.fixture(autouse=True)
def in_a_new_project(tmp_path, monkeypatch):
    assert graphfill("init", tmp_path).code == 0
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        *("traffic", "maps", "series", "water", "power", "classes", "next-labels"),
        *("python", "faults", "travel-model", "priors", "fair-rates", "command-line", "columns"),
        "pictures",
    ],
)
def test_a_pages_examples_run_and_give_what_it_shows(page):
    assert blocks(page)
    follow(page)
    assert all(path.exists() for path in drawn_pictures(page).values())


@pytest.mark.parametrize("page", ["traffic", "maps", "series", "water", "power", "classes"])
def test_a_tutorial_shows_pictures_that_its_own_commands_draw(page):
    shown = re.findall(r"\]\(images/(.*?)\)", page_text(page))
    assert shown
    assert shown == list(drawn_pictures(page))


def layouts(page):
    """The tables that stand side by side, each under its title, in a page's plain block."""
    (block,) = examples(page, "")
    _, _, *rows = block.splitlines()
    return ["\n".join(table) for table in zip(*(re.split("  +", row) for row in rows), strict=True)]


def test_each_layout_of_readings_is_read():
    pipes = frame("a,b,101 / c,b,102", "source,target,id")
    expected = [{12.5, 14}, {1200, 800}, {12.5, 14, 3}, {12.5, 14, 3}]
    for layout, flows in zip(layouts("readings"), expected, strict=True):
        Path("readings.csv").write_text(layout, "utf-8")
        table = impute_flows(pipes, "zerofill", readings="readings.csv").table
        assert set(table.query("status == 'given'")["flow"]) == flows


def test_each_layout_of_demands_is_read():
    pipes = frame("works,J1,1 / J1,J2,2", "source,target,id")
    readings = frame("1,06:00,15 / 1,07:00,19", "id,time,flow")
    for layout in layouts("times"):
        Path("demands.csv").write_text(layout, "utf-8")
        table = impute_flows(pipes, readings=readings, nodes="demands.csv").table
        assert table.query("target == 'J2'")["flow"].tolist() == pytest.approx([3, 4], abs=0.1)


def test_the_readmes_examples_run():
    text = (DOCS.parent / "README.md").read_text("utf-8")
    assert run_commands("\n".join(re.findall("^graphfill .* data/.*", text, re.MULTILINE)))
    (code,) = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    # Roanoke's files are not shipped. These have their layout.
    Path("link.csv").write_text("link_id,from_node_id,to_node_id\n1,1,2\n2,2,3\n3,3,4\n", "utf-8")
    Path("links_vol.csv").write_text("link_id,AAWDT\n1,900\n2,0\n3,900\n", "utf-8")
    Path("node.csv").write_text("node_id,x_coord,y_coord\n1,0,0\n2,1,0\n3,2,1\n4,3,1\n", "utf-8")
    namespace = {}
    exec(code, namespace)
    assert namespace["result"].table["flow"][1] == pytest.approx(900, rel=0.05)
    assert Path("roanoke.png").exists()


@pytest.mark.parametrize(
    "command", ["", "impute", "sensors", "classify", "next-labels", "fair-rates"]
)
def test_the_examples_in_help_run(command):
    _, script = graphfill(*command.split(), "--help").out.split("`graphfill init`:\n")
    assert run_commands(script)


def test_every_option_is_in_the_reference():
    reference = page_text("command-line")
    reading = {field.name for field in fields(ReadOptions)}
    for command in program.commands.values():
        for option in command.params:
            if option.param_type_name == "option" and option.name not in reading:
                assert all(f"`{flag}" in reference for flag in option.opts)


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    for page in [*DOCS.glob("*.md"), *(DOCS.parent / name for name in OTHER_PAGES)]:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {link}"


def test_every_score_is_defined():
    assert all(f"`{score}`" in page_text("scores") for score in FLOW_SCORES | CLASS_SCORES)


def test_every_shipped_dataset_has_its_credit_and_terms():
    table = page_text("datasets").split("## ")[1]
    config = yaml.safe_load((DOCS.parent / "config.yaml").read_bytes())
    rows = [row.split("|")[1] for row in table.splitlines() if row.startswith("|")]
    assert set(config["datasets"]) <= set(re.findall(r"[\w-]+", " ".join(rows)))
