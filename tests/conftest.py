import gc
import os
import sys

from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

# The public functions keep BLAS on one thread, but many tests call what lies beneath them. Its idle
# threads would then spin on the other workers' cores. Tests of that limit set their own count.
for library in ("OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

# Many containers turn bytecode off. Each process that a test starts would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_collection_finish():
    gc.freeze()  # The libraries and tests last to the end, so searching them for garbage is waste.
