"""Run each contender of a case in a process of its own, and compare their answers."""

import multiprocessing
import pickle
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.speed.model import Case, Contender, Measurement
from graphfill.support.files import replacing

# Calls repeat until they have taken this long, the first one aside.
ENOUGH_SECONDS = 0.4
# A first call is repeated unless it takes longer than this. Ours includes loading kernels.
OUR_PATIENCE, RIVAL_PATIENCE = 10.0, 2.0

# A process forked from this server inherits no input, so its peak memory is its own.
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["benchmarks.speed.cases"])
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def run_case(case: Case, folder: Path) -> list[Measurement]:
    """One measurement for graphfill, then one for each rival."""
    source = folder / "inputs" / f"{case.job.prepare.__name__}-{case.shape}-{case.n_edges}"
    if not (source / "input.pickle").exists():
        _in_own_process(_prepare, case, source)
    rows, answers = [], []
    for contender in case.contenders:
        try:
            row, answer = _in_own_process(_measure, case, contender, source)
        except Exception as error:
            row, answer = Measurement(case.name, contender.name, failure=repr(error)), None
        both_answered = rows and not (row.failure or rows[0].failure)
        if both_answered and contender.comparable and case.job.check:
            gap = case.job.check.gap(_load(source), answers[0], answer)
            agrees = gap <= case.job.check.tolerance
            row = row._replace(gap=gap, failure="" if agrees else "the answers differ")
        rows.append(row)
        answers.append(answer)
    return rows


def _in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, _SERVER) as process:
        return process.submit(function, *arguments).result()


def _prepare(case: Case, source: Path) -> None:
    source.mkdir(parents=True, exist_ok=True)
    prepared = case.job.prepare(case.shape, case.n_edges, source)
    with replacing(source / "input.pickle") as partial, partial.open("wb") as file:
        pickle.dump(prepared, file, protocol=5)


def _load(source: Path) -> Any:
    with (source / "input.pickle").open("rb") as file:
        return pickle.load(file)


def _measure(case: Case, contender: Contender, source: Path) -> tuple[Measurement, Any]:
    for module in contender.imports:
        import_module(module)
    prepared = _load(source)
    before = _peak_gigabytes()
    patience = RIVAL_PATIENCE if contender in case.job.rivals else OUR_PATIENCE
    calls: list[tuple[float, float]] = []
    while not calls or (
        case.job.repeated
        and calls[0][0] < patience
        and sum(seconds for seconds, _ in calls[1:]) < ENOUGH_SECONDS
    ):
        answer = None  # The last call's answer must not add to this call's memory.
        cpu, start = _cpu_seconds(), time.perf_counter()
        answer = contender.run(prepared)
        calls.append((time.perf_counter() - start, _cpu_seconds() - cpu))
    measurement = Measurement(
        case.name, contender.name, *min(calls), calls[0][0], len(calls), _peak_gigabytes(), before
    )
    return measurement, answer if len(case.contenders) > 1 else None


def _usage() -> list[resource.struct_rusage]:
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def _cpu_seconds() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in _usage())


def _peak_gigabytes() -> float:
    return max(usage.ru_maxrss for usage in _usage()) * _BYTES_PER_UNIT / 1e9
