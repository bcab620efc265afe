"""`python -m graphfill.bench.jobs STEP LOG --name FILE...`: the command behind every rule."""

import os
import sys
import threading
import time
from pathlib import Path

from graphfill.bench.jobs import preloading


def _exit_with(parent: int) -> None:
    """A job that outlived a killed Snakemake could overwrite the results of the next run."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _run(step: str, log: str, *file_options: str) -> int:
    # Last, so that a user's `select.py` or `numbers.py` hides no module of Python's.
    sys.path.append(str(Path.cwd()))

    # Only now, because the libraries read their thread counts as they load.
    from graphfill.bench.jobs.jobs import run_step

    return run_step(Path(step), Path(log), list(file_options))


def _main(arguments: list[str]) -> int:
    # More threads would change the last digits of BLAS's sums. Jobs run side by side instead.
    for library in ("NUMBA", "OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    if arguments[0] == preloading.SERVE:
        arguments, connection = preloading.serve(int(arguments[1]))
        code = _run(*arguments)
        connection.sendall(b"%d" % code)
        return code
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    handed = preloading.hand_over(arguments)
    return _run(*arguments) if handed is None else handed


sys.exit(_main(sys.argv[1:]))
