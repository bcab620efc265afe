"""Follow the tutorials, the reference pages and `--help` as a reader would."""

import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
from user_files import graphfill

from graphfill.cli.commands import program
from graphfill.io.options import ReadOptions

DOCS = Path(__file__).parents[1] / "docs"


@pytest.fixture(autouse=True)
def in_a_new_project(tmp_path, monkeypatch):
    assert graphfill("init", tmp_path).code == 0
    monkeypatch.chdir(tmp_path)


def run_commands(script):
    """Run each line, check that it writes the files it names, and return what was printed."""
    printed = ""
    for line in script.replace("\\\n", "").splitlines():
        name, *arguments = shlex.split(line)
        assert name == "graphfill"
        outputs = re.findall(r"(?:-o|--plot|--suspects|--compatibility) +(\S+)", line)
        for output in outputs:
            Path(output).unlink(missing_ok=True)
        outcome = graphfill(*arguments)
        assert outcome.code == 0, outcome.err
        assert outcome.out or outputs
        assert all(Path(output).stat().st_size for output in outputs)
        printed += outcome.out + outcome.err
    return printed


@pytest.mark.parametrize(
    "page",
    [
        "traffic",
        "maps",
        "water",
        "power",
        "auto-physics",
        "series",
        "classes",
        "next-labels",
        "python",
        "command-line",
    ],
)
def test_a_pages_examples_run_and_print_what_it_shows(page):
    text = (DOCS / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks
    namespace, printed = {}, ""
    for language, code in blocks:
        if language == "sh":
            printed = run_commands(code)
        elif language == "python":
            exec(code, namespace)
        else:
            shown = ".*".join(map(re.escape, re.split("[…\n]", code)))
            assert re.search(shown, printed, re.DOTALL), printed


def test_the_readmes_examples_run():
    text = (DOCS.parent / "README.md").read_text("utf-8")
    assert run_commands("\n".join(re.findall("^graphfill .* data/.*", text, re.MULTILINE)))
    (code,) = re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    namespace = {}
    exec(code, namespace)
    assert namespace["result"].table["flow"].notna().all()


@pytest.mark.parametrize(
    "command", ["", "impute", "sensors", "classify", "next-labels", "fair-rates"]
)
def test_the_examples_in_help_run(command):
    _, examples = graphfill(*command.split(), "--help").out.split("`graphfill init`:\n")
    assert run_commands(examples)


def test_every_option_is_in_the_reference():
    reference = (DOCS / "command-line.md").read_text("utf-8")
    reading = {field.name for field in fields(ReadOptions)}
    for command in program.commands.values():
        for option in command.params:
            if option.param_type_name == "option" and option.name not in reading:
                assert all(f"`{flag}" in reference for flag in option.opts)


def test_every_link_in_the_docs_leads_to_a_file_and_a_heading():
    for page in [*DOCS.glob("*.md"), DOCS.parent / "README.md"]:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {link}"
