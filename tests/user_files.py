"""Small inputs written the way a user would type them, and the command line run in-process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphfill.cli import main

EXAMPLES = Path(__file__).parents[1] / "data" / "examples"
LOOP = "a,b,10 / b,c,7 / b,d, / c,a, / d,a,"


def text(rows, header="source,target,flow"):
    """A file's text, from rows that are separated by " / "."""
    return "\n".join([header, *rows.split(" / "), ""])


def frame(rows, header="source,target,flow"):
    return pd.read_csv(io.StringIO(text(rows, header)))


def write(path, rows, header="source,target,flow"):
    path.write_text(text(rows, header), encoding="utf-8")
    return path


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        ids = dict.fromkeys(["source", "target", "node", "label"], str)
        return pd.read_csv(io.StringIO(self.out), dtype=ids, keep_default_na=False, na_values=[""])

    @property
    def error(self):
        """The one line of a refusal."""
        assert self.code != 0
        assert self.out == ""
        (line,) = (line for line in self.err.splitlines() if not line.startswith("["))
        return line


def graphfill(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    code = 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    if isinstance(code, str):
        code, _ = 1, err.write(code)
    return Outcome(code, out.buffer.getvalue().decode(), err.getvalue())
