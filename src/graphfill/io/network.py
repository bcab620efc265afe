"""A network as it was read: a problem, and the names and shapes that its arrays stand for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.classes import numbered_classes, read_shares
from graphfill.io.edge_order import tells_direction
from graphfill.io.ids import ABSENT, most_alike, positions, spell, spelled
from graphfill.io.limits import MAX_CELLS, check_count
from graphfill.io.options import how_to_set
from graphfill.io.splits import FixedSplit
from graphfill.io.times.node_series import NodeSeries
from graphfill.io.times.periods import Periods
from graphfill.problems import FlowProblem, NodeProblem
from graphfill.support.arrays import Attribute, Floats, Geometries, Ints, Mask, Matrix

if TYPE_CHECKING:
    from graphfill.io.water.gauges import Gauges
    from graphfill.io.water.model import WaterModel

LONGITUDE_LATITUDE = "EPSG:4326"


@dataclass(frozen=True, eq=False)
class Cut:
    """How a map's lines were cut at their junctions: edge e is a stretch of `line[e]`."""

    whole: "Network"
    line: Ints
    length: Floats

    def longest(self, preference: Ints | int = 0) -> Ints:
        """Each line's longest stretch, among those that have its highest `preference`."""
        # Rounded, so that equal lengths tie in any coordinate system.
        share = np.round(self.length / (np.bincount(self.line, self.length)[self.line] + 1e-300), 3)
        order = np.lexsort((-(2 * preference + share), self.line))
        return order[np.diff(self.line[order], prepend=-1) > 0]


