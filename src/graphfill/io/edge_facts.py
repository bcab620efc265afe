"""Columns that may stand in the network's table or in that of its readings."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphfill.errors import InputError
from graphfill.io.attributes import categories
from graphfill.io.network import Network, overlaid
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.problems import UNKNOWN
from graphfill.support.arrays import Floats, Ints


class FactColumns(NamedTuple):
    capacity: str | None
    prior: str | None
    site: str | None


def fact_columns(table: Table, options: ReadOptions, taken: Collection[str | None]) -> FactColumns:
    return FactColumns(
        table.lookup(options.capacity_column) or table.named(names.CAPACITY, taken),
        table.lookup(options.prior_column),
        table.lookup(options.site_column),
    )


def with_facts(
    network: Network, table: Table, columns: FactColumns, edge: Ints, sign: Floats | float = 1.0
) -> Network:
    """Row r of `table` is about `edge[r]`, and runs against it where `sign` is −1."""
    known = network.problem

    def updated(old: Floats | None, given: Floats) -> Floats:
        return overlaid(old, known.graph.n_edges, edge, given)

    if columns.capacity:
        capacity = table.numbers(columns.capacity, nonnegative=True, unbounded=True)
        # GMNS and most GIS layers write 0 where the capacity is unknown.
        capacity[capacity == 0] = np.nan
        network = network.knowing(capacity=updated(known.capacity, capacity))
    if columns.prior:
        network = network.knowing(prior=updated(known.prior, sign * table.numbers(columns.prior)))
    if columns.site:
        sites = np.full(known.graph.n_edges, UNKNOWN)
        np.maximum.at(sites, edge, categories(table.frame[columns.site]))
        network = replace(network, sites=sites)
    return network


def with_sites(network: Network, options: ReadOptions) -> Network:
    """Once all tables are read: refuse a column that none had, and group the readings by site."""
    problem = network.problem
    found = {"capacity": problem.capacity, "prior": problem.prior, "site": network.sites}
    for fact, values in found.items():
        if (column := getattr(options, f"{fact}_column")) is not None and values is None:
            raise InputError(
                f"No table has a column {column!r}, which {how_to_set(f'{fact}_column')} names."
            )
    if network.sites is None:
        return network
    named = network.sites[problem.readings.edge]
    site = np.where(named == UNKNOWN, problem.readings.site, problem.graph.n_edges + named)
    return network.knowing(readings=replace(problem.readings, site=site))
