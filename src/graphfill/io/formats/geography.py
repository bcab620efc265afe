"""Lines and points on a map: GeoJSON, and through pyogrio GeoPackage and Shapefile."""

import json
import tempfile
import warnings
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphfill.errors import InputError
from graphfill.io.archives import File, reading_as
from graphfill.io.edge_lists import assemble
from graphfill.io.network import LONGITUDE_LATITUDE, Network
from graphfill.io.numbering import number_nodes
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables import names
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Floats, Ints
from graphfill.support.wording import counted

# Line ends closer than this share of the map's extent are one node: 1 cm on a map of 100 km.
_SNAP = 1e-7
_GIS_SUFFIXES = {b"SQLi": ".gpkg", b"\0\0\x27\x0a": ".shp"}


@dataclass(frozen=True, eq=False)
class _Layer:
    """Each feature's properties, its kind of geometry, and its points in order."""

    table: Table
    kinds: pd.Index
    points: list[Floats]
    crs: str | None


def read_lines(file: File, options: ReadOptions) -> Network:
    """Each line is an edge, between the nodes that its properties name or else its end points."""
    layer = _read_layer(file, options, "LineString")
    is_line = np.asarray(layer.kinds.str.endswith("LineString"))
    if not is_line.any():
        raise InputError(f"{file.name} has no lines, and so no edges.")
    table = layer.table.rows(is_line)
    lines = [points for points, kept in zip(layer.points, is_line, strict=True) if kept]
    ends = np.array([(line[0], line[-1]) for line in lines]).reshape(-1, 2)

    if (network := _between_named_nodes(table, options, ends)) is None:
        node = _snap(ends)
        network = assemble(table, options, node[::2], node[1::2], pd.RangeIndex(node.max() + 1))
        network = network.noting(f"{file.name} names no end nodes: lines meet where their ends do.")
    if network.graph.n_edges != len(lines):
        raise InputError(
            f"{file.name} repeats its lines over time. Give readings in their own file."
        )
    if not is_line.all():
        network = network.noting(
            f"{file.name}: ignored {counted(np.sum(~is_line), 'feature')} with no line."
        )
    coordinates = np.empty((network.graph.n_nodes, 2))
    coordinates[np.column_stack([network.graph.tail, network.graph.head]).ravel()] = ends
    return replace(network, coordinates=coordinates, geometry=lines, crs=layer.crs)


