"""Check what the papers say in words against a run's tables."""

from pathlib import Path

import pandas as pd

from graphfill.bench.experiments.tables import Results, write_table
from graphfill.bench.judging.evidence import LeftOutError
from graphfill.bench.judging.flow_claims import FLOW_CLAIMS
from graphfill.bench.judging.node_claims import NODE_CLAIMS
from graphfill.bench.judging.splits import drawn_at_random


def check_claims(sources: list[str], tables: list[Path], output: Path) -> None:
    """`sources` are those that ran as in the papers."""
    results = Results(tables)
    rows = []
    for paper, claims in {"flows": FLOW_CLAIMS, "nodes": NODE_CLAIMS}.items():
        for claim in claims:
            ran = [source for source in claim.sources if source in sources]
            verdict, evidence = "not run", f"Needs {' or '.join(claim.sources)}, as in the paper."
            if ran:
                try:
                    holds, evidence = claim.check(drawn_at_random(results.read(*ran)))
                    verdict = {True: "holds", False: "fails", None: "inconclusive"}[holds]
                except LeftOutError as missing:
                    evidence = f"The config leaves out {missing}."
            rows.append((claim.text, verdict, evidence, paper))
    write_table(pd.DataFrame(rows, columns=["claim", "verdict", "evidence", "paper"]), output)
