from graphfill.bench.jobs import rule_steps

PART = "results/comparisons/{comparison}/{dataset}/{batch}.csv"


wildcard_constraints:
    comparison="[^/]+",


rule compare_methods:
    input:
        step=lambda w: rule_steps.comparison_step(plan, PART.format(**w)),
        prepared=lambda w: plan.prepared(plan.comparison_jobs[PART.format(**w)].dataset),
    output:
        PART,
    log:
        "results/logs/compare_methods/{comparison}/{dataset}/{batch}.log",
    priority: 1
    shell:
        run_step("--prepared {input.prepared:q} --output {output:q}")


rule summarize_trials:
    input:
        step=lambda w: rule_steps.summary_step(plan, w.comparison),
        parts=lambda w: plan.table_parts(w.comparison),
    output:
        trials="results/tables/trials/{comparison}.csv",
        means="results/tables/{comparison}.csv",
        tests="results/tables/tests/{comparison}.csv",
        page="results/tables/{comparison}.md",
        latex="results/tables/{comparison}.tex",
    log:
        "results/logs/summarize_trials/{comparison}.log",
    shell:
        run_step(
            "--parts {input.parts:q} --trials {output.trials:q} --means {output.means:q}"
            " --tests {output.tests:q} --page {output.page:q} --latex {output.latex:q}"
        )


# Not part of `all`: ask for the file by name.
rule write_accuracy_page:
    input:
        step=lambda w: rule_steps.accuracy_page_step(plan),
        tables=plan.comparison_tables("csv"),
    output:
        "docs/accuracy.md",
    log:
        "results/logs/write_accuracy_page.log",
    shell:
        run_step("--tables {input.tables:q} --output {output:q}")


rule comparisons:
    input:
        plan.comparison_tables("md"),
