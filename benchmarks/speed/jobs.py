"""Every job, with its rivals and the check that they agree."""

from functools import partial

from references import nodes as references

from benchmarks.speed import (
    citations,
    commands,
    files,
    flows,
    holders,
    inputs,
    maps,
    nodes,
    series,
    water,
)
from benchmarks.speed.inputs import MEASURED_SHARE
from benchmarks.speed.model import Check, Contender, Job

# LSQR stops at 1e-8, which leaves an error near 1e-7.
_LSQR_ERROR = 1e-5
_SENSOR_SHARE = 0.01
_SAME_COUNT = Check(nodes.count_gap, 0.01)
_SAME_CLASSES = Check(nodes.disagreement, 0.01)
_AS_ACCURATE = Check(nodes.accuracy_shortfall, 0.02)
_SAME_BYTES = Check(commands.differs, 0)
_DCER_BY_SCIPY = Contender("SciPy", partial(nodes.classify_by_scipy, references.classify_by_dcer))

FLOWSSL = Job(
    "flowssl",
    "FlowSSL",
    inputs.flow_table,
    partial(flows.impute, "FlowSSL"),
    (Contender("LSQR", flows.impute_by_lsqr),),
    Check(flows.table_gap, _LSQR_ERROR),
)
SWEEP = Job(
    "sweep",
    "FlowSSL on 19 fractions, from arrays",
    inputs.flow_sweep,
    flows.sweep,
    (Contender("LSQR", flows.sweep_by_lsqr),),
    Check(flows.flow_gap, _LSQR_ERROR),
)
LINE_GRAPH = Job("linegraph", "LineGraph", inputs.flow_table, partial(flows.impute, "LineGraph"))
RRQR = Job(
    "rrqr",
    "RRQR",
    inputs.edge_table,
    partial(flows.choose, "RRQR", MEASURED_SHARE),
    (Contender("SVD and pivoted QR", flows.choose_by_dense_qr),),
    Check(flows.volume_gap, 0.01),
)
RB = Job(
    "rb",
    "RB",
    inputs.edge_table,
    partial(flows.choose, "RB", MEASURED_SHARE),
    (Contender("scikit-learn", flows.choose_by_sklearn, ("sklearn.cluster",)),),
    Check(flows.pieces_gap, 0.05),
)
AUTO_FLOWS = Job("auto-flows", "Signed flows", inputs.flow_table, partial(flows.impute, "Auto"))
AUTO_COUNTS = Job(
    "auto-counts", "Traffic counts", flows.two_way_counts, partial(flows.impute, "Auto")
)
AUTO_SERIES = Job(
    "auto-series",
    "Roads over time",
    series.hourly,
    partial(series.impute, "Auto"),
    (Contender("LSQR on each period", series.impute_by_lsqr, comparable=False),),
)
SERIES_COMMAND = Job(
    "command-series",
    "Roads over time, from files to CSV",
    series.hourly_files,
    commands.run,
    repeated=False,
)
AUTO_WATER = Job("auto-water", "A water model over time", water.logged, water.impute)
WATER_COMMAND = Job(
    "command-water",
    "A water model, from files to CSV",
    water.logged,
    commands.run,
    repeated=False,
)
AUTO_SENSORS = Job(
    "auto-sensors",
    f"Choosing {_SENSOR_SHARE:.0%} of the edges for sensors",
    inputs.flow_table,
    partial(flows.choose, "Auto", _SENSOR_SHARE),
)
SYNTHETIC = Job(
    "synthetic",
    "A synthetic flow",
    inputs.graph,
    flows.synthesise,
    (Contender("Dense SVD", flows.synthesise_by_svd),),
    Check(flows.divergence_gap, 1e-6),
)
FAIR_RATES = Job("fair-rates", "Fair rates", inputs.quotes, flows.find_fair_rates)

