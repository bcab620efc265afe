# Regenerate both papers' tables, figures and the report: `snakemake --cores N`.

import os
import sys
import time
from pathlib import Path

from graphfill.config.loading import load_config
from graphfill.errors import InputError
from graphfill.experiments import rule_steps
from graphfill.experiments.plan import Plan
from graphfill.experiments.steps import failures

# Jobs use this interpreter, whether its environment is activated or not.
os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
started = time.time()

try:
    settings = load_config(config, [Path(file).parent for file in workflow.configfiles])
    # A cluster job parses this file again, and follows the plan that the main process made.
    plan = Plan.survey(settings) if workflow.is_main_process else Plan.recall(settings)
except InputError as error:
    sys.exit(str(error))

if workflow.is_main_process:
    for name, cause in plan.skipped.items():
        logger.warning(f"Skipping {name}. {cause}")


rule all:
    input:
        "results/report.html",
        ["results/flows/sweep.csv"] if plan.swept("flows") else [],
        ["results/nodes/accuracy.csv"] if plan.swept("nodes") else [],


rule datasets:
    input:
        plan.prepared(*plan.datasets),


include: "workflow/rules/datasets.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/report.smk"


onerror:
    for failure in failures(Path("results/logs"), since=started):
        logger.error(failure)
