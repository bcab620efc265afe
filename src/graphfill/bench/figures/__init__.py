"""The figures and the report, drawn from the tables of a run."""
