"""Turn the files of benchmarks that follow no format into the tables that a user would have."""

import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfill.errors import InputError

# The edges with their flows, and the nodes if anything is known of them.
Tables = tuple[pd.DataFrame, pd.DataFrame | None]

_ENDS = ["source", "target"]
_US_REGIONS = (
    *("CAL", "CAR", "CENT", "FLA", "MIDA", "MIDW", "NE", "NW", "NY", "SE", "SW", "TEN", "TEX"),
    *("US48", "CAN", "MEX"),
)
# What NumPy's own pickles call, taken from its objects since the modules have moved.
_NUMPY_ONLY = {
    "dtype": np.dtype,
    "ndarray": np.ndarray,
    "_reconstruct": np.empty(0).__reduce__()[0],
    "scalar": np.float64(0).__reduce__()[0],
}
_NUMPY_MODULES = ("numpy", "numpy.core.multiarray", "numpy._core.multiarray")


def la_traffic(network: Path, flows: Path, features: Path) -> Tables:
    """The features are unnamed, so these names are what their values suggest."""
    edges, values = _silva_tables(network, flows, features)
    edges[["latitude", "longitude", "lanes", "speed"]] = values[:, :4]
    edges["road_class"] = _category(values[:, 4:15])
    edges[["degree_1", "degree_2", "centrality"]] = values[:, 15:]
    # Only links have a position, so a node lies at the mean of its links'.
    ends = edges.melt(["longitude", "latitude"], _ENDS, value_name="node")
    return edges, ends.groupby("node", as_index=False)[["longitude", "latitude"]].mean()


def eu_power(network: Path, flows: Path, features: Path) -> Tables:
    edges, values = _silva_tables(network, flows, features)
    edges[[f"feature_{number}" for number in range(10)]] = values[:, :10]
    return edges.assign(kind=_category(values[:, 10:])), None


def roanoke(links: Path, nodes: Path, volumes: Path, stations: Path) -> Tables:
    import pyogrio

    counted = pyogrio.read_arrow(stations, read_geometry=False)[1].to_pandas()
    # The volumes' ids repeat, but their rows are those of the links with a known type, in order.
    modelled = counted["FACTYPE"] != 0
    counted.loc[modelled, "mpo_vol_total"] = pd.read_csv(volumes)["mpo_vol_total"].to_numpy()
    counted.loc[counted["AAWDT"] == 0, ["AAWDT", "TMS_ID"]] = None
    ends = ["from_node_id", "to_node_id"]
    edges = pd.read_csv(
        links, usecols=[*ends, "name", "facility_type", "lanes", "free_speed", "length"]
    )
    edges = edges.join(counted.set_index(["A", "B"])[["AAWDT", "TMS_ID", "mpo_vol_total"]], ends)
    junctions = pd.read_csv(nodes, usecols=["node_id", "x_coord", "y_coord", "is_centroid"])
    return edges, junctions.rename(columns={"is_centroid": "boundary"})


def england_motorways(links: Path, nodes: Path, flows: Path) -> Tables:
    """The days are numbered weekdays, without dates. The capacities stem from the flows."""
    names = ["id", *_ENDS, "length", "free_flow_time"]
    edges = pd.read_csv(links, sep=";", header=0, usecols=range(5), names=names)
    readings = pd.DataFrame(
        (int(edge.removeprefix("Edge_")), int(day.removeprefix("DataDay_")), part, flow)
        for part, by_edge in json.loads(flows.read_bytes()).items()
        for edge, by_day in by_edge.items()
        for day, flow in by_day.items()
    ).set_axis(["id", "day", "period", "flow"], axis="columns")
    series = readings.sort_values("day", kind="stable").merge(edges)
    return series, pd.read_csv(nodes, sep=";", header=0, names=["node", "longitude", "latitude"])


def us_interchange(report: Path) -> Tables:
    """Where both ends report a tie, the alphabetically first counts. Regions are only totals."""
    values = pd.read_csv(report).rename(columns={"period": "time"}).melt("time")
    ties = values.join(values["variable"].str.extract(r"E_(?P<source>\w+)-(?P<target>\w+)_ID"))
    ties = ties[ties["source"].notna() & ~ties[_ENDS].isin(_US_REGIONS).any(axis="columns")]
    reported_back = (ties["source"] + " " + ties["target"]).isin(
        ties["target"] + " " + ties["source"]
    )
    ties = ties[(ties["source"] < ties["target"]) | ~reported_back].rename(
        columns={"value": "flow"}
    )
    totals = values.join(values["variable"].str.extract(r"E_(?P<node>[^_-]+)_(?P<kind>NG|D)$"))
    totals = totals[totals["node"].isin(ties[_ENDS].to_numpy().ravel())]
    by_kind = totals.pivot_table("value", ["time", "node"], "kind")
    supply = (by_kind["NG"] - by_kind["D"]).rename("supply")
    return ties[[*_ENDS, "time", "flow"]], supply.reset_index()


def unpickle(path: Path) -> Any:
    """Plain containers of numbers, text and NumPy arrays. No other class or function is loaded."""

    class NumpyOnly(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if module not in _NUMPY_MODULES or name not in _NUMPY_ONLY:
                raise InputError(f"{path} holds more than arrays: it asks for {module}.{name}.")
            return _NUMPY_ONLY[name]

    with path.open("rb") as file:
        return NumpyOnly(file).load()


def _silva_tables(network: Path, flows: Path, features: Path) -> tuple[pd.DataFrame, Any]:
    """Silva et al. (2021) give a list of edges, and two dicts from an edge's ends to its values."""
    edges = pd.read_csv(network, names=_ENDS, dtype=str)
    ends = list(edges.itertuples(index=False, name=None))
    flow_of, features_of = unpickle(flows), unpickle(features)
    edges["flow"] = [flow_of.get(edge, np.nan) for edge in ends]
    return edges, np.array([features_of[edge] for edge in ends])


def _category(one_hot: Any) -> list[str]:
    return [f"class {number}" for number in one_hot.argmax(axis=1)]


CONVERTERS: dict[str, Callable[..., Tables]] = {
    "la-traffic": la_traffic,
    "eu-power": eu_power,
    "roanoke": roanoke,
    "england-motorways": england_motorways,
    "us-interchange": us_interchange,
}
