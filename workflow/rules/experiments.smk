# The priorities keep every core busy to the end. Timed jobs go first, while all cores are free.
# Sweeps follow the experiments, largest network first, and the short figure jobs fill the gaps.

from graphfill.bench.jobs import rule_steps


rule sweep_dataset:
    input:
        step=lambda w: rule_steps.sweep_step(plan, w.dataset, w.batch),
        prepared=lambda w: plan.prepared(plan.names[w.dataset]),
    output:
        "results/{task,flows|nodes}/parts/{dataset}/{batch}.csv",
    log:
        "results/logs/sweep_dataset/{task}/{dataset}/{batch}.log",
    priority: 1
    shell:
        run_step("--prepared {input.prepared:q} --output {output:q}")


rule run_experiment:
    input:
        step=lambda w: rule_steps.experiment_step(plan, w.experiment),
    output:
        "results/experiments/{experiment}.csv",
    log:
        "results/logs/run_experiment/{experiment}.log",
    priority: 2
    shell:
        run_step("--output {output:q}")


use rule run_experiment as time_experiment with:
    output:
        "results/timings/{experiment}.csv",
    log:
        "results/logs/time_experiment/{experiment}.log",
    priority: 4
    threads: lambda w: workflow.cores  # Taking every core makes the job run alone.


rule run_study:
    input:
        step=lambda w: rule_steps.study_step(plan, w.study),
        prepared=lambda w: plan.prepared(*plan.study_datasets(plan.names[w.study])),
    output:
        "results/studies/{study}.csv",
    log:
        "results/logs/run_study/{study}.log",
    priority: 1
    shell:
        run_step("--prepared {input.prepared:q} --output {output:q}")


rule gather_tables:
    input:
        step=lambda w: rule_steps.gather_step(),
        parts=lambda w: plan.tables(*plan.swept(w.task)),
    output:
        "results/{task,flows|nodes}/{table,sweep|accuracy}.csv",
    log:
        "results/logs/gather_tables/{task}-{table}.log",
    shell:
        run_step("--parts {input.parts:q} --output {output:q}")