DCER = Job(
    "dcer",
    "DCEr with LinBP",
    inputs.opposites,
    partial(nodes.classify, "DCEr"),
    (_DCER_BY_SCIPY,),
    _SAME_CLASSES,
)
DCER_MATRIX = Job(
    "dcer-matrix",
    "DCEr with LinBP, from a sparse matrix",
    inputs.opposites_as_matrix,
    partial(nodes.classify, "DCEr"),
    (Contender("SciPy", nodes.classify_matrix_by_scipy),),
    _SAME_CLASSES,
)
HOMOPHILY = Job(
    "homophily",
    "Homophily",
    inputs.alike,
    partial(nodes.classify, "Homophily"),
    (
        Contender("SciPy", partial(nodes.classify_by_scipy, references.classify_by_homophily)),
        Contender(
            "scikit-network",
            nodes.classify_by_sknetwork,
            ("sknetwork.classification",),
            comparable=False,
        ),
        Contender("networkx", nodes.classify_by_networkx, ("networkx",), comparable=False),
    ),
    _SAME_CLASSES,
)
HARMONIC = Job("harmonic", "Harmonic", inputs.alike, partial(nodes.classify, "Harmonic"))
POISSON = Job("poisson", "Poisson", inputs.alike, partial(nodes.classify, "Poisson"))
HOLDOUT = Job(
    "holdout",
    "Holdout with LinBP",
    inputs.opposites,
    partial(nodes.classify, "Holdout"),
    (Contender("SciPy", partial(nodes.classify_by_scipy, references.classify_by_holdout)),),
    _AS_ACCURATE,
)
AUTO_CLASSES = Job(
    "auto-classes",
    "Classes from the graph",
    inputs.opposites,
    partial(nodes.classify, "Auto"),
    (_DCER_BY_SCIPY,),
    _AS_ACCURATE,
)
AUTO_MANY_CLASSES = Job(
    "auto-many-classes",
    "Many classes",
    inputs.many_classes,
    partial(nodes.classify, "Auto"),
)
AUTO_ATTRIBUTES = Job(
    "auto-attributes", "Classes from attributes", inputs.attributed, partial(nodes.classify, "Auto")
)
AUTO_CITATIONS = Job(
    "auto-citations",
    "Classes from words",
    citations.papers,
    citations.classify,
    (Contender("A GCN in PyTorch", citations.classify_by_gcn, ("torch",)),),
    _AS_ACCURATE._replace(gap=citations.accuracy_shortfall),
)
DCER_FROM = Job("dcer-from", "DCEr, by form of input", holders.held, holders.classify)
NEXT_LABELS = Job(
    "next-labels", f"Choosing {nodes.BUDGET} nodes to label", inputs.opposites, nodes.choose
)
PLANTED = Job(
    "planted",
    "A planted graph",
    inputs.size,
    nodes.plant,
    (Contender("networkx", nodes.plant_by_networkx, ("networkx",)),),
    _SAME_COUNT,
)

READ = Job(
    "read",
    "Reading edges from CSV",
    inputs.edge_file,
    files.read,
    (Contender("read_csv", files.read_by_pandas),),
    _SAME_COUNT,
)
READ_EXCEL = Job(
    "read-excel",
    "Reading a workbook",
    files.workbook,
    files.read,
    (Contender("read_excel with calamine", files.read_workbook_by_pandas),),
    _SAME_COUNT,
)
WRITE_EXCEL = Job("write-excel", "Writing a workbook", files.named_result, files.save_workbook)
READ_NODES = Job(
    "read-nodes",
    "Reading a wide table of nodes",
    files.node_table,
    files.read_attributes,
    (Contender("read_csv", files.read_attributes_by_pandas),),
    _SAME_COUNT,
)
JOIN_MAP = Job(
    "join-map",
    f"Joining a point to every {maps.LINES_PER_POINT} lines",
    maps.layers,
    maps.join,
    (Contender("GeoPandas", maps.join_by_geopandas, ("geopandas",)),),
    _SAME_COUNT,
)
READ_GRAPH = Job(
    "read-graph",
    "Reading edges from CSV",
    inputs.edge_file,
    files.read,
    (Contender("networkx", files.read_by_networkx, ("networkx",)),),
    _SAME_COUNT,
)
PLOT = Job("plot", "Drawing a PNG", files.result, files.plot)
INTERACTIVE_MAP = Job(
    "interactive-map", "Writing an interactive map", maps.mapped_result, maps.write_page
)

SMALL_COMMAND = Job("command", "A small command-line job", commands.example, commands.run)
LARGE_COMMAND = Job(
    "command-flowssl",
    "FlowSSL on the command line, from CSV to CSV",
    inputs.flow_file,
    commands.impute_file,
    (Contender("A script on pandas and LSQR", commands.impute_file_by_script),),
    Check(commands.file_gap, _LSQR_ERROR),
)
FIRST_CALL = Job(
    "first-call",
    "A command with its kernels cached, and the first after installing",
    commands.compiling,
    commands.run,
    (Contender("With an empty cache", commands.run_uncompiled),),
    _SAME_BYTES,
)
REPORT = Job(
    "report", "Figures and the report", commands.finished_project, commands.redraw, repeated=False
)
PIPELINE = Job(
    "pipeline",
    "The pipeline on two cores",
    commands.project,
    partial(commands.run_pipeline, 2),
    (Contender("On one core", partial(commands.run_pipeline, 1)),),
    _SAME_BYTES,
    repeated=False,
)
