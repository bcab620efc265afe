"""A map's layer as a table and geometries: GeoJSON, and through GDAL GeoPackage and Shapefile."""

import json
import tempfile
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from graphfill.errors import InputError
from graphfill.io.files import File, reading_as
from graphfill.io.network import LONGITUDE_LATITUDE
from graphfill.io.options import ReadOptions, how_to_set
from graphfill.io.tables.table import Table

_GIS_SUFFIXES = {b"SQLi": ".gpkg", b"\0\0\x27\x0a": ".shp"}
# Distances between larger coordinates would overflow.
_LARGEST_COORDINATE = 1e100


@dataclass(frozen=True, eq=False)
class Layer:
    """Each feature's properties, and its Shapely geometry or None."""

    table: Table
    geometries: NDArray[np.object_]
    crs: str | None


def read_layer(file: File, options: ReadOptions, wanted: str) -> Layer:
    """Of several layers, the one that the options name, or else the first of the `wanted` kind."""
    if file.data[:4] in _GIS_SUFFIXES:
        layer = _read_with_gdal(file, options, wanted)
    elif file.suffix in _GIS_SUFFIXES.values():
        raise InputError(f"{file.name} is neither a GeoPackage nor a Shapefile.")
    else:
        layer = _read_geojson(file)
    points, feature = shapely.get_coordinates(layer.geometries, return_index=True)
    if (unsound := ~np.all(np.abs(points) < _LARGEST_COORDINATE, axis=1)).any():
        raise layer.table.error(feature[unsound.argmax()], "its coordinates must be finite.")
    geometries = np.where(shapely.is_empty(layer.geometries), np.array(None), layer.geometries)
    return replace(layer, geometries=geometries)


def _read_with_gdal(file: File, options: ReadOptions, wanted: str) -> Layer:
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
        # A line of a single point is invalid, and a table without geometry gives None.
        geometries = np.full(len(serials), shapely.from_wkb(binary, on_invalid="ignore"))
    frame = pd.DataFrame(dict(zip(meta["fields"], columns, strict=True)), range(len(serials)))
    # By way of text, a single-precision 0.1 stays 0.1.
    single = frame.select_dtypes("float32").columns
    frame[single] = frame[single].astype("str").astype(float)
    table = Table.of(file.name, frame.infer_objects(), "feature", first=1)
    if len(kinds) > 1 and not options.sheet:
        note = f"{file.name}: read the layer {name!r}. Choose another with {how_to_set('sheet')}."
        table = replace(table, notes=(note,))
    return Layer(table, geometries, meta["crs"])


def _read_geojson(file: File) -> Layer:
    """GDAL would retype the properties, and fetch a reference system that the file links to."""
    with reading_as(file.name, "GeoJSON"):
        document = json.loads(file.data)
        if not isinstance(document, dict) or "features" not in document:
            raise ValueError("it is no FeatureCollection")
        features = document["features"]
        crs = ((document.get("crs") or {}).get("properties") or {}).get("name", "CRS84")
        rows = [
            ({"id": feature["id"]} if "id" in feature else {}) | (feature.get("properties") or {})
            for feature in features
        ]
    frame = pd.DataFrame(rows, index=range(len(rows)), dtype=object)
    frame = frame.map(lambda cell: json.dumps(cell) if isinstance(cell, list | dict) else cell)
    table = Table.of(file.name, frame.infer_objects(), "feature", first=1)

    geometries = np.full(len(features), None)
    for row, feature in enumerate(features):
        with reading_as(f"{file.name}, feature {row + 1}: its geometry", "a point or a line"):
            geometries[row] = _point_or_line(feature.get("geometry") or {})
    return Layer(table, geometries, LONGITUDE_LATITUDE if str(crs).endswith("CRS84") else crs)


def _point_or_line(geometry: dict[str, Any]) -> shapely.Geometry | None:
    """Shapely's own reader refuses positions with a measure, and lines of a single point."""

    def line(positions: list[Any]) -> shapely.LineString:
        points = np.array([(position[0], position[1]) for position in positions], float)
        return shapely.linestrings(points[[0, 0]] if len(points) == 1 else points)

    match geometry.get("type"), geometry.get("coordinates", []):
        case "Point", position:
            return shapely.get_point(line([position]), 0)
        case "LineString", positions:
            return line(positions)
        case "MultiLineString", parts:
            return shapely.multilinestrings(list(map(line, parts)))
    return None
