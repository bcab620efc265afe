"""What tables of meter readings bring with them: a column per meter, and units of their own."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.io.ids import ABSENT, positions, spelled
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables import names
from graphfill.io.tables.numbers import is_number
from graphfill.io.tables.table import NAMELESS_FIRST, Table
from graphfill.io.tables.totals import is_total
from graphfill.io.times.tables import chosen_times
from graphfill.io.units import is_amount, is_convertible, is_unit, meaning, size_of
from graphfill.support.wording import listed

_FLOW_WORDS = ("", *names.FLOW, "q", "value", "pv")
_FLAG_WORDS = names.QUALITY + names.IS_GOOD
_GAP = re.compile(r"[\s_.:/|-]+")
_EDGE_WORD = re.compile(r"(?i)(?<![a-z])(pipe|link|edge|branch|pump|valve)[\s_.:#-]+")


def one_row_per_edge(network: Network, table: Table, options: ReadOptions) -> Table:
    """Loggers write a row per time and a column per meter: turn that into time, id and flow."""
    ids = network.edge_ids
    if ids is None or _names_its_rows(table, ids):
        return table
    frame = table.frame
    if NAMELESS_FIRST in frame and np.all(positions(ids, frame[NAMELESS_FIRST]) == ABSENT):
        frame = frame.rename(columns={NAMELESS_FIRST: "timestamp"})
    chosen = chosen_times(table, options)
    times = [column for column in frame if column in chosen or names.plain(column) in names.TIME]
    headers = _edges_and_words(frame.columns.drop(times), ids)
    is_edge = positions(ids, headers["edge"]) != ABSENT
    # Under a first column that names the meters, headers such as 1 to 24 are periods.
    if not (is_edge.any() and (frame.columns[0] in times or is_edge[0])):
        return table
    if not times:
        if is_edge.all() and options.id_column is None:
            raise table.lacks("the time of each row", "time_column")
        return table

    extra = [name for name in headers.index[~is_edge] if _is_no_meter(frame[name])]
    is_flow = headers["word"].isin(_FLOW_WORDS) & ~headers.index.isin(extra)
    meters, flags = headers["edge"][is_flow], headers[headers["word"].isin(_FLAG_WORDS)]
    unit = _one_unit(
        table, [table.unit(m) if m != e else table.units.get(m) for m, e in meters.items()]
    )
    flow = f"flow ({unit})" if unit else "flow"
    long = frame[[*times, *meters.index]].set_axis([*times, *meters], axis="columns")
    long = long.melt(times, var_name="edge_id", value_name=flow, ignore_index=False)
    own = dict(zip(flags["edge"], flags.index, strict=True))
    shared = table.named(_FLAG_WORDS)
    flagged_by = [own.get(edge, shared) for edge in meters]
    if first := next(filter(None, flagged_by), None):
        words = [spelled(frame[column]) if column else [""] * len(frame) for column in flagged_by]
        long[headers["word"][first] or names.plain(first)] = np.concatenate(words)
    ignored = headers.index.difference([*meters.index, *filter(None, flagged_by)], sort=False)
    table = replace(table, frame=long)
    return table.noting(*(f"{table.name}: ignored the column {name}." for name in ignored))


def _names_its_rows(table: Table, ids: pd.Index) -> bool:
    site = table.named(names.SITE)
    has_sites = site and np.all(positions(ids, table.frame[site].dropna()) != ABSENT)
    return bool(has_sites or table.named(names.EDGE_ID + names.SOURCE + names.FLOW))


def _edges_and_words(headers: pd.Index, ids: pd.Index) -> pd.DataFrame:
    """By header, the edge that it names and what it says of it: "p1 Flow (L/s)" is P1 and flow."""
    found = pd.DataFrame({"edge": headers, "word": ""}, headers)
    if (is_id := positions(ids, headers) != ABSENT).all():
        return found
    known = spelled(ids)
    unique = known[~known.str.casefold().duplicated(keep=False)]
    spellings = dict(zip([*unique.str.casefold(), *known], [*unique, *known], strict=True))

    def split(header: str) -> tuple[str, str]:
        bare = names.without_unit(header)
        for name, word in _splits(bare):
            edge = spellings.get(name) or spellings.get(name.casefold())
            if edge and (word in (*_FLOW_WORDS, *_FLAG_WORDS) or names.is_no_flow(word)):
                return edge, word
        return bare, ""

    found.iloc[~is_id] = [split(header) for header in headers[~is_id]]
    return found


def _splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to take a header as a name, with a plain word before or after it."""
    for text in header, _EDGE_WORD.sub("", header):
        yield text, ""
        for gap in _GAP.finditer(text):
            before, after = text[: gap.start()], text[gap.end() :]
            yield from ((before, names.plain(after)), (after, names.plain(before)))


