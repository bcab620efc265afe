from graphfill.resources import shipped


rule draw_figure:
    input:
        lambda w: plan.tables(*plan.all_figures[w.figure].sources),
    output:
        multiext("results/figures/{figure}", ".png", ".pdf"),
    log:
        "results/logs/draw_figure/{figure}.log",
    params:
        step=lambda w: rule_steps.figure_step(plan, w.figure),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q}"
        " --tables {input:q} --outputs {output:q}"


rule score_figures:
    input:
        plan.tables(*plan.sources),
    output:
        "results/scorecard.csv",
    log:
        "results/logs/score_figures.log",
    params:
        step=lambda w: rule_steps.scorecard_step(plan),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q}"
        " --tables {input:q} --output {output:q}"


use rule score_figures as check_claims with:
    output:
        "results/claims.csv",
    log:
        "results/logs/check_claims.log",
    params:
        step=lambda w: rule_steps.claims_step(plan),


rule write_report:
    input:
        template=shipped("workflow/report.html.j2"),
        scorecard="results/scorecard.csv",
        claims="results/claims.csv",
        images=[f"results/figures/{figure}.png" for figure in plan.figures],
    output:
        "results/report.html",
    log:
        "results/logs/write_report.log",
    params:
        step=lambda w: rule_steps.report_step(plan),
        skipped=lambda w: dict(plan.skipped),
    shell:
        "python -m graphfill.experiments {params.step:q} {log:q} --template {input.template:q}"
        " --scorecard {input.scorecard:q} --claims {input.claims:q} --images {input.images:q}"
        " --output {output:q}"
