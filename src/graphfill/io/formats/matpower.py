"""MATPOWER case files: branches, their solved flows, and the generators and loads at buses."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import layout
from graphfill.io.tables.table import Table, first_repeat
from graphfill.support.arrays import Floats, Ints

# MATPOWER's own names for the leading columns, and how many of them a case must have.
_MATRICES = {
    "bus": ("BUS_I BUS_TYPE PD QD GS", 5),
    "gen": ("GEN_BUS PG QG QMAX QMIN VG MBASE GEN_STATUS", 8),
    "branch": (
        "F_BUS T_BUS BR_R BR_X BR_B RATE_A RATE_B RATE_C TAP SHIFT BR_STATUS ANGMIN ANGMAX PF",
        11,
    ),
}
_SLACK = 3
_RELATIVE_ERROR = 0.1


def read_matpower(file: File, options: ReadOptions) -> Network:
    """A branch's id is its row number, from 1, and its flow is PF, the power that enters it."""
    code = re.sub(r"[%#].*", "", file.text)
    bus, gen, branch = (_matrix(file.name, code, name) for name in _MATRICES)
    bus_ids = _numbers(bus, "BUS_I")
    if repeat := first_repeat(bus_ids):
        raise bus.error(repeat, f"two buses have the number {bus_ids[repeat[0]]:g}.")
    if (odd := (bus_ids % 1 != 0) | (np.abs(bus_ids) > 2**53)).any():
        raise bus.error(odd.argmax(), "a bus number must be a whole number.")
    node_ids = pd.Index(bus_ids.astype(np.int64))
    tail, head = (_buses(branch, column, node_ids) for column in ("F_BUS", "T_BUS"))

    closed = _numbers(branch, "BR_STATUS") == 0
    columns = pd.DataFrame({"branch": np.arange(1, len(branch) + 1)}, branch.frame.index)
    # Unsolved cases have no PF column, or one of zeros.
    if "PF" in branch.columns and np.any(flow := branch.numbers("PF")):
        columns["flow"] = flow
    network = assemble(replace(branch, frame=columns), options, tail, head, node_ids)

    running = _numbers(gen, "GEN_STATUS") > 0
    generation = np.bincount(
        _buses(gen, "GEN_BUS", node_ids), _numbers(gen, "PG") * running, len(node_ids)
    )
    load = _numbers(bus, "PD") + _numbers(bus, "GS")
    slack = _numbers(bus, "BUS_TYPE") == _SLACK
    rating, reactance = branch.numbers("RATE_A", unbounded=True), np.abs(_numbers(branch, "BR_X"))
    network = replace(network, unit="MW").knowing(
        boundary=slack | (generation != 0) | (load != 0),
        supply=np.where(slack, np.nan, generation - load),
        supply_error=np.where(slack, np.nan, _RELATIVE_ERROR * np.hypot(generation, load)),
        capacity=np.where(rating > 0, rating, np.nan),
        resistance=np.where(reactance > 0, reactance, np.nan),
        resistance_exponent=1.0,
        closed=closed,
    )
    if re.search(r"\bmpc\.(bus|gen|branch)\s*\(.*\)\s*=", code):
        # Distribution cases convert their loads from kW this way.
        network = network.knowing(supply=None, supply_error=None).noting(
            f"{file.name} changes its matrices by code, which is not run, so the amounts of its "
            "loads and generation are ignored."
        )
    if re.search(r"\bmpc\.dcline\s*=", code):
        network = network.noting(f"{file.name}: ignored the DC lines.")
    return network


def _matrix(file_name: str, code: str, name: str) -> Table:
    found = re.search(rf"\bmpc\.{name}\s*=\s*\[([^\]\[]*)\]", code)
    if found is None:
        raise InputError(f"{file_name} is no whole MATPOWER case: it lacks mpc.{name} = [ ... ].")
    first_line = code.count("\n", 0, found.start(1)) + 1
    rows: list[layout.Row] = []
    continued = ""
    for line, text in enumerate(found[1].split("\n"), start=first_line):
        text, dots, _ = (continued + text).partition("...")
        continued = text + " " if dots else ""
        if not dots:
            split = (row.replace(",", " ").split() for row in text.split(";"))
            rows += [(line, cells) for cells in split if cells]
    header, n_required = _MATRICES[name][0].split(), _MATRICES[name][1]
    for line, cells in rows:
        if len(cells) < n_required:
            raise InputError(
                f"{file_name}, line {line}: a row of mpc.{name} needs at least {n_required} "
                f"numbers, but has {len(cells)}."
            )
    if not rows:
        return Table(file_name, pd.DataFrame(columns=header, dtype="str"))
    frame = layout.grid(file_name, rows).iloc[:, : len(header)]
    return Table(file_name, frame.set_axis(header[: frame.shape[1]], axis="columns"), decimal=".")


def _numbers(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    if np.isnan(values).any():
        raise table.error(np.isnan(values).argmax(), f"{column} is not a number.")
    return values


def _buses(table: Table, column: str, node_ids: pd.Index) -> Ints:
    numbers = _numbers(table, column)
    found = node_ids.get_indexer(numbers)
    if (absent := found < 0).any():
        raise table.error(absent.argmax(), f"mpc.bus has no bus {numbers[absent][0]:g}.")
    return found
