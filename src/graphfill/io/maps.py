"""Write a table's rows as lines or points: GeoJSON, GeoPackage or Shapefile."""

import json
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from graphfill.errors import InputError
from graphfill.io.geo.columns import shape_column
from graphfill.io.geo.shapes import Shapes
from graphfill.io.geo.systems import in_degrees, is_on_earth
from graphfill.io.options import how_to_set
from graphfill.support.files import PARTIAL_PREFIX, replacing

# A Shapefile's optional parts, which would misdescribe the new file if they stayed.
_SHAPEFILE_EXTRAS = (".prj", ".qix", ".sbn", ".sbx")


def write_map(table: pd.DataFrame, shapes: Shapes | None, path: Path) -> list[str]:
    """Returns notes."""
    if shapes is None:
        raise InputError(
            f"{path} needs coordinates, and the input has none. Give a node table with the "
            "columns node, x and y in the option nodes (--nodes), or write .csv."
        )
    if repeated := shape_column(table):
        table = table.drop(columns=repeated)
    if path.suffix.lower() != ".geojson":
        _write_with_gdal(table, shapes, path)
        return []
    with replacing(path) as partial:
        partial.write_text(_geojson(table, shapes), encoding="utf-8", newline="\n")
    note = (
        f"{path} keeps the input's coordinates, whose system is not known, although GeoJSON is "
        f"meant to be in longitude and latitude. Name the system with {how_to_set('crs')}."
    )
    return [] if is_on_earth(shapes.crs) else [note]


def _geojson(table: pd.DataFrame, shapes: Shapes) -> str:
    cells = table.astype(object).where(table.notna() & ~table.isin([np.inf, -np.inf]), None)
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    drawn = shapely.to_geojson(in_degrees(shapes.geometries, shapes.crs))
    features = (
        f'{{"type": "Feature", "properties": {encode(row)}, "geometry": {shape or "null"}}}'
        for row, shape in zip(cells.to_dict("records"), drawn, strict=True)
    )
    # Without this member, a reader takes the coordinates for degrees.
    unknown = "" if is_on_earth(shapes.crs) else '"crs": null, '
    return (
        f'{{"type": "FeatureCollection", {unknown}"features": [\n' + ",\n".join(features) + "]}\n"
    )


def _write_with_gdal(table: pd.DataFrame, shapes: Shapes, path: Path) -> None:
    """Write into a folder beside `path`, and move the files over once all of them are whole."""
    from pyogrio import errors, raw

    *names, geometry, serial = _distinct_in_any_case([*table.columns, "geom", "fid"])
    layer = pa.Table.from_pandas(table.set_axis(names, axis="columns"), preserve_index=False)
    binary = shapely.to_wkb(shapes.geometries)
    is_package = path.suffix.lower() == ".gpkg"
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=path.parent) as folder:
        try:
            # GDAL warns of a missing reference system, and of names that a Shapefile cuts short.
            with warnings.catch_warnings(action="ignore"):
                raw.write_arrow(
                    layer.append_column(geometry, pa.array(binary, pa.binary())),
                    Path(folder, path.name),
                    geometry_name=geometry,
                    geometry_type=shapes.kind,
                    crs=shapes.crs,
                    layer_options={"FID": serial, "GEOMETRY_NAME": geometry} if is_package else {},
                )
        except (errors.DataSourceError, errors.DataLayerError) as error:
            raise InputError(f"Can't write {path}: {error}") from error
        for suffix in () if is_package else _SHAPEFILE_EXTRAS:
            path.with_suffix(suffix).unlink(missing_ok=True)
        for part in Path(folder).iterdir():
            part.replace(path.with_name(part.name))


def _distinct_in_any_case(names: Iterable[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for name in names:
        while name.casefold() in distinct:
            name += "_"
        distinct[name.casefold()] = name
    return list(distinct.values())
