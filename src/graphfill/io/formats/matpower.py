"""MATPOWER case files: branches, their solved flows, and the DC model of the grid."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.power.ac_flow import Complex, Grid, ac_flow
from graphfill.io.power.conversions import Conversions
from graphfill.io.power.dc_flow import dc_flow, slack_buses
from graphfill.io.tables import layout
from graphfill.io.tables.table import Table, first_repeat
from graphfill.physics import Physics
from graphfill.support.arrays import Floats, Ints, Mask

# MATPOWER's own names for the leading columns, and how many of them a case must have.
_MATRICES = {
    "bus": ("BUS_I BUS_TYPE PD QD GS BS BUS_AREA VM VA BASE_KV", 5),
    "gen": ("GEN_BUS PG QG QMAX QMIN VG MBASE GEN_STATUS", 8),
    "branch": (
        "F_BUS T_BUS BR_R BR_X BR_B RATE_A RATE_B RATE_C TAP SHIFT BR_STATUS ANGMIN ANGMAX "
        "PF QF PT QT",
        11,
    ),
    "dcline": (
        "F_BUS T_BUS BR_STATUS PF PT QF QT VF VT PMIN PMAX QMINF QMAXF QMINT QMAXT LOSS0 LOSS1",
        5,
    ),
}
_PQ, _ISOLATED = 1, 4
_SWITCH_IMPEDANCE = 1e-6j
_USUAL_BASE = 100.0
# Standard deviations, as shares: of a load or a generator's output, and of the DC law.
_SUPPLY_ERROR, _LAW_ERROR = 0.1, 0.03


class Case:
    """The matrices of a case file, whose columns are given after the file's conversions.

    Attributes:
        replaced: Columns, by matrix and name, that stand in for the file's.
    """

    def __init__(self, file: File) -> None:
        code = re.sub(r"[%#].*", "", re.sub(r"(?ms)^\s*%\{\s*$.*?^\s*%\}\s*$", _blank, file.text))
        self.tables = {name: _matrix(file.name, code, name) for name in _MATRICES}
        headers = {name: header.split() for name, (header, _) in _MATRICES.items()}
        conversions = Conversions(code, headers, lambda name, c: _numbers(self.tables[name], c))
        self._conversions = conversions
        self.replaced: dict[tuple[str, str], Floats] = {}
        self.base = conversions.scalars.get("baseMVA", _USUAL_BASE)
        self.is_understood = self.base > 0
        self.is_converted = bool(conversions.multiples)

    def column(self, matrix: str, name: str) -> Floats:
        """Zeros if the case leaves it out. Reading a column that code may change is remembered."""
        if (matrix, name) in self.replaced:
            return self.replaced[matrix, name]
        table, (name, factor) = self.tables[matrix], self._conversions.of(matrix, name)
        values = _numbers(table, name) if name in table.columns else np.zeros(len(table))
        self.is_understood &= not np.isnan(factor)
        return np.nan_to_num(factor, nan=1.0) * values


def read_matpower(file: File, options: ReadOptions) -> Network:
    return read_case(Case(file), options)


def read_case(case: Case, options: ReadOptions) -> Network:
    """A branch's id is its row number, from 1, and its flow is PF, the power that enters it."""
    bus, branch = case.tables["bus"], case.tables["branch"]
    bus_ids = _numbers(bus, "BUS_I")
    if repeat := first_repeat(bus_ids):
        raise bus.error(repeat, f"two buses have the number {bus_ids[repeat[0]]:g}.")
    if (odd := (bus_ids % 1 != 0) | (np.abs(bus_ids) > 2**53)).any():
        raise bus.error(odd.argmax(), "a bus number must be a whole number.")
    node_ids = pd.Index(bus_ids.astype(np.int64))
    tail, head = (_buses(branch, column, node_ids) for column in ("F_BUS", "T_BUS"))

    columns = pd.DataFrame({"branch": np.arange(1, len(branch) + 1)}, branch.frame.index)
    # A solution adds four columns at once, and they may be there but hold only zeros.
    if "QT" in branch.columns and np.any(flow := branch.numbers("PF")):
        columns["flow"] = flow
    network = assemble(replace(branch, frame=columns), options, tail, head, node_ids)
    is_isolated = case.column("bus", "BUS_TYPE") == _ISOLATED
    closed = (case.column("branch", "BR_STATUS") == 0) | is_isolated[tail] | is_isolated[head]
    rating = branch.numbers("RATE_A", unbounded=True)
    network = replace(network, unit="MW", is_power_grid=True).knowing(
        capacity=np.where(rating > 0, rating, np.nan), closed=closed
    )
    return _with_dc_model(network, case, closed)


