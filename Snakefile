# Regenerate both papers' tables, figures and the report: `snakemake --cores N`.


include: "workflow/rules/common.smk"
include: "workflow/rules/datasets.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/comparisons.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/housekeeping.smk"


rule all:
    default_target: True
    input:
        plan.results,


rule datasets:
    input:
        plan.prepared(*plan.datasets),