@dataclass(frozen=True, eq=False)
class Network:
    """Edge e is the input's row e, in its direction; node v is called `node_ids[v]`.

    Attributes:
        name: The file's name, for messages.
        problem: The graph, its readings, and all that the input says of its flows.
        readings_name: Likewise for the table of readings, if there is one.
        edge_columns: The input's edge ids and other columns, without end nodes and flows.
        edge_ids: What readings may call each edge.
        first_rows: Where rows were merged or dropped, each edge's first position in the input.
        flow_name: What the column of readings is called.
        sites: The number of each edge's counting site, or `UNKNOWN`, where a column names them.
        directions: Which way traffic takes each edge, where a column says so.
        turned: The edges that point the other way in `problem` than in the input.
        node_aliases: Other ids that the file has for its nodes: the serial numbers of GML.
        node_columns: Node attributes from the network's file.
        joined_columns: Those of other tables, each with its rows' nodes, in a job on classes.
        stored_features: Loads the matrix of features that the network's file holds.
        n_numbered: How many nodes a matrix or a set of arrays says that it has.
        node_attributes: The columns that describe the nodes, in a job on classes.
        node_features: Likewise a matrix, with a row for each node.
        directed: Whether edges have a direction, where the input or the user says so.
        times: The name and time of each period, if readings have times.
        node_series: The rows of a node table that have times.
        labels: Each node's class as given, NA where unlabeled.
        label_name: What the column of classes is called.
        has_own_labels: Whether the labels come from the network's own file.
        seed_sets: Sets of labeled nodes that the file itself fixes for training.
        fixed_splits: The same, with their validation and test nodes.
        coordinates: Shape (n_nodes, 2), NaN where unknown.
        geometry: Each edge's Shapely line. An edge with None runs straight between its nodes.
        crs: The coordinates' reference system, where the file names it.
        map_unit: Without one, the metres in a unit of the coordinates, where the file shows it.
        cut: Where lines of a map were cut into several edges, which then repeat their row.
        has_own_node_ids: False where nodes were only found on a map, and numbered.
        snaps: For counts that were given as points, where each was put.
        centroids: Nodes that stand for a traffic zone, and are no junction.
        node_kinds: In a water model, whether each node is a junction, a reservoir or a tank.
        water_model: An EPANET model that has yet to be run at the times of the readings.
        gauges: Readings of its heads, which wait for that too.
        is_power_grid: Whether capacities are ratings, and branches may be metered at both ends.
        readings_unit: The unit that the table of readings itself names.
        notes: Sentences on what was ignored or assumed.
    """

    name: str
    problem: FlowProblem
    node_ids: pd.Index
    readings_name: str | None = None
    edge_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    edge_ids: pd.Index | None = None
    first_rows: Ints | None = None
    flow_name: str = ""
    sites: Ints | None = None
    directions: Floats | None = None
    turned: Mask | None = None
    node_aliases: pd.Index | None = None
    node_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    joined_columns: tuple[tuple[pd.DataFrame, Ints], ...] = ()
    stored_features: Callable[[], Any] | None = None
    n_numbered: int | None = None
    node_attributes: Mapping[str, Attribute] = field(default_factory=dict)
    node_features: Matrix | None = None
    directed: bool | None = None
    times: Periods | None = None
    node_series: NodeSeries | None = None
    labels: pd.Series | None = None
    label_name: str = ""
    has_own_labels: bool = False
    seed_sets: tuple[Ints, ...] = ()
    fixed_splits: tuple[FixedSplit, ...] = ()
    coordinates: Floats | None = None
    geometry: Geometries | None = None
    crs: str | None = None
    map_unit: float | None = None
    cut: Cut | None = None
    has_own_node_ids: bool = True
    snaps: pd.DataFrame | None = None
    centroids: Mask | None = None
    node_kinds: np.ndarray | None = None
    water_model: "WaterModel | None" = None
    gauges: "tuple[Gauges, ...]" = ()
    is_power_grid: bool = False
    unit: str | None = None
    readings_unit: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def graph(self) -> Graph:
        return self.problem.graph

    @cached_property
    def periods(self) -> tuple[Any, ...]:
        """The name of each period, if readings have times."""
        return () if self.times is None else tuple(self.times.names)

    @cached_property
    def period_names(self) -> pd.Index:
        """The same as text. Dates have no time of day if all are at midnight."""
        names = pd.Index(self.periods, tupleize_cols=False)
        return names.astype("str") if isinstance(names, pd.DatetimeIndex) else spelled(names)

    def find_period(self, name: Any) -> int:
        if self.times is None:
            raise InputError("The readings are of one time, so there is no period to choose.")
        if (found := self.times.find(name)) == ABSENT:
            raise InputError(f"{name!r} names no single period. One is {self.period_names[0]!r}.")
        return found

    @cached_property
    def edges(self) -> pd.DataFrame:
        """Columns source and target, then `edge_columns`."""
        return pd.concat([pd.DataFrame(self.ends()), self.edge_columns], axis="columns")

    def ends(self, edges: Ints | slice = slice(None)) -> dict[str, pd.Index]:
        """The ids of these edges' source and target, as the input has them."""
        if self.cut is not None:
            return self.cut.whole.ends(self.cut.line[edges])
        tail, head = self.graph.tail[edges], self.graph.head[edges]
        if self.turned is not None:
            tail, head = np.where(self.turned[edges], [head, tail], [tail, head])
        return {"source": self.node_ids.take(tail), "target": self.node_ids.take(head)}

    @property
    def rows(self) -> Ints:
        """Each edge's position in the input, from 0."""
        return np.arange(self.graph.n_edges) if self.first_rows is None else self.first_rows

    @property
    def whole(self) -> "Network":
        """The network with an edge for each line of the input, which is what keys name."""
        return self if self.cut is None else self.cut.whole

    @property
    def line(self) -> Ints:
        """The edge of `whole` that each edge is part of."""
        return np.arange(self.graph.n_edges) if self.cut is None else self.cut.line

    @cached_property
    def shown(self) -> Ints:
        """The edges that results have a row for: of a cut line, the stretch that was read most."""
        if self.cut is None:
            return np.arange(self.graph.n_edges)
        n_read = np.bincount(self.problem.readings.edge, minlength=self.graph.n_edges)
        return self.cut.longest(n_read + self.problem.measured)

    @cached_property
    def connectors(self) -> Mask:
        """Links that tie a zone's centroid to the roads."""
        if self.centroids is not None:
            return self.centroids[self.graph.tail] | self.centroids[self.graph.head]
        # GMNS says so in the link's type, where a plain "connector" may be a real slip road.
        found = np.zeros(self.graph.n_edges, bool)
        for name, column in self.edge_columns.items():
            if str(name).lower() in ("facility_type", "link_type", "link_type_name"):
                found |= spelled(column).str.contains("centroid", case=False)
        return found

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))

    def knowing(self, **facts: Any) -> Self:
        """A copy with these fields of the problem replaced."""
        return replace(self, problem=replace(self.problem, **facts))

    def during(self, times: Periods | None, table: str) -> Self:
        """A copy with the periods that this table gave."""
        if times is None:
            return replace(self, times=None).knowing(n_periods=1, timeline=None)
        check_count(table, len(times) * self.graph.n_edges, "periods times edges", MAX_CELLS)
        timed = replace(self, times=times).noting(*times.remarks(table))
        return timed.knowing(n_periods=len(times), timeline=times.timeline)

    def describe_edge(self, edge: int) -> str:
        if self.edge_ids is not None:
            return f"the edge {spell(self.edge_ids[edge])!r}"
        if not self.has_own_node_ids:
            return f"line number {self.rows[edge] + 1}"
        (tail,), (head,) = self.ends(np.array([edge])).values()
        return f"the edge from {spell(tail)!r} to {spell(head)!r}"

    def columns_of(self, nodes: Ints) -> pd.DataFrame:
        """What the input says of these nodes. Of two columns with one name, the later counts."""
        own = self.node_columns, np.arange(len(self.node_columns))
        shown = pd.DataFrame(index=pd.RangeIndex(nodes.size))
        for frame, node in own, *self.joined_columns:
            if frame.columns.empty:
                continue
            frame = frame.set_axis(node)
            if not np.isin(nodes, node).all():  # Empty cells must not turn 1 into 1.0.
                whole = frame.select_dtypes(["integer", "bool"], "timedelta").convert_dtypes()
                frame = frame.astype(whole.dtypes.to_dict()) if len(whole.columns) else frame
            earlier = shown.drop(columns=shown.columns.intersection(frame.columns))
            shown = pd.concat([earlier, frame.reindex(nodes).set_axis(shown.index)], axis="columns")
        return shown

    def find_nodes(self, ids: Iterable[Any]) -> Ints:
        """The numbers of the named nodes, each of which must exist."""
        names = spelled(ids)
        found = positions(self.node_ids, names)
        if len(absent := names[found == ABSENT]):
            raise InputError(
                f"{self.name} has no node {absent[0]!r}. "
                f"Its nodes have ids such as {most_alike(self.node_ids, absent[0])!r}."
            )
        return found

    def require_readings(self) -> None:
        physics = self.problem.physics
        if len(self.problem.readings) or (physics and physics.n_gauged):
            return
        if self.readings_name is not None:
            raise InputError(
                f"{self.readings_name} has no readings, so there is nothing to impute from."
            )
        advice = (
            "Give readings in a column called flow, or in a file of their own with "
            f"{how_to_set('readings')}."
        )
        if len(self.edge_columns.columns):
            advice += (
                f" Or choose among its columns ({', '.join(map(str, self.edge_columns))}) "
                f"with {how_to_set('flow_column')} or {how_to_set('period_columns')}."
            )
        raise InputError(
            f"{self.name} has no measured flow, so there is nothing to impute from. {advice}"
        )

    def labeled(
        self, class_shares: Any = None, *, needs_labels: bool = True
    ) -> tuple[NodeProblem, pd.Index]:
        """The input of node methods, and the class that each of its numbers stands for.

        `class_shares` is a dict or a Series from class to share.
        """
        if self.labels is None or (needs_labels and self.labels.isna().all()):
            raise InputError(f"No node of {self.name} has a label.")
        labels, classes = numbered_classes(self.labels)
        graph = self.graph.with_moderate_weights()
        problem = NodeProblem(
            graph,
            labels,
            len(classes),
            self.node_attributes,
            self.node_features,
            self.directed is not False
            and tells_direction(graph, None if self.directed else self.node_ids),
            None if class_shares is None else read_shares(class_shares, classes),
        )
        return problem, classes


def overlaid(old: Floats | None, size: int, where: Ints, given: Floats) -> Floats:
    """`old`, or NaNs, with row r of `given` at `where[r]`. An empty cell changes nothing."""
    new = np.full((size, *given.shape[1:]), np.nan) if old is None else old.copy()
    cells = np.nonzero(~np.isnan(given))
    new[where[cells[0]], *cells[1:]] = given[cells]
    return new
