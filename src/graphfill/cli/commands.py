"""The commands. Each hands its arguments to the Python function of the same job."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option, Typer
from typer.core import TyperCommand

import graphfill
from graphfill.cli.options import (
    CLASS_OPTIONS,
    FILE_OPTIONS,
    FLOW_OPTIONS,
    Boundary,
    Nodes,
    Nonnegative,
    Output,
    Parameters,
    Plot,
    Readings,
    Seed,
    keyword_options,
    selection,
    with_reading_options,
)
from graphfill.cli.output import run_job
from graphfill.errors import InputError

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Messages quote the user's text, which is not markup.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Edges = Annotated[Path, Argument(help="The network: a table of edges, or a graph or model file.")]


def _examples(*commands: str) -> str:
    """An epilog whose lines are not rewrapped. A command names the example files as @file."""
    lines = [f"  graphfill {command}".replace("@", "data/examples/") for command in commands]
    return "\b\nExamples, in a checkout or in a folder made by `graphfill init`:\n" + "\n".join(
        lines
    )


def _print_version(asked: bool) -> None:
    if asked:
        print(f"graphfill {graphfill.__version__}")
        raise Exit


@app.callback(
    epilog=_examples(
        "impute @roads.csv --readings @counts.csv",
        "sensors @town.inp --budget 5",
        "classify @trades.csv @roles.csv",
    )
)
def overview(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Fill in what was not measured on a network: flows on edges, classes on nodes.

    A job's table goes to standard output as CSV, and its summary to standard error.
    """


@app.command(
    epilog=_examples(
        "impute @roads.csv --readings @counts.csv",
        "impute @town.inp --readings @meters.xlsx \\\n    -o flows.xlsx --plot flows.png",
    )
)
@with_reading_options(*FLOW_OPTIONS)
def impute(
    edges: Edges,
    readings: Readings = None,
    method: Annotated[
        str, Option(metavar="NAME", help="auto, flowssl, linegraph or zerofill.")
    ] = "auto",
    boundary: Boundary = None,
    nonnegative: Nonnegative = None,
    nodes: Nodes = None,
    output: Output = None,
    plot: Plot = None,
    suspects: Annotated[
        Path | None, Option(metavar="FILE", help="Write the readings that contradict the others.")
    ] = None,
    parameters: Parameters = None,
    **reading: Any,
) -> None:
    """Estimate the flow on every edge from the flows measured on some.

    EDGES has the columns source, target and flow, which is empty where it was not measured; or
    the flows come from --readings. A positive flow runs from source to target.
    """
    named = selection(boundary)
    job = partial(
        graphfill.impute_flows, edges, method, named, nonnegative, readings=readings, nodes=nodes
    )
    job = partial(job, **keyword_options(reading, parameters))
    inputs = edges, readings, nodes, named
    run_job(job, inputs, output, plot, suspects, lambda result: result.suspects)


@app.command(
    epilog=_examples(
        "sensors @roads.csv --readings @counts.csv --budget 5",
        "sensors @town.inp --budget 8 --plot meters.png",
    )
)
@with_reading_options(*FLOW_OPTIONS)
def sensors(
    edges: Edges,
    budget: Annotated[int, Option(metavar="N", help="How many edges to choose.")],
    readings: Readings = None,
    method: Annotated[str, Option(metavar="NAME", help="auto, rrqr, rb or random.")] = "auto",
    allowed: Annotated[
        list[str] | None,
        Option(
            metavar="ID,ID|FILE",
            help="Edges that may get a sensor. Left out, all but zone connectors.",
        ),
    ] = None,
    boundary: Boundary = None,
    nonnegative: Nonnegative = None,
    nodes: Nodes = None,
    output: Output = None,
    plot: Plot = None,
    seed: Seed = 0,
    parameters: Parameters = None,
    **reading: Any,
) -> None:
    """Choose the edges to measure next, best first.

    The choice rests on the network's structure, and on the readings so far if there are any.
    """
    named, choices = selection(boundary), selection(allowed)
    job = partial(graphfill.select_sensors, edges, budget, method, named, nonnegative)
    job = partial(job, readings=readings, nodes=nodes, allowed=choices, seed=seed)
    job = partial(job, **keyword_options(reading, parameters))
    run_job(job, (edges, readings, nodes, named, choices), output, plot)


@app.command(
    epilog=_examples(
        "classify @trades.csv @roles.csv --plot roles.png",
        "classify @trades.csv @roles.csv \\\n    --method dcer --set restarts=20",
    )
)
@with_reading_options(*CLASS_OPTIONS)
def classify(
    edges: Edges,
    labels: Annotated[
        Path | None,
        Argument(help="A table of nodes and their classes, unless the graph's file holds them."),
    ] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, dcer, dce, lce, mce, holdout, homophily, harmonic or poisson.",
        ),
    ] = "auto",
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column with each class's probability.")
    ] = False,
    compatibility: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write how strongly the classes link to each other."),
    ] = None,
    nodes: Nodes = None,
    output: Output = None,
    plot: Plot = None,
    seed: Seed = 0,
    parameters: Parameters = None,
    **reading: Any,
) -> None:
    """Give every node a class, from the classes of a few.

    It works whether like links to like or not. Edges have no direction.
    """
    job = partial(graphfill.classify_nodes, edges, labels, method, nodes=nodes, seed=seed)
    job = partial(job, probabilities=probabilities, **keyword_options(reading, parameters))
    run_job(job, (edges, labels, nodes), output, plot, compatibility, _compatibility_table)


def _compatibility_table(result: Any) -> Any:
    if result.compatibility is None:
        raise InputError(f"{result.method} estimates no compatibilities. Auto and DCEr do.")
    return result.compatibility.reset_index(names="class", allow_duplicates=True)


@app.command(epilog=_examples("fair-rates @quotes.csv --plot rates.png"))
@with_reading_options(*FILE_OPTIONS)
def fair_rates(
    quotes: Annotated[Path, Argument(help="A table with the columns base, quote, bid and ask.")],
    output: Output = None,
    plot: Plot = None,
    parameters: Parameters = None,
    **reading: Any,
) -> None:
    """Find exchange rates within the quotes that leave the least arbitrage."""
    job = partial(graphfill.fair_rates, quotes, **keyword_options(reading, parameters))
    run_job(job, [quotes], output, plot)


@app.command()
def init(directory: Annotated[Path, Argument(help="The folder, new or not.")] = Path()) -> None:
    """Write a config.yaml to start from, and the example files."""
    from graphfill.project import init_project

    config = init_project(directory)
    print(
        f"Wrote {config} and the examples in {directory / 'data' / 'examples'}.\n"
        "In that folder, `graphfill run --cores 2` runs the pipeline.",
        file=sys.stderr,
    )


class _PassThrough(TyperCommand):
    """Leaves its arguments unparsed, because a parser would drop the `--` before targets."""

    def parse_args(self, context: Any, args: list[str]) -> list[str]:
        if args in (["-h"], ["--help"]):
            return super().parse_args(context, args)
        context.args = args
        return args


@app.command(cls=_PassThrough)
def run(context: Context) -> None:
    """Run the pipeline in the current folder, without a checkout.

    All options go to Snakemake, as in: graphfill run --cores 2 --config scale=smoke
    """
    from graphfill.project import run_pipeline

    raise Exit(run_pipeline(context.args))
