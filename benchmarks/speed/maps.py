"""Joining a layer of counts to a layer of streets, and writing their interactive map."""

import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely

import graphfill
from graphfill.io.load import read_network

BLOCK = 100.0
LINES_PER_POINT = 10


class Layers(NamedTuple):
    streets: Path
    counts: Path


def layers(shape: str, n_edges: int, folder: Path) -> Layers:
    """A grid of bent streets in UTM, each two blocks long, and counts in latitude and longitude.

    `shape` is the format of the streets. Every line is met mid-way by the ends of two others.
    """
    import geopandas as gpd

    files = Layers(folder / f"streets-{n_edges}.{shape}", folder / f"counts-{n_edges}.csv")
    if files.streets.exists():
        return files
    rng, side = np.random.default_rng(0), int(np.sqrt(n_edges)) + 1
    x, y = np.divmod(np.arange(n_edges), side)
    along = np.where((x + y) % 2, 1, 1j)[:, None]
    bends = 0.05j * rng.normal(size=(n_edges, 5)) * [0, 1, 0, 1, 0]
    path = BLOCK * ((x + 1j * y)[:, None] + along * (np.linspace(-1, 1, 5) + bends)) + 5e5 + 5e6j
    lines = shapely.linestrings(path.real, path.imag)
    streets = gpd.GeoDataFrame({"lanes": rng.integers(1, 4, n_edges)}, geometry=lines, crs=32632)
    sites = streets.sample(n_edges // LINES_PER_POINT, random_state=rng)
    places = sites.interpolate(0.25, normalized=True).translate(3, 4).to_crs(4326)
    counts = {"site": sites.index, "lat": places.y, "lon": places.x, "aadt": 900 * sites["lanes"]}
    pd.DataFrame(counts).to_csv(files.counts, index=False)
    streets.to_file(files.streets)
    return files


def join(files: Layers) -> int:
    """The number of counts that found their own line."""
    snaps = read_network(files.streets, readings=files.counts).snaps
    return int(np.sum(snaps["point"] == "site " + snaps["row"].astype("str")))


def join_by_geopandas(files: Layers) -> int:
    """Noding and a nearest join, with no regard to bridges, gaps or directions."""
    import geopandas as gpd

    streets, counts = gpd.read_file(files.streets), pd.read_csv(files.counts)
    shapely.node(shapely.multilinestrings(streets.geometry.to_numpy()))
    places = gpd.GeoSeries.from_xy(counts["lon"], counts["lat"], crs=4326).to_crs(streets.crs)
    joined = gpd.GeoDataFrame(counts, geometry=places).sjoin_nearest(streets, max_distance=50)
    return int(np.sum(joined["site"] == joined["index_right"]))


def mapped_result(shape: str, n_edges: int, folder: Path) -> graphfill.FlowResult:
    """Each street is cut in two where others meet it, so half as many give `n_edges`."""
    files = layers("gpkg", n_edges // 2, folder)
    return graphfill.impute_flows(files.streets, readings=files.counts, split_lines=True)


def write_page(result: graphfill.FlowResult) -> None:
    with TemporaryDirectory() as folder:
        copy.copy(result).plot(Path(folder) / "map.html")  # A copy remembers no geometry.
