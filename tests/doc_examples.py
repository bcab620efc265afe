"""Read the examples out of the manual's pages, and follow them as a reader would."""

import io
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

from user_files import graphfill

DOCS = Path(__file__).parents[1] / "docs"


def page_text(page):
    return (DOCS / f"{page}.md").read_text("utf-8")


def blocks(page):
    """The language and the content of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page_text(page), re.DOTALL | re.MULTILINE)


def examples(page, language):
    return [code for own, code in blocks(page) if own == language]


def drawn_pictures(page):
    """Each file in docs/images that the page shows, and where its own examples write it."""
    code = "".join(code for _, code in blocks(page))
    shown = re.findall(r"\]\(images/([\w-]+\.png)\)", page_text(page))
    written = {Path(path).name: Path(path) for path in re.findall(r"[\w/-]+\.png", code)}
    return {name: written[name] for name in shown if name in written}


def commands(script):
    """The arguments of each `graphfill` command in a shell script."""
    lines = [shlex.split(line) for line in script.replace("\\\n", "").splitlines()]
    assert all(line[0] == "graphfill" for line in lines)
    return [line[1:] for line in lines]


def run_commands(script):
    """Run each line, check that it writes the files it names, and return what was printed."""
    printed = ""
    for arguments in commands(script):
        flags = "-o|--plot|--suspects|--leaks|--snaps|--compatibility|--"
        outputs = re.findall(rf" (?:{flags}) (\S+)", " ".join(arguments))
        for output in outputs:
            Path(output).unlink(missing_ok=True)
        outcome = graphfill(*arguments)
        assert outcome.code == 0, outcome.err
        assert outcome.out or outputs
        assert all(Path(output).stat().st_size for output in outputs)
        printed += outcome.out + outcome.err
    return printed


def follow(page):
    """Run the page's examples in the working folder. Each `text` block must be what was printed.

    In such a block, `…` and the end of a line stand for anything.
    """
    namespace, printed = {}, ""
    for language, code in blocks(page):
        if language == "sh":
            printed = run_commands(code)
        elif language == "python":
            with redirect_stdout(io.StringIO()) as screen:
                exec(code, namespace)
            printed = screen.getvalue()
        elif language == "text":
            shown = ".*".join(map(re.escape, re.split("[…\n]+", code.strip("…\n"))))
            assert re.search(shown, printed, re.DOTALL), printed
