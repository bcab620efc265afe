"""A map's layer as a table and geometries: GeoJSON, and through GDAL GeoPackage and Shapefile."""

import json
import tempfile
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from graphfill.errors import InputError
from graphfill.io.files import File, reading_as
from graphfill.io.geo.columns import Layer
from graphfill.io.geo.systems import usual_name
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables.table import Table
from graphfill.support.arrays import Geometries
from graphfill.support.sharing import without_garbage_collection

_GIS_SUFFIXES = {b"SQLi": ".gpkg", b"\0\0\x27\x0a": ".shp"}


def read_layer(file: File, options: ReadOptions, wanted: str) -> Layer:
    """Of several layers, the one that the options name, or else the first of the `wanted` kind."""
    if file.data[:4] in _GIS_SUFFIXES:
        return _read_with_gdal(file, options, wanted)
    if file.suffix in _GIS_SUFFIXES.values():
        raise InputError(f"{file.name} is neither a GeoPackage nor a Shapefile.")
    return _read_geojson(file)


def _read_with_gdal(file: File, options: ReadOptions, wanted: str) -> Layer:
    from pyogrio import list_layers, raw, read_info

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
        name = options.sheet if options.sheet in kinds else None
        if name is None and options.sheet is not None and len(kinds) > 1:
            raise InputError(
                f"{file.name} has no layer {options.sheet!r}, only {', '.join(kinds)}."
            )
        name = name or min(kinds, key=lambda name: wanted not in (kinds[name] or ""))
        states_encoding = path.suffix == ".gpkg" or ".cpg" in file.parts
        meta, serials, binary, columns = raw.read(
            path,
            layer=name,
            encoding=None if states_encoding else options.encoding,
            return_fids=True,
            datetime_as_string=True,
        )
        key = read_info(path, layer=name)["fid_column"]
        # A line of a single point is invalid, and a table without geometry gives None.
        geometries = np.full(len(serials), shapely.from_wkb(binary, on_invalid="ignore"))
    frame = pd.DataFrame(dict(zip(meta["fields"], columns, strict=True)), range(len(serials)))
    # A GeoPackage's primary key names its lines. In other layers, fid only counts the rows.
    if key and key not in frame and (key != "fid" or wanted == "LineString"):
        frame[key] = serials
    # By way of text, a single-precision 0.1 stays 0.1.
    single = frame.select_dtypes("float32").columns
    frame[single] = frame[single].astype("str").astype(float)
    table = Table.of(file.name, frame.infer_objects(), "feature", first=1)
    if len(kinds) > 1 and not options.sheet:
        note = f"{file.name}: read the layer {name!r}. Choose another with {how_to_set('sheet')}."
        table = replace(table, notes=(note,))
    return Layer(replace(table, crs=meta["crs"]), geometries)


@without_garbage_collection
def _read_geojson(file: File) -> Layer:
    """GDAL would retype the properties, and fetch a reference system that the file links to."""
    with reading_as(file.name, "GeoJSON"):
        document = json.loads(file.data)
        if not isinstance(document, dict) or "features" not in document:
            raise ValueError("it is no FeatureCollection")
        features = document["features"]
        crs = _stated_system(document.get("crs", {}))
        drawn = [feature.get("geometry") for feature in features]
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
    frame = pd.DataFrame(rows, index=range(len(rows)), dtype=object)
    frame = frame.infer_objects()
    for column in frame.columns[frame.dtypes == "object"]:
        frame[column] = frame[column].map(_as_cell).infer_objects()
    table = Table.of(file.name, frame, "feature", first=1)

    geometries = _plain_lines(drawn)
    others = np.flatnonzero(shapely.is_missing(geometries))
    texts = np.array([json.dumps(drawn[row]) for row in others], object)
    geometries[others] = shapely.from_geojson(texts, on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(geometries)):
        with reading_as(f"{file.name}, feature {row + 1}: its geometry", "a point or a line"):
            geometries[row] = _point_or_line(drawn[row] or {})
    return Layer(replace(table, crs=crs), geometries)


def _plain_lines(drawn: list[Any]) -> Geometries:
    """All LineStrings at once if they are well formed, and None for the other geometries."""
    geometries = np.full(len(drawn), None)
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        rows = [row for row, shape in enumerate(drawn) if shape and shape["type"] == "LineString"]
        lines = [drawn[row]["coordinates"] for row in rows]
        lengths, points = list(map(len, lines)), np.array(list(chain.from_iterable(lines)), float)
        if min(lengths) > 1 and points.shape[1:] in ((2,), (3,)) and np.isfinite(points).all():
            shapely.linestrings(points, indices=np.repeat(rows, lengths), out=geometries)
    return geometries


def _stated_system(member: dict[str, Any] | None) -> str | None:
    """GeoJSON is in degrees unless it names another system. Null means that none is known."""
    if member is None or member.get("type") == "link":
        return None
    return usual_name(str((member.get("properties") or {}).get("name", "CRS84")))


def _as_cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value


def _point_or_line(geometry: dict[str, Any]) -> shapely.Geometry | None:
    """Shapely's own reader refuses positions with a measure, and lines of a single point."""

    def line(positions: list[Any]) -> shapely.LineString:
        points = np.array([(position[0], position[1]) for position in positions], float)
        with np.errstate(invalid="ignore"):  # The layer names a line with NaN in it.
            return shapely.linestrings(points[[0, 0]] if len(points) == 1 else points)

    match geometry.get("type"), geometry.get("coordinates", []):
        case "Point", position:
            return shapely.get_point(line([position]), 0)
        case "LineString", positions:
            return line(positions)
        case "MultiLineString", parts:
            return shapely.multilinestrings(list(map(line, parts)))
    return None
