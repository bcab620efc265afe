rule sweep_dataset:
    input:
        lambda w: plan.prepared(plan.names[w.dataset]),
    output:
        "results/{task,flows|nodes}/parts/{dataset}/{batch}.csv",
    log:
        "results/logs/sweep_dataset/{task}/{dataset}/{batch}.log",
    priority: 1
    params:
        step=lambda w: rule_steps.sweep_step(plan, w.dataset, w.batch),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q}"
        " --prepared {input:q} --output {output:q}"


rule run_experiment:
    output:
        "results/experiments/{experiment}.csv",
    log:
        "results/logs/run_experiment/{experiment}.log",
    priority: 1
    params:
        step=lambda w: rule_steps.experiment_step(plan, w.experiment),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q} --output {output:q}"


use rule run_experiment as time_experiment with:
    output:
        "results/timings/{experiment}.csv",
    log:
        "results/logs/time_experiment/{experiment}.log",
    priority: 2
    threads: workflow.cores  # Taking every core makes the job run alone.


rule run_study:
    input:
        lambda w: plan.prepared(*plan.study_datasets(plan.names[w.study])),
    output:
        "results/studies/{study}.csv",
    log:
        "results/logs/run_study/{study}.log",
    params:
        step=lambda w: rule_steps.study_step(plan, w.study),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q}"
        " --prepared {input:q} --output {output:q}"


rule gather_tables:
    input:
        lambda w: plan.tables(*plan.swept(w.task)),
    output:
        "results/{task,flows|nodes}/{table,sweep|accuracy}.csv",
    log:
        "results/logs/gather_tables/{task}-{table}.log",
    params:
        step=lambda w: rule_steps.gather_step(),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q}"
        " --parts {input:q} --output {output:q}"
