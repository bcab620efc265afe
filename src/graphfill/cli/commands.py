"""The commands. Each hands its arguments to the Python function of the same job."""

import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from click import Command, Context, argument, group, option, pass_context, version_option

import graphfill
from graphfill.cli import options
from graphfill.cli.output import run_job
from graphfill.errors import InputError


def _examples(*commands: str) -> str:
    """An epilog whose lines are not rewrapped. A command names the example files as @file."""
    lines = [f"  graphfill {command}".replace("@", "data/examples/") for command in commands]
    return "\n".join(
        ["\b", "Examples, in a checkout or a folder made by `graphfill init`:", *lines]
    )


@group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "impute @roads.csv --readings @counts.csv",
        "sensors @town.inp --budget 5",
        "classify @trades.csv @roles.csv",
    ),
)
@version_option(package_name="graphfill", message="%(prog)s %(version)s")
def program() -> None:
    """Fill in what was not measured on a network: flows on edges, classes on nodes.

    A job's table goes to standard output as CSV, and its summary to standard error.
    """


@program.command(
    short_help="Estimate the flows that were not measured.",
    epilog=_examples(
        "impute @roads.csv --readings @counts.csv",
        "impute @town.inp --readings @meters.xlsx \\\n    -o flows.xlsx --plot flows.png",
    ),
)
@argument("edges", type=Path)
@options.readings
@options.method("flowssl, linegraph or zerofill")
@options.boundary
@options.nonnegative
@options.flow_nodes
@options.output
@options.plot
@options.show("flow", "uncertainty", "loading")
@options.title
@options.basemap
@options.plot_edge
@options.plot_period
@options.file("--suspects", help="Write the readings that contradict the others.")
@options.file("--leaks", help="Write the size and the likeliest nodes of flow that goes missing.")
@options.file("--snaps", help="Write the line and the distance of each count given as a point.")
@options.parameters
@options.reading(options.FLOW_FIELDS)
def impute(suspects: Path | None, leaks: Path | None, snaps: Path | None, **arguments: Any) -> None:
    """Estimate the flow on every edge from the flows measured on some.

    EDGES is a table with the columns source, target and flow, which is empty where it was not
    measured. Or it is any network, graph or model file, and the flows come from --readings.
    A positive flow runs from source to target.
    """
    files = {"suspects": suspects, "leaks": leaks, "snaps": snaps}
    sides = [(file, attrgetter(name)) for name, file in files.items()]
    run_job(graphfill.impute_flows, *sides, **arguments)


@program.command(
    epilog=_examples(
        "sensors @roads.csv --readings @counts.csv --budget 5",
        "sensors @town.inp --budget 8 --plot meters.png",
    )
)
@argument("edges", type=Path)
@option("--budget", type=int, required=True, metavar="N", help="How many edges to choose.")
@options.readings
@options.method("rrqr, rb or random")
@options.selection("--allowed", "Edges that may get a sensor. Left out, all but zone connectors.")
@options.boundary
@options.nonnegative
@options.flow_nodes
@options.output
@options.plot
@options.title
@options.basemap
@options.seed
@options.parameters
@options.reading(options.FLOW_FIELDS)
def sensors(**arguments: Any) -> None:
    """Choose the edges to measure next, best first.

    EDGES is as for impute. The choice rests on the network's structure, and on the readings so
    far if there are any.
    """
    run_job(graphfill.select_sensors, **arguments)


