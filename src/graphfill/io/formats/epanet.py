"""EPANET input files: the links, and what the model says about their flows."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.formats.demands import Demands
from graphfill.io.ids import ABSENT, positions
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import layout
from graphfill.io.tables.table import Table, first_repeat
from graphfill.io.units import litres_per_second
from graphfill.support.arrays import Floats, Ints, Mask

_LINK_KINDS = {"PIPES": "pipe", "PUMPS": "pump", "VALVES": "valve"}
_SECONDS = {"SEC": 1, "MIN": 60, "HOU": 3600, "DAY": 86_400}


class _Sections:
    """The file's rows by section, without comments."""

    def __init__(self, file: File) -> None:
        self.name = file.name
        self.rows: defaultdict[str, list[layout.Row]] = defaultdict(list)
        section = ""
        for line, text in enumerate(file.text.split("\n"), start=1):
            words = [a or b for a, b in re.findall(r'"([^"]+)"|(\S+)', text.partition(";")[0])]
            if words and (heading := re.fullmatch(r"\[([A-Za-z_]+)\]", words[0])):
                if (section := heading[1].upper()) == "END":
                    break
            elif words:
                self.rows[section].append((line, words))

    def table(self, sections: str, columns: str) -> Table:
        """The first columns of these sections' rows."""
        rows = [row for section in sections.split() for row in self.rows[section]]
        width = len(header := columns.split())
        cells = [[*words, *[None] * width][:width] for _, words in rows]
        frame = pd.DataFrame(cells, [line for line, _ in rows], header, dtype="str")
        return Table(self.name, frame, decimal=".")

    def setting(self, section: str, key: str) -> tuple[int, list[str]] | None:
        """The line that sets an option, and the words after its name."""
        n_words = len(key.split())
        for line, words in reversed(self.rows[section]):
            if " ".join(words[:n_words]).upper() == key and words[n_words:]:
                return line, list(words[n_words:])
        return None

    def option(self, key: str, default: str) -> str:
        return found[1][0] if (found := self.setting("OPTIONS", key)) else default

    def number(self, line: int, word: str) -> float:
        if not re.fullmatch(r"[+-]?([0-9]{1,20}\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?", word):
            raise InputError(f"{self.name}, line {line}: {word!r} is not a number.")
        return float(word)

    def seconds(self, key: str, default: float) -> float:
        if (found := self.setting("TIMES", key)) is None:
            return default
        line, (value, *rest) = found
        unit = rest[0].upper() if rest else "HOURS"
        amount = sum(self.number(line, part) / 60**i for i, part in enumerate(value.split(":")[:3]))
        if unit in ("AM", "PM"):
            amount = amount % 12 + 12 * (unit == "PM")
        return amount * _SECONDS.get(unit[:3], 3600)


def read_epanet(file: File, options: ReadOptions) -> Network:
    sections = _Sections(file)
    nodes = sections.table("JUNCTIONS RESERVOIRS TANKS", "id")
    links = sections.table(" ".join(_LINK_KINDS), "id source target")
    for table, what in ((nodes, "node"), (links, "link")):
        if repeat := first_repeat(table.frame["id"].to_numpy()):
            raise table.error(
                repeat, f"two {what}s are called {table.frame['id'].iloc[repeat[0]]!r}."
            )
    ends = [links.filled(column, "end node") for column in ("source", "target")]
    node_ids = pd.Index(nodes.frame["id"].array)
    # Part of a model, without node sections, still is a network.
    if node_ids.empty:
        node_ids = pd.Index(pd.concat(ends).unique())
    tail, head = (_find(links, column, node_ids, "node") for column in ("source", "target"))
    kinds = [kind for section, kind in _LINK_KINDS.items() for _ in sections.rows[section]]
    links = replace(links, frame=links.frame.assign(kind=kinds))
    network = assemble(
        links, replace(options, id_column="id"), tail, head, node_ids, ("source", "target")
    )

    unit = sections.option("UNITS", "GPM").upper()
    if litres_per_second(unit) is None:
        raise InputError(f"{file.name}: {unit!r} is not one of EPANET's flow units.")
    boundary = node_ids.isin(sections.table("RESERVOIRS TANKS", "id").frame["id"])
    resistance, exponent = _resistance(sections, len(links))
    closed = _closed(sections, pd.Index(links.frame["id"].array))
    network = replace(network, unit=unit, coordinates=_coordinates(sections, node_ids)).knowing(
        boundary=boundary, resistance=resistance, resistance_exponent=exponent, closed=closed
    )
    if not len(nodes):
        return network

    # Emitters and leaks draw water by pressure, which takes a simulation to know.
    emitters = sections.table("EMITTERS", "id coefficient")
    leaking = node_ids.isin(emitters.frame["id"][emitters.numbers("coefficient") > 0])
    demands = _demands(sections, node_ids, boundary | leaking)
    supply, error = (
        demands.mean() if options.hour is None else demands.at(3600 * options.hour, False)
    )
    network = network.knowing(boundary=boundary | leaking, supply=supply, supply_error=error)
    if options.hour is None:
        return replace(network, supply_at=demands.at)
    return network.noting(f"Demands are those of hour {options.hour:g}.")