def _is_no_meter(column: pd.Series) -> bool:
    name = str(column.name)
    is_note = names.plain(name) in (*names.ROW_ID, *_FLAG_WORDS, "record")
    if is_note or is_total(name) or names.is_no_flow(name):
        return True
    return not any(map(is_number, spelled(column.dropna().unique())))


def unit_of(table: Table, flows: tuple[str, ...]) -> str | None:
    """The unit that the headers of these columns name, or a column of units does."""
    units = [table.unit(column) for column in flows]
    if column := table.named(names.UNIT):
        is_read = table.frame[list(flows)].notna().any(axis="columns")
        stated = spelled(table.frame[column][is_read].unique())
        if any(is_unit(unit) or "/" in unit for unit in stated):
            units = [*stated, *(unit for unit in units if unit and is_unit(unit))]
    return _one_unit(table, units)


def _one_unit(table: Table, units: list[str | None]) -> str | None:
    """Words in brackets may be mere remarks, but not where others in their place are units."""
    distinct = {meaning(unit): unit for unit in units[::-1] if unit and meaning(unit)}
    stated = list(distinct.values())[::-1]
    if len(stated) > 1 and any(map(is_unit, stated)):
        raise InputError(f"{table.name} mixes the units {listed(stated)}. Convert them to one.")
    return next(iter(stated), None)


def _refuse_other_kind(network: Network, unit: str, table: Table) -> None:
    """A remark in brackets may be no unit at all, but these plainly are, and don't convert."""
    own, readings = network.unit or "", table.name
    if not size_of(own) or is_convertible(own, unit):
        return
    if is_amount(unit):
        raise InputError(
            f"{readings} is in {unit}, which is an amount, and {network.name} in {own}, which is a "
            f"rate. Divide what passed between two readings by their time apart, to give {own}."
        )
    if size_of(unit) or "/" in unit or unit in table.units.values():
        raise InputError(
            f"{readings} is in {unit}, a unit that can't be converted to the {own} of "
            f"{network.name}. Give the readings in {own}."
        )


def in_unit(network: Network, unit: str, table: Table) -> tuple[Network, list[str]]:
    """Restate a network's amounts in the unit that its readings are in."""
    _refuse_other_kind(network, unit, table)
    readings = table.name
    ours, theirs = size_of(network.unit or ""), size_of(unit)
    if ours is None or theirs is None or ours == theirs:
        same = ours == theirs and (ours or unit.casefold() == (network.unit or "").casefold())
        note = (
            f"{readings} is in {unit} and {network.name} in {network.unit}: taken to be the same."
        )
        return network, [] if same else [note]

    factor, known = ours / theirs, network.problem
    amounts = {
        name: getattr(known, name) for name in ("supply", "supply_error", "capacity", "prior")
    }
    own = replace(known.readings, value=factor * known.readings.value)
    converted = replace(
        network.knowing(
            readings=own, **{name: factor * v for name, v in amounts.items() if v is not None}
        ),
        unit=unit,
    )
    if (grid := known.physics) is not None:  # A water model is solved later, in the new unit.
        converted = converted.knowing(physics=grid.with_flows_times(factor))
    return converted, [f"{network.name} was converted from {network.unit} to the readings' {unit}."]
