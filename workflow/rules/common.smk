# Check the config, and make the plan that every rule follows.

import os
import sys
from pathlib import Path

from graphfill.errors import InputError
from graphfill.support.startup import loading_libraries

with loading_libraries():
    from graphfill.bench.config.loading import load_config
    from graphfill.bench.jobs.failures import watch_disk
    from graphfill.bench.jobs.plan import Plan

# Jobs use this interpreter, whether its environment is activated or not.
os.environ.update(GRAPHFILL_PYTHON=sys.executable)


def run_step(file_options):
    """The command that calls the function of a rule's step, with the rule's files."""
    program = 'exec "$GRAPHFILL_PYTHON" -P -m graphfill.bench.jobs {input.step:q} {log:q}'
    return " ".join([program, file_options])


if workflow.is_main_process:
    watch_disk(Path.cwd())
    try:
        plan = Plan.survey(
            load_config(config, [Path(file).parent for file in workflow.configfiles]),
            dry_run=workflow.output_settings.dryrun,
        )
        os.environ.update(GRAPHFILL_PLAN=str(plan.file))
    except (InputError, OSError) as error:
        sys.exit(str(error))
    for name, cause in plan.skipped.items():
        logger.warning(f"Skipping {name}. {cause}")
else:
    # A cluster job parses these files again. It must not see a config that was edited since.
    plan = Plan.load(Path(os.getenv("GRAPHFILL_PLAN")))


envvars:
    "GRAPHFILL_PLAN",
