"""Cut districts out of a large network. A few dozen slopes can be learnt from those alone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from graphfill.flows.auto.gaussian import Field
from graphfill.flows.auto.layout import Layout, tuning_share
from graphfill.flows.auto.models import Candidates, Model
from graphfill.flows.auto.observations import Observations
from graphfill.flows.auto.tuning import Tuner
from graphfill.flows.auto.variances import Regression
from graphfill.flows.incidence import among, sum_at_ends
from graphfill.support.arrays import Floats, Ints, Mask

N_DISTRICTS = 24
# Where more of the nodes than this are at a cut, as in a random graph, there are no districts.
MOST_CUT = 0.25
# The standard deviation of what crosses a cut, over the size of the node's flows.
CUT_FLOW = 10.0


@dataclass(frozen=True, eq=False)
class Sample:
    """Some links and nodes of a network. Any flow may enter or leave where others were cut off.

    `candidates` and `observed` have what a `Tuner` needs. Models are made for the whole network,
    and then go through `cut_down`, so that their slopes mean the same in both.
    """

    candidates: Candidates
    observed: Observations
    links: Ints
    nodes: Ints
    is_cut: Mask
    share: float

    def tuner(self, model: Model) -> Tuner:
        return Tuner(self.candidates, self.cut_down(model), self.observed)

    def cut_down(self, model: Model) -> Model:
        leak = _rows(model.leak, self.nodes)
        return replace(
            model,
            edge=_rows(model.edge, self.links),
            leak=leak._replace(base=leak.base * ~self.is_cut),
            fields=[(_taken_by(field, self.links), centre) for field, centre in model.fields],
        )


def draw_sample(candidates: Candidates, observed: Observations) -> Sample | None:
    """None if the whole network is needed."""
    layout, flow = candidates.layout, candidates.flow
    if (share := tuning_share(layout.chains.problem)) == 1:
        return None
    inside = _districts(layout, observed, share)
    at_tail, at_head = inside[layout.ends.tail], inside[layout.ends.head]
    links = np.flatnonzero(at_tail & at_head)
    is_cut = np.zeros(layout.links.n_nodes, bool)
    is_cut[layout.ends.tail[~at_head]] = is_cut[layout.ends.head[~at_tail]] = True
    if is_cut[np.flatnonzero(inside)].mean() > MOST_CUT:
        return None
    is_kept = np.pad(inside, (0, is_cut.size - inside.size))
    is_kept[layout.links.tail[links]] = True  # Each midpoint is the tail of a tie.
    nodes = np.flatnonzero(is_kept)

    crossing = CUT_FLOW * np.sqrt(layout.around(flow.size**2))
    prediction = flow.prediction
    flow = replace(
        flow,
        mean=flow.mean[links],
        trends=flow.trends[:, links],
        imbalance=flow.imbalance[links],
        prediction=prediction and replace(prediction, gross=prediction.gross[links]),
        supply_error=np.where(is_cut, crossing, flow.supply_error)[nodes],
    )
    layout = replace(
        layout,
        links=among(layout.links, is_kept, links),
        ends=among(layout.ends, inside, links),
        degree=layout.degree[nodes],
    )
    value, noise, site = observed.value[links], observed.noise[links], observed.site[links]
    relative = observed.relative[links]
    observed = Observations(observed.unit, value, noise, site, np.arange(links.size), relative)
    return Sample(
        Candidates(layout, flow, candidates.priors), observed, links, nodes, is_cut[nodes], share
    )


def _districts(layout: Layout, observed: Observations, share: float) -> Mask:
    """The nodes nearest to the first sites, which are as good as random, and hold that share."""
    ends, site = layout.ends, observed.site
    adjacency, n_sites = ends.adjacency, N_DISTRICTS
    while True:  # Small components take more sites.
        first = observed.read & (site < n_sites)
        centres = np.append(ends.tail[first], ends.head[first])
        hops = dijkstra(adjacency, indices=centres, unweighted=True, min_only=True)
        radius = np.quantile(hops, share, method="lower")
        if radius < np.inf or n_sites > observed.n_sites:
            return np.isfinite(hops) & (hops <= radius)
        n_sites *= 2


def _rows(regression: Regression, rows: Ints) -> Regression:
    def pick(feature: Floats | Mask | float) -> Floats:
        return np.broadcast_to(feature, regression.base.shape)[rows]

    terms = [term._replace(feature=pick(term.feature)) for term in regression.terms]
    return Regression(regression.base[rows], terms)


def _taken_by(field: Field, links: Ints) -> Field:
    graph, takes = field.graph, field.takes[:, links]
    taken = np.zeros(graph.n_nodes, bool)
    taken[takes] = True
    edges = taken[graph.tail] & taken[graph.head]
    # The nugget holds twice each negative stiffness, which goes with its edge.
    lost = sum_at_ends(graph, 2 * np.minimum(field.stiffness, 0.0) * ~edges)
    return Field(
        among(graph, taken, edges),
        field.stiffness[edges],
        (field.nugget + lost)[taken],
        (np.cumsum(taken) - 1)[takes],
        field.loadings[:, links],
    )
