"""Carry out a step, and keep a log whose last line says how it ended."""

import faulthandler
import inspect
import json
import logging
import random
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, get_origin

import numpy as np
from pydantic import validate_call

from graphfill.bench.jobs.failures import DONE, FAILED, INTERRUPTED
from graphfill.errors import ConvergenceError, InputError
from graphfill.support.progress import show_progress

_SECONDS_BETWEEN_REPORTS = 20

logger = logging.getLogger("graphfill")


def run_step(step: Path, log: Path, file_options: list[str]) -> int:
    """Call the step's function with its settings and its `--name FILE...` options."""
    started = time.perf_counter()
    try:
        _start_log(log)
        description = step.read_text(encoding="utf-8")
        logger.info(description)
        call = json.loads(description)
        _seed_global_generators(call["settings"].get("seed", 0))
        function = getattr(import_module(call["module"]), call["function"])
        with show_progress(_tell, after=_SECONDS_BETWEEN_REPORTS, every=_SECONDS_BETWEEN_REPORTS):
            validate_call(function)(**call["settings"], **_files(function, file_options))
    except KeyboardInterrupt:
        logger.error(INTERRUPTED)
        return 130
    except (Exception, SystemExit) as error:
        expected = isinstance(error, InputError | ConvergenceError | OSError)
        if not expected:
            logger.exception("Traceback, for developers:")
        cause = str(error) if expected else f"{type(error).__name__}: {error}"
        cause = " ".join([*getattr(error, "__notes__", []), *cause.splitlines()])
        logger.error("%s%s", FAILED, cause)
        print(cause, file=sys.stderr)  # At once, for the other jobs may take long to finish.
        return 1
    logger.info(
        "%s%.1f s, %.1f s of CPU.", DONE, time.perf_counter() - started, time.process_time()
    )
    return 0


def _seed_global_generators(seed: int) -> None:
    """For users' methods: scikit-learn, for one, draws from NumPy's unless it is told otherwise."""
    random.seed(seed)
    np.random.seed(random.getrandbits(32))  # noqa: NPY002


def _start_log(log: Path) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    file = log.open("w", encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(stream=file, format="%(message)s")
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # On a full disk, each lost line would print a traceback.
    logger.setLevel(logging.INFO)
    faulthandler.enable(file)


def _files(function: Callable[..., Any], options: list[str]) -> dict[str, str | list[str]]:
    groups: dict[str, list[str]] = {}
    for word in options:
        if word.startswith("--"):
            paths = groups[word[2:]] = []
        else:
            paths.append(word)
    parameters = inspect.signature(function, eval_str=True).parameters
    files: dict[str, str | list[str]] = {}
    for name, paths in groups.items():
        if get_origin(parameters[name].annotation) is list:
            files[name] = paths
        elif paths:
            files[name] = paths[0]
    return files


def _tell(line: str) -> None:
    logger.info(line)
    print(line, file=sys.stderr)
