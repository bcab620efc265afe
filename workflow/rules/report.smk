from graphfill.bench.jobs import rule_steps
from graphfill.support.resources import shipped


rule draw_figure:
    input:
        step=lambda w: rule_steps.figure_step(plan, w.figure),
        tables=lambda w: plan.tables(*plan.all_figures[w.figure].sources),
    output:
        multiext("results/figures/{figure}", ".png", ".pdf"),
    log:
        "results/logs/draw_figure/{figure}.log",
    shell:
        run_step("--tables {input.tables:q} --outputs {output:q}")


rule score_figures:
    input:
        step=lambda w: rule_steps.scorecard_step(plan),
        tables=plan.tables(*plan.sources),
    output:
        "results/scorecard.csv",
    log:
        "results/logs/score_figures.log",
    shell:
        run_step("--tables {input.tables:q} --output {output:q}")


use rule score_figures as check_claims with:
    input:
        step=lambda w: rule_steps.claims_step(plan),
        tables=plan.tables(*plan.sources),
    output:
        "results/claims.csv",
    log:
        "results/logs/check_claims.log",


rule write_report:
    input:
        step=lambda w: rule_steps.report_step(plan),
        template=shipped("workflow/report.html.j2"),
        scorecard="results/scorecard.csv",
        claims="results/claims.csv",
        images=[f"results/figures/{figure}.png" for figure in plan.figures],
        summaries=plan.summaries("csv"),
        sweeps=plan.main_tables,
    output:
        "results/report.html",
    log:
        "results/logs/write_report.log",
    shell:
        run_step(
            "--template {input.template:q} --scorecard {input.scorecard:q}"
            " --claims {input.claims:q} --images {input.images:q}"
            " --summaries {input.summaries:q} --sweeps {input.sweeps:q} --output {output:q}"
        )
