"""`python -m graphfill.bench.jobs STEP LOG --name FILE...`: the command behind every rule."""

import os
import sys
import threading
import time
from pathlib import Path


def _exit_with(parent: int) -> None:
    """A job that outlived a killed Snakemake could overwrite the results of the next run."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _main() -> int:
    threading.Thread(target=_exit_with, args=[os.getppid()], daemon=True).start()
    # More threads would change the last digits of BLAS's sums. Jobs run side by side instead.
    for library in ("NUMBA", "OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Last, so that a user's `select.py` or `numbers.py` hides no module of Python's.
    sys.path.append(str(Path.cwd()))

    # Only now, because the libraries read their thread counts as they load.
    from graphfill.bench.jobs.jobs import run_step

    return run_step(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])


sys.exit(_main())
