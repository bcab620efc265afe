"""EPANET input files: the links and how they are drawn. The engine reads all else."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfill.io.edge_lists import assemble
from graphfill.io.files import File
from graphfill.io.ids import ABSENT, positions
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.tables.table import Table, first_repeat
from graphfill.io.water.sections import Sections
from graphfill.support.arrays import Floats, Geometries, Ints

_LINK_KINDS = {"PIPES": "pipe", "PUMPS": "pump", "VALVES": "valve"}
# The powers of roughness and diameter in a pipe's resistance, and that of the flow in its head
# loss: under Hazen-Williams, Darcy-Weisbach with one friction factor, and Chezy-Manning.
_HEADLOSS = ((-1.852, -4.871, 1.852), (0.0, -5.0, 2.0), (2.0, -5.33, 2.0))
_TO_SCALE = 0.1


def read_epanet(file: File, options: ReadOptions) -> Network:
    from graphfill.io.water.model import WaterModel

    sections = Sections(file)
    nodes = sections.table("JUNCTIONS RESERVOIRS TANKS", "id")
    links = sections.table(" ".join(_LINK_KINDS), "id source target")
    for table, what in ((nodes, "node"), (links, "link")):
        if repeat := first_repeat(table.frame["id"].to_numpy()):
            raise table.error(
                repeat, f"two {what}s are called {table.frame['id'].iloc[repeat[0]]!r}."
            )
    ends = [links.filled(column, "end node") for column in ("source", "target")]
    node_ids, link_ids = (pd.Index(table.frame["id"].array) for table in (nodes, links))
    # Part of a model, without node sections, still is a network.
    if node_ids.empty:
        node_ids = pd.Index(pd.concat(ends).unique())
    tail, head = (_end_nodes(links, column, node_ids) for column in ("source", "target"))
    kinds = [kind for section, kind in _LINK_KINDS.items() for _ in sections.rows[section]]
    links = replace(links, frame=links.frame.assign(kind=kinds))
    network = assemble(
        links, replace(options, id_column="id"), tail, head, node_ids, ("source", "target")
    )

    model = WaterModel.read(sections, list(link_ids), list(node_ids))
    resistance, exponent = _resistance(sections, len(links), model.headloss)
    # Emitters draw water by pressure, which only a simulation can tell.
    emitters = sections.table("EMITTERS", "id coefficient")
    boundary = node_ids.isin(emitters.frame["id"][emitters.numbers("coefficient") > 0])
    node_kinds = np.full(len(node_ids), "junction", object)
    for kind in "reservoir", "tank":
        node_kinds[node_ids.isin(sections.table(f"{kind.upper()}S", "id").frame["id"])] = kind
    boundary |= node_kinds != "junction"
    coordinates = _coordinates(sections, node_ids)
    placed = None if coordinates is None else coordinates[[tail, head]]
    return replace(
        network,
        water_model=model,
        unit=model.unit,
        coordinates=coordinates,
        geometry=None if placed is None else _lines(sections, link_ids, placed),
        map_unit=None if placed is None else _map_unit(sections, placed, model.metre),
        node_kinds=node_kinds,
    ).knowing(
        boundary=boundary, resistance=resistance, resistance_exponent=exponent, closed=model.closed
    )


def _end_nodes(links: Table, column: str, node_ids: pd.Index) -> Ints:
    found = positions(node_ids, links.frame[column])
    if (absent := found == ABSENT).any():
        name = links.frame[column].iloc[absent.argmax()]
        raise links.error(absent.argmax(), f"the model has no node {name!r}.")
    return found


def _points(sections: Sections, section: str, ids: pd.Index) -> tuple[Ints, Floats]:
    """The points of a section that belong to one of `ids`, and to which."""
    table = sections.table(section, "id x y")
    owner = positions(ids, table.frame["id"])
    points = np.column_stack([table.numbers("x"), table.numbers("y")])
    return owner[owner != ABSENT], points[owner != ABSENT]


def _coordinates(sections: Sections, node_ids: pd.Index) -> Floats | None:
    node, points = _points(sections, "COORDINATES", node_ids)
    coordinates = np.full((len(node_ids), 2), np.nan)
    coordinates[node] = points
    return coordinates if node.size else None


def _lines(sections: Sections, link_ids: pd.Index, ends: Floats) -> Geometries | None:
    """The links that bend, through their vertices. `ends` has the shape (2, n_links, 2)."""
    link, bends = _points(sections, "VERTICES", link_ids)
    is_placed = np.isfinite(bends).all(axis=1) & np.isfinite(ends[:, link]).all(axis=(0, 2))
    if not is_placed.any():
        return None
    import shapely

    bent = np.unique(link[is_placed])
    owner = np.concatenate([bent, link[is_placed], bent])
    points = np.concatenate([ends[0, bent], bends[is_placed], ends[1, bent]])
    order = np.argsort(owner, kind="stable")
    lines = np.full(len(link_ids), None, object)
    return shapely.linestrings(points[order], indices=owner[order], out=lines)


def _map_unit(sections: Sections, ends: Floats, metre: float) -> float | None:
    """The metres in a unit of the drawing, if most pipes are drawn to one scale."""
    length = sections.table("PIPES", "id source target length").numbers("length") / metre
    drawn = np.hypot(*(ends[1] - ends[0]).T)[: length.size]
    if not (usable := (drawn > 0) & (length > 0)).any():
        return None
    scales = length[usable] / drawn[usable]
    typical = float(np.median(scales))
    return typical if np.mean(np.abs(scales / typical - 1) < _TO_SCALE) > 0.5 else None


def _resistance(sections: Sections, n_links: int, formula: int) -> tuple[Floats, float]:
    """r and n in head loss = r · flow^n, up to a common factor; NaN for pumps and valves."""
    pipes = sections.table("PIPES", "id source target length diameter roughness")
    length, diameter, roughness = (pipes.numbers(c, nonnegative=True) for c in pipes.columns[3:])
    of_roughness, of_diameter, exponent = _HEADLOSS[formula]
    with np.errstate(all="ignore"):
        resistance = length * roughness**of_roughness * diameter**of_diameter
    resistance[~(np.isfinite(resistance) & (resistance > 0))] = np.nan
    return np.append(resistance, np.full(n_links - len(pipes), np.nan)), exponent