def _with_dc_model(network: Network, case: Case, closed: Mask) -> Network:
    graph, kind = network.graph, case.column("bus", "BUS_TYPE")
    generation, generates = _generation(case, network.node_ids)
    load = case.column("bus", "PD") + case.column("bus", "GS")
    slack, is_dead = slack_buses(graph, closed, kind, generates & (kind != _ISOLATED))
    generation, load = generation * ~is_dead, load * ~is_dead
    tap = case.column("branch", "TAP")
    reactance = case.column("branch", "BR_X") * np.where(tap == 0, 1.0, tap)
    shift = case.base * np.radians(case.column("branch", "SHIFT"))
    angle = np.where(slack, case.base * np.radians(case.column("bus", "VA")), np.nan)

    is_open = slack & ~is_dead
    network = network.knowing(
        boundary=is_open | (generation != 0) | (load != 0),
        resistance=np.where(reactance != 0, np.abs(reactance), np.nan),
    )
    if not case.is_understood:
        return network.noting(
            f"{network.name} changes its matrices by code, which is not run, so the amounts of its "
            "loads and generation are ignored."
        )
    if case.is_converted:
        network = network.noting(f"{network.name}: scaled the columns that its last lines convert.")
    supply = np.where(is_open, np.nan, generation - load)
    error = np.where(is_open, np.nan, _SUPPLY_ERROR * np.hypot(generation, load))
    network = network.knowing(supply=supply, supply_error=error)
    try:
        flow, angles = dc_flow(graph, closed, reactance, shift, supply, angle)
    except RuntimeError:
        return network.noting(
            f"{network.name} has no DC power flow, so only its graph and loads are used."
        )
    if network.problem.prior is not None:
        return network
    nowhere = np.zeros(graph.n_edges, bool)
    physics = Physics(
        head=angles,
        holds_flow=closed,
        holds_head=nowhere.astype(np.int8),
        head_error=np.where(slack, 0.0, np.nan),
        resistance=reactance,
        exponent=1.0,
        law_error=np.full(graph.n_edges, _LAW_ERROR),
        one_way=nowhere,
        switchable=nowhere,
        group=pd.factorize(case.column("bus", "BUS_AREA"))[0],
        generation=generation,
        refined=_ac_flow(network, case, closed, slack | is_dead, generation, angles),
    )
    return network.knowing(prior=flow, physics=physics)


def _ac_flow(
    network: Network, case: Case, closed: Mask, slack: Mask, generation: Floats, angles: Floats
) -> Floats | None:
    def pair(matrix: str, real: str, imaginary: str) -> Complex:
        return case.column(matrix, real) + 1j * case.column(matrix, imaginary)

    graph, in_service = network.graph, ~closed
    impedance, tap = pair("branch", "BR_R", "BR_X"), case.column("branch", "TAP")
    running = case.column("gen", "GEN_STATUS") > 0
    bus = _buses(case.tables["gen"], "GEN_BUS", network.node_ids)[running]
    held = np.zeros(graph.n_nodes)
    held[bus] = case.column("gen", "VG")[running]
    reactive = np.bincount(bus, case.column("gen", "QG")[running], graph.n_nodes)
    grid = Grid(
        series=(in_service + 0j) / np.where(impedance == 0, _SWITCH_IMPEDANCE, impedance),
        charging=in_service * case.column("branch", "BR_B"),
        ratio=np.where(tap == 0, 1.0, tap)
        * np.exp(1j * np.radians(case.column("branch", "SHIFT"))),
        shunt=pair("bus", "GS", "BS") / case.base,
        power=(generation + 1j * reactive - pair("bus", "PD", "QD")) / case.base,
        slack=slack,
        regulated=(held > 0) & (case.column("bus", "BUS_TYPE") != _PQ),
    )
    magnitude = np.where(grid.regulated, held, 1.0)
    flow = ac_flow(graph, grid, magnitude, angles / case.base) if case.is_understood else None
    return None if flow is None else case.base * flow


def _generation(case: Case, node_ids: pd.Index) -> tuple[Floats, Mask]:
    """Each bus's output, and whether it has any source. A DC line is a generator at either end."""

    def at_buses(matrix: str, column: str, values: Floats | Mask) -> Floats:
        return (
            np.bincount(_buses(case.tables[matrix], column, node_ids), values, len(node_ids)) * 1.0
        )

    running, in_use = case.column("gen", "GEN_STATUS") > 0, case.column("dcline", "BR_STATUS") > 0
    sent = case.column("dcline", "PF") * in_use
    lost = case.column("dcline", "LOSS0") * in_use + case.column("dcline", "LOSS1") * sent
    output = at_buses("gen", "GEN_BUS", case.column("gen", "PG") * running)
    output += at_buses("dcline", "T_BUS", sent - lost) - at_buses("dcline", "F_BUS", sent)
    return output, at_buses("gen", "GEN_BUS", running) + at_buses("dcline", "T_BUS", in_use) > 0


def _blank(comment: re.Match[str]) -> str:
    return "\n" * comment[0].count("\n")


def _matrix(file_name: str, code: str, name: str) -> Table:
    found = re.search(rf"\bmpc\.{name}\s*=\s*\[([^\]\[]*)\]", code)
    header, n_required = _MATRICES[name][0].split(), _MATRICES[name][1]
    empty = Table(file_name, pd.DataFrame(columns=header, dtype="str"))
    if found is None and name == "dcline":
        return empty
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
    for line, cells in rows:
        if len(cells) < n_required:
            raise InputError(
                f"{file_name}, line {line}: a row of mpc.{name} needs at least {n_required} "
                f"numbers, but has {len(cells)}."
            )
    if not rows:
        return empty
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
