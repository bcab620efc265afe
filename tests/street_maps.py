"""Small maps, drawn in metres from a spot in UTM zone 32."""

import geopandas as gpd
import pandas as pd
import shapely

from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions

UTM = "EPSG:32632"
ORIGIN = 550_000, 5_635_000


def layer(shapes, **columns):
    drawn = gpd.GeoSeries(shapes, crs=UTM).translate(*ORIGIN)
    return gpd.GeoDataFrame(columns, geometry=drawn)


def lines(*paths, **columns):
    """Each path is like "0 0, 100 0". A bar separates the parts of a MultiLineString."""
    texts = [
        f"MULTILINESTRING (({path.replace('|', '), (')}))"
        if "|" in path
        else f"LINESTRING ({path})"
        for path in paths
    ]
    return layer(shapely.from_wkt(texts), **columns)


def points(*places, **columns):
    return layer(shapely.points(places), **columns)


def in_degrees(places):
    """A layer of points as a plain table with lat and lon."""
    degrees = places.geometry.to_crs(4326)
    return pd.DataFrame(places.drop(columns="geometry")).assign(lat=degrees.y, lon=degrees.x)


def read(edges, readings=None, nodes=None, nonnegative=None, **options):
    options = ReadOptions(**options)
    return read_network(edges, options, readings=readings, nodes=nodes, nonnegative=nonnegative)


def said(result):
    return " ".join(result.notes)
