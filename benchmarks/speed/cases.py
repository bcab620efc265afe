"""What the suite runs."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from benchmarks.speed import commands, holders, jobs
from benchmarks.speed.model import Case, Job

SPARSE = "road", "grid", "many_components", "long_paths"
KNIT = "hubs", "random"
IDS = "numbers", "short_names", "long_names"
MILLION = 1_000_000


def each(job: Job, shapes: Iterable[str], *sizes: int, **options: bool) -> list[Case]:
    return [Case(job, shape, size, **options) for size in sizes or [0] for shape in shapes]


CASES = [
    *each(jobs.FLOWSSL, ["road"], 100_000),
    *each(jobs.FLOWSSL, SPARSE + KNIT, MILLION),
    *each(jobs.SWEEP, ["road", "random"], 4000),
    *each(jobs.LINE_GRAPH, ["road"], 100_000, MILLION),
    *each(jobs.RRQR, ["road", "grid", *KNIT], 3600),
    *each(jobs.RRQR, ["road"], 10_000, alone=True),
    *each(jobs.RRQR, SPARSE, 100_000, alone=True),
    *each(jobs.RB, ["road", "grid", "long_paths", *KNIT], 4000),
    *each(jobs.RB, ["road"], 100_000, alone=True),
    *each(jobs.RB, ["road", "random"], MILLION, alone=True),
    *each(jobs.AUTO_FLOWS, ["road", "hubs"], 2000),
    *each(jobs.AUTO_FLOWS, ["road"], 20_000, 100_000, MILLION),
    *each(jobs.AUTO_FLOWS, ["grid"], 100_000),
    *each(jobs.AUTO_COUNTS, ["road"], 100_000, MILLION),
    *each(jobs.AUTO_SERIES, ["672_hours"], 1500),
    *each(jobs.AUTO_SERIES, ["1000_hours"], 10_000, alone=True),
    *each(jobs.SERIES_COMMAND, ["1000_hours"], 10_000),
    *each(jobs.AUTO_WATER, ["7_days"], 1000),
    *each(jobs.WATER_COMMAND, ["7_days"], 1000),
    *each(jobs.AUTO_SENSORS, ["road"], 2000, 20_000, 100_000),
    *each(jobs.SYNTHETIC, ["road"], 2000),
    *each(jobs.SYNTHETIC, ["road"], 20_000, 200_000, alone=True),
    *each(jobs.FAIR_RATES, ["all_pairs"], 300, 3000),
    *each(jobs.DCER, ["planted", "road", "hubs"], 500_000),
    *each(jobs.DCER, ["planted"], 800_000, alone=True),
    *each(jobs.DCER, ["planted"], 8 * MILLION),
    *each(jobs.DCER, ["planted"], 33 * MILLION, alone=True),
    *each(jobs.DCER_MATRIX, ["planted"], 800_000, 8 * MILLION),
    *each(jobs.DCER_FROM, holders.KINDS, 50_000, 500_000),
    *each(jobs.HOMOPHILY, ["planted"], 500_000),
    *each(jobs.HOMOPHILY, ["hubs"], 100_000),
    *each(jobs.HARMONIC, ["planted"], 50_000, 500_000),
    *each(jobs.POISSON, ["planted"], 50_000, 500_000),
    *each(jobs.HOLDOUT, ["planted"], 50_000, 500_000),
    *each(jobs.AUTO_CLASSES, ["planted"], 50_000, 500_000, 8 * MILLION),
    *each(jobs.AUTO_MANY_CLASSES, ["1000_classes"], 50_000),
    *each(jobs.AUTO_ATTRIBUTES, ["128_attributes"], 100_000, MILLION),
    *each(jobs.AUTO_CITATIONS, ["cora"]),
    *each(jobs.NEXT_LABELS, ["planted"], 50_000, 500_000),
    *each(jobs.PLANTED, ["planted"], 30_000),
    *each(jobs.PLANTED, ["planted"], 800_000, 8 * MILLION, alone=True),
    *each(jobs.READ, IDS, MILLION),
    *each(jobs.READ_GRAPH, ["numbers"], MILLION),
    *each(jobs.READ_EXCEL, ["road"], 100_000),
    *each(jobs.WRITE_EXCEL, ["road"], 100_000),
    *each(jobs.READ_NODES, ["4000_attributes"], 15_000),
    *each(jobs.READ_NODES, ["128_attributes"], MILLION),
    *each(jobs.JOIN_MAP, ["gpkg", "geojson"], 100_000),
    *each(jobs.PLOT, ["road"], 4000, 40_000),
    *each(jobs.PLOT, ["planted"], 5000),
    *each(jobs.INTERACTIVE_MAP, ["streets"], 50_000),
    *each(jobs.SMALL_COMMAND, commands.EXAMPLES),
    *each(jobs.LARGE_COMMAND, ["grid"], MILLION),
    *each(jobs.FIRST_CALL, commands.COMPILING),
    *each(jobs.REPORT, ["tiny"]),
    *each(jobs.PIPELINE, ["tiny"]),
    *each(jobs.PIPELINE, ["standard"], on_request=True),
]


def matching(pattern: str) -> list[Case]:
    """The cases whose names start with these parts, in which * stands for anything."""
    return [case for case in CASES if fnmatchcase(f"{case.name}/", f"{pattern}/*")]