def _find(table: Table, column: str, ids: pd.Index, what: str) -> Ints:
    found = positions(ids, table.frame[column])
    if (absent := found == ABSENT).any():
        name = table.frame[column].iloc[absent.argmax()]
        raise table.error(absent.argmax(), f"the model has no {what} {name!r}.")
    return found


def _coordinates(sections: _Sections, node_ids: pd.Index) -> Floats | None:
    table = sections.table("COORDINATES", "id x y")
    node = positions(node_ids, table.frame["id"])
    if not (known := node != ABSENT).any():
        return None
    coordinates = np.full((len(node_ids), 2), np.nan)
    coordinates[node[known]] = np.column_stack([table.numbers("x"), table.numbers("y")])[known]
    return coordinates


def _resistance(sections: _Sections, n_links: int) -> tuple[Floats, float]:
    """r and n in head loss = r · flow^n, up to a common factor; NaN for pumps and valves."""
    pipes = sections.table("PIPES", "id source target length diameter roughness")
    length, diameter, roughness = (pipes.numbers(c, nonnegative=True) for c in pipes.columns[3:])
    with np.errstate(all="ignore"):
        match sections.option("HEADLOSS", "H-W").upper():
            case "D-W":
                resistance, exponent = length / diameter**5, 2.0
            case "C-M":
                resistance, exponent = length * roughness**2 / diameter**5.33, 2.0
            case _:
                resistance, exponent = length / (roughness**1.852 * diameter**4.871), 1.852
    resistance[~(np.isfinite(resistance) & (resistance > 0))] = np.nan
    return np.append(resistance, np.full(n_links - len(pipes), np.nan)), exponent


def _closed(sections: _Sections, link_ids: pd.Index) -> Mask:
    """Links that start closed, and that no control, rule or speed pattern can open."""
    closed = np.zeros(len(link_ids), dtype=bool)
    for pipe, (_, words) in enumerate(sections.rows["PIPES"]):
        closed[pipe] = any(word.upper() == "CLOSED" for word in words[6:8])
    status = sections.table("STATUS", "id status")
    link = _find(status, "id", link_ids, "link")
    setting = status.filled("status", "status").str.upper()
    is_pump = link_ids.isin([words[0] for _, words in sections.rows["PUMPS"]])
    closed[link] = (setting == "CLOSED") | (is_pump[link] & setting.str.fullmatch(r"0*\.?0*"))

    actions = [words[1:] for _, words in sections.rows["CONTROLS"]]
    in_actions = False
    for _, words in sections.rows["RULES"]:
        if (keyword := words[0].upper()) != "AND":
            in_actions = keyword in ("THEN", "ELSE")
        if in_actions:
            actions.append([*words[2:3], words[-1]])
    opened = [action[0] for action in actions if len(action) > 1 and action[1].upper() != "CLOSED"]
    opened += [w[0] for _, w in sections.rows["PUMPS"] if "PATTERN" in map(str.upper, w[3:])]
    return closed & ~link_ids.isin(opened)


def _demands(sections: _Sections, node_ids: pd.Index, unknown: Mask) -> Demands:
    patterns: defaultdict[str, list[float]] = defaultdict(list)
    for line, (name, *factors) in sections.rows["PATTERNS"]:
        patterns[name] += [sections.number(line, factor) for factor in factors]

    junctions = sections.table("JUNCTIONS", "id elevation demand pattern")
    listed = sections.table("DEMANDS", "id demand pattern")
    # A junction's rows in [DEMANDS] replace its demand in [JUNCTIONS].
    kept = junctions.frame[~junctions.frame["id"].isin(listed.frame["id"])]
    table = replace(listed, frame=pd.concat([kept[listed.columns], listed.frame]))
    pattern_ids = pd.Index([*patterns, ""], dtype="str")
    default = sections.option("PATTERN", "1")
    named = table.frame.fillna({"pattern": default if default in patterns else ""})
    multiplier = sections.setting("OPTIONS", "DEMAND MULTIPLIER") or (0, ["1"])
    return Demands(
        node=_find(table, "id", node_ids, "junction"),
        base=np.nan_to_num(table.numbers("demand"))
        * sections.number(multiplier[0], multiplier[1][0]),
        pattern=_find(replace(table, frame=named), "pattern", pattern_ids, "pattern"),
        patterns=[np.array(factors or [1.0]) for factors in (*patterns.values(), [])],
        unknown=unknown,
        step=max(sections.seconds("PATTERN TIMESTEP", 3600), 0) or 3600,
        start=sections.seconds("PATTERN START", 0),
        clock=sections.seconds("START CLOCKTIME", 0),
    )
