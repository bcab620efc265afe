# Before and after a run: leave nothing stale in results/, and end a failure with its cause.

import atexit
import time

from graphfill.support.files import remove_partials
from graphfill.bench.jobs import failures, shelf

started = time.time()

if workflow.is_main_process:
    returned = shelf.bring_back(plan.results)
    if workflow.output_settings.dryrun:
        atexit.register(shelf.set_aside, returned)


onstart:
    for folder in ("data/raw", "data/prepared", "results"):
        remove_partials(Path(folder), before=started)
    asked_for = [str(path) for job in workflow.dag.jobs for path in job.output]
    if moved := shelf.set_aside(shelf.other_results({*plan.results, *asked_for})):
        logger.info(f"Moved {moved} results of other settings to {shelf.SHELF}.")


onerror:
    # Snakemake has more to say after this hook, and the cause should come last.
    logs = [str(job.log[0]) for job in workflow.scheduler.failed]
    atexit.register(failures.report_failures, logs)
    outdated = [str(path) for job in workflow.dag.needrun_jobs() for path in job.output]
    if moved := shelf.set_aside(outdated):
        logger.info(f"Moved {moved} results that could not be updated to {shelf.SHELF}.")