@program.command(
    short_help="Estimate the classes that are not known.",
    epilog=_examples(
        "classify @trades.csv @roles.csv --plot roles.png",
        "classify @trades.csv @roles.csv \\\n    --method dcer --set restarts=20",
    ),
)
@argument("edges", type=Path)
@argument("labels", type=Path, required=False)
@options.method("dcer, dce, lce, mce, holdout, homophily, harmonic or poisson")
@option("--probabilities", is_flag=True, help="Add a column with each class's probability.")
@option(
    "--explain",
    multiple=True,
    metavar="NODE",
    help="Say why this node got its class. May be repeated.",
)
@options.file("--compatibility", help="Write how strongly the classes link to each other.")
@options.class_nodes
@options.features
@options.class_shares
@options.output
@options.plot
@options.show("class", "uncertainty")
@options.title
@options.basemap
@options.seed
@options.parameters
@options.reading(options.CLASS_FIELDS)
def classify(compatibility: Path | None, **arguments: Any) -> None:
    """Give every node a class, from the classes of a few, whether or not like links to like.

    EDGES is a table with the columns source and target, or a graph file. LABELS is a table with
    the columns node and label; leave it out if the graph's file holds the classes. Auto also learns
    from the nodes' attributes: those in --nodes, in --features, in the graph's file, and in the
    other columns of LABELS if that has rows for unlabeled nodes too.
    """
    run_job(graphfill.classify_nodes, (compatibility, _compatibility_table), **arguments)


def _compatibility_table(result: Any) -> Any:
    if result.compatibility is None:
        raise InputError(f"{result.method} estimates no compatibilities. Auto and DCEr do.")
    return result.compatibility.reset_index(names="class", allow_duplicates=True)


@program.command(
    epilog=_examples(
        "next-labels @trades.csv @roles.csv --budget 5",
        "next-labels @trades.csv --budget 10 --plot first.png",
    )
)
@argument("edges", type=Path)
@argument("labels", type=Path, required=False)
@option("--budget", type=int, required=True, metavar="N", help="How many nodes to choose.")
@options.method("or random")
@options.selection("--allowed", "Nodes that may be chosen. Left out, all without a label.")
@options.class_nodes
@options.features
@options.class_shares
@options.output
@options.plot
@options.title
@options.basemap
@options.seed
@options.parameters
@options.reading(options.CLASS_FIELDS)
def next_labels(**arguments: Any) -> None:
    """Choose the nodes to label next, best first.

    EDGES and LABELS are as for classify, but no label is needed. The choice rests on the edges, on
    the nodes' attributes, and on which nodes have a label so far.
    """
    run_job(graphfill.select_nodes, **arguments)


@program.command(
    short_help="Find the exchange rates with the least arbitrage.",
    epilog=_examples("fair-rates @quotes.csv --plot rates.png"),
)
@argument("quotes", type=Path)
@options.file("-o", "--output", help="Write the table here: .csv, .tsv, .xlsx or .parquet.")
@options.plot
@options.parameters
@options.reading(options.FILE_FIELDS)
def fair_rates(**arguments: Any) -> None:
    """Find exchange rates within the quotes that leave the least arbitrage around triangles.

    QUOTES is a table with the columns base, quote, bid and ask.
    """
    run_job(graphfill.fair_rates, **arguments)


@program.command()
@argument("directory", type=Path, default=".")
def init(directory: Path) -> None:
    """Write a config.yaml to start from, and the example files."""
    from graphfill.cli.project import init_project

    config = init_project(directory)
    print(
        f"Wrote {config} and the examples in {directory / 'data' / 'examples'}.\n"
        "In that folder, `graphfill run --cores 2` runs the pipeline.",
        file=sys.stderr,
    )


class _PassThrough(Command):
    """Leaves its arguments unparsed, because a parser would drop the `--` before targets."""

    def parse_args(self, context: Context, args: list[str]) -> list[str]:
        if args in (["-h"], ["--help"]):
            return super().parse_args(context, args)
        context.args = args
        return args


@program.command(cls=_PassThrough, options_metavar="--cores N [SNAKEMAKE OPTIONS]")
@pass_context
def run(context: Context) -> None:
    """Run the pipeline in the current folder, without a checkout.

    All options go to Snakemake, such as --cores 2 --config scale=smoke.
    """
    from graphfill.cli.project import run_pipeline

    context.exit(run_pipeline(context.args))
