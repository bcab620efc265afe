"""How a Snakemake rule calls a Python function: described by `step`, carried out by `run_step`."""

import inspect
import json
import logging
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_origin

from pydantic import validate_call
from pydantic_core import to_json

from graphfill.errors import ConvergenceError, InputError
from graphfill.experiments.fingerprint import fingerprint
from graphfill.progress import reporting

_FAILURE = "Failed: "
_SECONDS_BETWEEN_REPORTS = 20

logger = logging.getLogger("graphfill")


def step(
    function: str, /, *, uses: Iterable[str] = (), watch_code: bool = True, **settings: Any
) -> str:
    """The JSON that stands for one call. Snakemake reruns the job whenever this text changes.

    `function` and `uses`, the functions that it will load by name, are `module:function`.
    """
    code = fingerprint([function, *uses]) if watch_code else None
    call = {"function": function, "code": code, "settings": settings}
    return to_json(call, exclude_none=True).decode()


def run_step(description: str, log: Path, file_options: list[str]) -> int:
    """Call the described function with its settings and its `--name FILE...` options."""
    log.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=log, filemode="w", format="%(message)s", encoding="utf-8")
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    logger.info(description)
    started = time.perf_counter()
    try:
        call = json.loads(description)
        function = resolve_name(call["function"])
        with reporting(_report_progress):
            validate_call(function)(**call["settings"], **_files(function, file_options))
    except Exception as error:
        expected = isinstance(error, InputError | ConvergenceError | OSError)
        cause = str(error) if expected else f"{type(error).__name__}: {error}"
        cause = " ".join([*getattr(error, "__notes__", []), *cause.splitlines()])
        logger.info("Traceback, for developers:" if not expected else "", exc_info=not expected)
        logger.error("%s%s", _FAILURE, cause)
        if isinstance(error, OSError):  # On a full disk the log is lost too.
            print(cause, file=sys.stderr)
        return 1
    logger.info(
        "Done in %.1f s, %.1f s of CPU.", time.perf_counter() - started, time.process_time()
    )
    return 0


def failures(logs: Path, since: float) -> list[str]:
    """One sentence for each job that failed after `since`: the cause, and where its log is."""
    return [
        f"{line.removeprefix(_FAILURE)} (log: {log})"
        for log in sorted(logs.rglob("*.log"))
        if log.stat().st_mtime >= since
        for line in log.read_text(encoding="utf-8").splitlines()[-1:]
        if line.startswith(_FAILURE)
    ]


def _files(function: Any, options: list[str]) -> dict[str, str | list[str]]:
    groups: dict[str, list[str]] = {}
    for word in options:
        if word.startswith("--"):
            paths = groups[word[2:]] = []
        else:
            paths.append(word)
    parameters = inspect.signature(function, eval_str=True).parameters
    return {
        name: paths if get_origin(parameters[name].annotation) is list else paths[0]
        for name, paths in groups.items()
        if paths or get_origin(parameters[name].annotation) is list
    }


def _report_progress(items: Collection[Any], description: str) -> Iterator[Any]:
    reported = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            line = f"{description}: {done} of {len(items)}"
            logger.info(line)
            print(line, file=sys.stderr)
        yield item
