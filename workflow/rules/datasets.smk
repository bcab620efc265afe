from graphfill.bench.jobs import dataset_steps
from graphfill.bench.jobs.availability import pending_downloads

downloads = pending_downloads(plan.datasets)


# Small downloads came while the plan was made, which leaves the large ones and a mirror's files.
# Snakemake deletes a job's outputs before it runs. So this rule answers only for files that are
# not yet in place, and one that a user put there is a plain input, which nothing deletes.
rule download_file:
    input:
        step=lambda w: dataset_steps.download_step(downloads, w.file),
    output:
        "data/raw/{file}",
    log:
        "results/logs/download_file/{file}.log",
    wildcard_constraints:
        file=dataset_steps.raw_file_pattern(downloads),
    priority: 3
    localrule: True  # A cluster's nodes often have no internet.
    resources:
        downloads=1,  # The profiles allow one at a time, to spare the hosts.
    shell:
        run_step("--target {output:q}")


rule prepare_dataset:
    input:
        lambda w: dataset_steps.input_files(plan, w.dataset),
        step=lambda w: dataset_steps.prepare_step(plan, w.dataset),
    output:
        "data/prepared/{dataset}.npz",
    log:
        "results/logs/prepare_dataset/{dataset}.log",
    priority: 3
    shell:
        run_step("--output {output:q}")
