"""The EPANET engine: open a model's text, and step through its simulation."""

import locale
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

import numpy as np
from epanet_plus import EpanetAPI as Engine
from epanet_plus import EpanetConstants as EN  # noqa: N814

from graphfill.support.arrays import Floats, Ints, Mask

_UNBALANCED, _OTHER_WARNINGS = 1, [2, 3, 4, 5, 6]
_EXTRA_TRIALS = 10
# The engine sets the process's locale, and its parser keeps state between calls.
_OPENING = Lock()


class EngineError(Exception):
    """The engine can't read or solve the model. `lines` has its complaint about each bad line."""

    def __init__(self, message: str, lines: dict[int, str] | None = None) -> None:
        super().__init__(re.sub(r"^Error \d+: ", "", message))
        self.lines = lines or {}


class Run(NamedTuple):
    """A row for each of some times, in the engine's order of links and nodes.

    Attributes:
        status: 0 for a closed link, 1 for an open one, and 2 for a valve that is active.
    """

    flow: Floats
    status: Floats
    head: Floats
    demand: Floats
    balanced: Mask


@contextmanager
def opened(text: str) -> Iterator[Engine]:
    """Raises `EngineError` in place of the engine's own errors."""
    engine = Engine(use_project=True, ignore_error_codes=_OTHER_WARNINGS)
    with TemporaryDirectory() as folder:
        model, report = Path(folder, "model.inp"), Path(folder, "report.txt")
        model.write_text(text, "ascii")
        try:
            try:
                with _OPENING:
                    numeric = locale.setlocale(locale.LC_NUMERIC)
                    engine.createproject()
                    locale.setlocale(locale.LC_NUMERIC, numeric)
                    engine.open(str(model), str(report), "")
                yield engine
            finally:
                engine.close()
                engine.deleteproject()
        except RuntimeError as error:
            found = re.findall(r"Error \d+: (.*?):?\n(?:.* ;(\d+)\n)?", report.read_text("latin-1"))
            lines = {int(line): complaint for complaint, line in found if line}
            raise EngineError(found[0][0] if found else str(error), lines) from None


def simulate(engine: Engine, seconds: Floats) -> Run:
    """The solutions that hold at these times since the start. Each holds until the next step."""
    engine.settimeparam(EN.EN_DURATION, int(seconds.max()) + engine.gettimeparam(EN.EN_HYDSTEP))
    engine.setoption(EN.EN_UNBALANCED, max(engine.getoption(EN.EN_UNBALANCED), _EXTRA_TRIALS))
    engine.openH()
    engine.initH(EN.EN_NOSAVE)
    solutions, starts = [], []
    waiting = np.unique(seconds)
    while waiting.size:
        now, balanced = engine.gettimeparam(EN.EN_HTIME), _solve(engine)
        solution = (
            *map(engine.getlinkvalues_numpy, (EN.EN_FLOW, EN.EN_STATUS)),
            *map(engine.getnodevalues_numpy, (EN.EN_HEAD, EN.EN_DEMAND)),
            balanced,
        )
        until = now + (engine.nextH() or np.inf)
        if waiting[0] < until:
            solutions.append(solution)
            starts.append(now)
            waiting = waiting[waiting >= until]
    engine.closeH()
    rows = np.searchsorted(starts, seconds, side="right") - 1
    return Run(*(np.array(values)[rows] for values in zip(*solutions, strict=True)))


def _solve(engine: Engine) -> bool:
    """Solve for the present time, and tell whether the iterations converged."""
    try:
        engine.runH()
    except RuntimeError:
        if engine.get_last_error_code() != _UNBALANCED:
            raise
        return False
    return True


def link_numbers(engine: Engine, names: list[str]) -> Ints:
    """The engine's number for each link, from 0, or −1 if it has none of that name."""
    count = engine.getcount(EN.EN_LINKCOUNT)
    numbers = {engine.getlinkid(link + 1): link for link in range(count)}
    return np.array([numbers.get(name, -1) for name in names], np.int64)


def node_numbers(engine: Engine, names: list[str]) -> Ints:
    count = engine.getcount(EN.EN_NODECOUNT)
    numbers = {engine.getnodeid(node + 1): node for node in range(count)}
    return np.array([numbers.get(name, -1) for name in names], np.int64)