def read_features(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    """The features' properties, with columns x and y for points."""
    layer = _read_layer(file, options, "Point")
    is_point = np.asarray(layer.kinds == "Point")
    if not is_point.any():
        return layer.table
    table = layer.table.rows(is_point)
    x, y = np.array([p[0] for p, kept in zip(layer.points, is_point, strict=True) if kept]).T
    stale = [column for column in table.columns if names.plain(column) in ("x", "y")]
    return replace(table, frame=table.frame.drop(columns=stale).assign(x=x, y=y))


def _between_named_nodes(table: Table, options: ReadOptions, ends: Floats) -> Network | None:
    source, target = table.find_ends(options)
    if source is None or target is None:
        return None
    named = table.filled(source, "source node"), table.filled(target, "target node")
    tail, head, node_ids = number_nodes(*named)
    if options.source_column is None and not _fits_the_map(tail, head, ends):
        return None
    return assemble(table, options, tail, head, node_ids, ends=(source, target))


def _fits_the_map(tail: Ints, head: Ints, ends: Floats) -> bool:
    """Whether most lines that share a name meet. From and to may be cross streets, or years."""
    node = np.column_stack([tail, head]).ravel()
    order = np.argsort(node, kind="stable")
    shared = np.diff(node[order]) == 0
    one, other = (ends.reshape(-1, 2, 2)[slots[shared] // 2] for slots in (order[:-1], order[1:]))
    # Either end may meet either, since lines are often drawn against their direction.
    gap = np.linalg.norm(one[:, :, None] - other[:, None], axis=-1).min(axis=(1, 2))
    length = np.maximum(*(np.linalg.norm(line[:, 0] - line[:, 1], axis=1) for line in (one, other)))
    return bool(np.sum(gap > length / 2) <= gap.size / 4)


def _snap(points: Floats) -> Ints:
    """Number the distinct points by first appearance."""
    from scipy.spatial import KDTree

    distinct, which = np.unique(points, axis=0, return_inverse=True)
    radius = _SNAP * np.ptp(points, axis=0).max()
    # Each point is tied to its few nearest, which keeps a dense cluster from taking n² pairs.
    near = KDTree(distinct).query(distinct, k=8, distance_upper_bound=radius)[1]
    point, rank = np.nonzero(near < len(distinct))
    close = sparse.coo_array(
        (np.ones(point.size), (point, near[point, rank])), (len(distinct),) * 2
    )
    return pd.factorize(connected_components(close, directed=False)[1][which.ravel()])[0]


def _read_layer(file: File, options: ReadOptions, wanted: str) -> _Layer:
    notes: tuple[str, ...] = ()
    if file.data[:4] in _GIS_SUFFIXES:
        (text, notes), default_crs = _as_geojson(file, options, wanted), None
    elif file.suffix in _GIS_SUFFIXES.values():
        raise InputError(f"{file.name} is neither a GeoPackage nor a Shapefile.")
    else:
        text, default_crs = file.text, LONGITUDE_LATITUDE
    with reading_as(file.name, "GeoJSON"):
        document = json.loads(text)
        if not isinstance(document, dict) or "features" not in document:
            raise ValueError("it is no FeatureCollection")
        features = document["features"]
        crs = ((document.get("crs") or {}).get("properties") or {}).get("name", default_crs)
        crs = LONGITUDE_LATITUDE if str(crs).endswith("CRS84") else crs
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
        geometries = [feature.get("geometry") or {} for feature in features]
    frame = pd.DataFrame(rows, index=range(len(rows)), dtype=object)
    frame = frame.map(lambda cell: json.dumps(cell) if isinstance(cell, list | dict) else cell)
    table = replace(Table.of(file.name, frame.infer_objects(), "feature", first=1), notes=notes)

    kinds, points = [], []
    for row, geometry in enumerate(geometries):
        try:
            kinds.append(str(geometry.get("type")))
            points.append(_points(kinds[-1], geometry.get("coordinates")))
        except (
            AttributeError,
            IndexError,
            KeyError,
            OverflowError,
            TypeError,
            ValueError,
        ) as error:
            raise table.error(row, f"its geometry can't be read: {error}.") from error
    return _Layer(table, pd.Index(kinds, dtype="str"), points, crs)


def _points(kind: str, coordinates: Any) -> Floats:
    parts = {"Point": [[coordinates]], "LineString": [coordinates], "MultiLineString": coordinates}
    if kind not in parts:
        return np.empty((0, 2))
    lines = [np.array([(p[0], p[1]) for p in part], dtype=float) for part in parts[kind]]
    points = np.concatenate(lines)
    if points.shape[1:] != (2,) or not np.all(np.abs(points) < 1e100):
        raise ValueError("it needs points of two finite numbers")
    if any(not np.allclose(a[-1], b[0], rtol=1e-9) for a, b in pairwise(lines)):
        raise ValueError("its parts do not join up. Split it into single lines")
    return points


def _as_geojson(file: File, options: ReadOptions, wanted: str) -> tuple[str, tuple[str, ...]]:
    """Let GDAL restate a layer as GeoJSON, so that geometry is parsed in one place."""
    from pyogrio import list_layers, raw

    with (
        tempfile.TemporaryDirectory() as folder,
        reading_as(file.name, "a GeoPackage or Shapefile"),
        warnings.catch_warnings(action="ignore"),
    ):
        path = Path(folder, "layer" + _GIS_SUFFIXES[file.data[:4]])
        if path.suffix == ".shp" and not {".shx", ".dbf"} <= file.parts.keys():
            raise InputError(f"{file.name} needs its .shx and .dbf files beside it.")
        for suffix, data in {path.suffix: file.data, **file.parts}.items():
            path.with_suffix(suffix).write_bytes(data)
        kinds = dict(list_layers(path))
        layer = options.sheet if options.sheet in kinds else None
        if layer is None and options.sheet is not None and len(kinds) > 1:
            raise InputError(
                f"{file.name} has no layer {options.sheet!r}, only {', '.join(kinds)}."
            )
        layer = layer or min(kinds, key=lambda name: wanted not in (kinds[name] or ""))
        meta, _, geometry, values = raw.read(path, layer=layer, datetime_as_string=True)
        restated = path.with_suffix(".geojson")
        raw.write(
            restated,
            geometry,
            values,
            meta["fields"],
            driver="GeoJSON",
            crs=meta["crs"],
            geometry_type="Unknown",
        )
        note = f"{file.name}: read the layer {layer!r}. Choose another with {how_to_set('sheet')}."
        return restated.read_text("utf-8"), (note,) if len(kinds) > 1 and not options.sheet else ()
