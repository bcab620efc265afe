# Let no earlier result pass as current, and end a failure with its cause.
# Snakemake calls neither hook in a dry run.

import atexit
import time

from graphfill.bench.jobs import failures, leftovers, preloading
from graphfill.support.files import remove_partials

started = time.time()


onstart:
    if not workflow.non_local_exec:
        preloading.start()
    for folder in ("data/raw", "data/prepared", "results"):
        remove_partials(Path(folder), before=started)
    if moved := leftovers.set_aside_unplanned(plan):
        logger.info(f"Moved {len(moved)} results of other settings to {leftovers.EARLIER}.")
    if unused := leftovers.list_unused(plan):
        logger.info(f"{len(unused)} tables of other runs are kept; see {leftovers.UNUSED}.")


onerror:
    # Snakemake has more to say after this hook, and the cause should come last.
    atexit.register(failures.report_failures, Path("results/logs"), since=started)
    if moved := leftovers.set_aside_outdated(plan):
        logger.info(f"Moved {len(moved)} outdated results to {leftovers.EARLIER}.")
