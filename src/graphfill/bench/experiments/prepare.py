"""Read a dataset's files, apply the papers' protocol, and store the arrays."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphfill.bench.config.datasets import Dataset, Source
from graphfill.bench.downloads import verify
from graphfill.bench.experiments.converters import CONVERTERS, Tables
from graphfill.bench.experiments.fixed_splits import given_and_tested
from graphfill.bench.experiments.prepared import Prepared, save_prepared
from graphfill.bench.experiments.seeding import generator
from graphfill.bench.experiments.simulation import pypower_case, simulate
from graphfill.errors import InputError
from graphfill.flows.synthetic import synthetic_flows
from graphfill.io.archives import open_file
from graphfill.io.formats.papers import read_minnesota
from graphfill.io.ids import spelled
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.netting import net_links
from graphfill.io.network import Network
from graphfill.io.quotes import read_quotes
from graphfill.io.selections import read_node_set
from graphfill.problems import UNKNOWN, FlowProblem

logger = logging.getLogger(__name__)

SYNTHETIC_DRAWS = 20


def prepare_dataset(name: str, dataset: Dataset, seed: int, output: Path) -> None:
    """Write the dataset to `output`, for `load_prepared`. `seed` draws synthetic flows."""
    try:
        for source in dataset.files():
            verify(source, dataset.locate(name, source))
        if dataset.flows == "simulated":
            prepared = _prepare_simulation(name, dataset, seed)
        elif dataset.task == "flows":
            prepared = _prepare_flows(name, dataset, seed)
        elif dataset.task == "nodes":
            prepared = _prepare_nodes(name, dataset)
        else:
            prepared = _prepare_rates(name, dataset)
    except InputError as error:
        raise InputError(f"Dataset {name!r}: {error}") from error
    logger.info("%d nodes, %d edges.", prepared.graph.n_nodes, prepared.graph.n_edges)
    save_prepared(prepared, output)


def _prepare_flows(name: str, dataset: Dataset, seed: int) -> Prepared:
    synthetic = dataset.flows == "synthetic"
    if dataset.is_builtin:
        network = read_minnesota()
    else:
        edges, nodes = _edges_and_nodes(name, dataset)
        network = read_network(
            edges,
            replace(dataset.options, ignore_flows=dataset.ignore_flows or synthetic),
            readings=_path(name, dataset, dataset.readings),
            nodes=nodes,
            boundary=list(dataset.boundary) or None,
            nonnegative=dataset.nonnegative,
        )
    problem = network.problem
    if not synthetic and not len(problem.readings):
        raise InputError(
            f"{network.name} holds no flows. Name their file as `readings` or their column as "
            "`flow_column`, or set `flows: synthetic`."
        )
    by_default = synthetic or (problem.given.all() and not dataset.describes_rows)
    as_read = network
    if by_default if dataset.net is None else dataset.net:
        network = net_links(network)
    _log_notes(network)
    graph = network.graph
    if synthetic:
        rng = generator(seed, name, "synthetic flow")
        draws = synthetic_flows(graph, rng, SYNTHETIC_DRAWS)
        # What the file knows of demands and capacities is not true of these flows.
        return Prepared(FlowProblem(graph, counts=False), network.coordinates, draws)
    return Prepared(
        network.problem,
        network.coordinates,
        as_read=None if network is as_read else as_read.problem,
        categories=_categories(as_read),
    )


def _prepare_simulation(name: str, dataset: Dataset, seed: int) -> Prepared:
    if dataset.is_builtin:
        file = pypower_case(str(dataset.builtin))
    else:
        file = open_file(dataset.locate(name, dataset), dataset.options.member)
    rng = generator(seed, name, "simulation")
    network, truths = simulate(
        file.as_utf8(dataset.encoding), dataset.options, dataset.simulation, rng
    )
    _log_notes(network)
    return Prepared(network.problem, network.coordinates, simulated=truths)


def _categories(network: Network) -> dict[str, NDArray[np.str_]]:
    texts = {}
    for name, codes in network.problem.attributes.items():
        if codes.dtype.kind != "f" and name in network.edge_columns:
            text = pd.Series(spelled(network.edge_columns[name])).groupby(codes).first()
            text = text.reindex(range(codes.max() + 1), fill_value="")
            texts[name] = text.str.strip().str.casefold().to_numpy(str)
    return texts


def _edges_and_nodes(name: str, dataset: Dataset) -> tuple[Path, Path | None] | Tables:
    if dataset.converter is None:
        return dataset.locate(name, dataset), _path(name, dataset, dataset.nodes)
    files = (dataset.locate(name, source) for source in (dataset, *dataset.extra_files))
    return CONVERTERS[dataset.converter](*files)


def _prepare_nodes(name: str, dataset: Dataset) -> Prepared:
    network = read_labeled_network(
        dataset.locate(name, dataset),
        dataset.options,
        labels=_path(name, dataset, dataset.labels),
        nodes=_path(name, dataset, dataset.nodes),
        features=_path(name, dataset, dataset.features),
        as_benchmark=True,
    )
    _log_notes(network)
    labeled, classes = network.labeled(dataset.class_shares)
    found = list(spelled(classes))
    order = dataset.class_order or found
    if sorted(order) != sorted(found):
        raise InputError(f"`class_order` must list each class once: {', '.join(found)}.")
    renumbered = np.array([*map(order.index, found), UNKNOWN])
    seed_sets = [read_node_set(network, dataset.locate(name, file)) for file in dataset.seed_sets]
    shares = labeled.class_shares
    splits = () if seed_sets else network.fixed_splits
    given, tested = zip(*map(given_and_tested, splits), strict=True) if splits else (seed_sets, ())
    return Prepared(
        FlowProblem(labeled.graph),
        network.coordinates,
        classes=renumbered[labeled.labels],
        class_names=tuple(order),
        seed_sets=tuple(given),
        test_sets=tuple(tested),
        node_attributes=labeled.attributes,
        features=labeled.features,
        directed=labeled.directed,
        class_shares=None if shares is None else shares[[*map(found.index, order)]],
    )


def _prepare_rates(name: str, dataset: Dataset) -> Prepared:
    quotes = read_quotes(dataset.locate(name, dataset), dataset.options)
    return Prepared(
        FlowProblem(quotes.graph),
        currencies=tuple(quotes.currencies),
        bid=quotes.bid,
        ask=quotes.ask,
    )


def _path(name: str, dataset: Dataset, source: Source | None) -> Path | None:
    return None if source is None else dataset.locate(name, source)


def _log_notes(network: Network) -> None:
    for note in network.notes:
        logger.info(note)
