"""`python -m graphfill.experiments STEP LOG --name FILE...`: the command behind every rule."""

import os
import sys
from pathlib import Path

from graphfill.experiments.steps import run_step

# More threads would change the last digits of BLAS's sums. Jobs run side by side instead.
for _library in ("NUMBA", "OMP", "OPENBLAS", "MKL"):
    os.environ.update({f"{_library}_NUM_THREADS": "1"})

sys.exit(run_step(sys.argv[1], Path(sys.argv[2]), sys.argv[3:]))
