"""An EPANET model as the engine reads it, and its solution as a problem's prior and physics."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.io.units import litres_per_second
from graphfill.io.water.demands import Demands
from graphfill.io.water.engine import (
    EN,
    Engine,
    EngineError,
    Run,
    link_numbers,
    node_numbers,
    opened,
    simulate,
)
from graphfill.io.water.sections import Sections
from graphfill.physics import Physics
from graphfill.support.arrays import Floats, Ints, Mask

# In the order of the engine's codes. The first five go with feet, and the others with metres.
_FLOW_UNITS = ("CFS", "GPM", "MGD", "IMGD", "AFD", "LPS", "LPM", "MLD", "CMH", "CMD", "CMS")
_PRESSURE_UNITS = ("psi", "kPa", "m", "bar", "ft")
FOOT = 0.3048
# Without these sections there are no demands, so a bad line in one of them is an error.
_ESSENTIAL = ("JUNCTIONS", "DEMANDS", "PATTERNS", "TIMES", "OPTIONS")
# Standard deviations: of a pipe's head loss and of a pump's or a valve's, as a share of it; of a
# tank's level, as a share of its range; and of a reservoir's, in metres.
_PIPE_ERROR, _DEVICE_ERROR, _TANK_ERROR, _RESERVOIR_ERROR = 0.15, 0.03, 0.2, 0.1
# That of one junction's demand at one moment, as a share.
_DEMAND_ERROR = 0.35
# Less than this share of the mean flow is what the engine lets through closed links.
_TRICKLE = 1e-3
_ACTIVE = 2
_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class WaterModel:
    """Arrays are in the network's order, and amounts in the model's units.

    Attributes:
        text: What the engine is given.
        fault: Why it can't solve the model, if reading it shows that.
        links: The engine's number for each edge, or −1 for one that it refused.
        nodes: Likewise for each node.
        kind: The engine's code for each edge's type.
        closed: Links that start closed, and that no control, rule or speed pattern can open.
        controlled: Links that one can open or close.
        head_error: As in `Physics`.
        area: Of each tank without a volume curve, in square metres. NaN at other nodes.
        metre: In the unit of heads.
        headloss: The engine's code for the formula.
        clock: Seconds after midnight at which the simulation starts.
        schedule: The duration, if controls or rules go by the time since the start. Else 0.
    """

    text: str
    fault: str | None
    links: Ints
    nodes: Ints
    kind: Ints
    closed: Mask
    controlled: Mask
    demands: Demands
    elevation: Floats
    head_error: Floats
    area: Floats
    unit: str
    pressure_unit: str
    metre: float
    specific_gravity: float
    headloss: int
    clock: float
    duration: float
    schedule: float

    @classmethod
    def read(cls, sections: Sections, link_ids: list[str], node_ids: list[str]) -> Self:
        """Lines that the engine refuses are left out, and the model then counts as unsolvable."""
        names = [[sections.alias(name) for name in ids] for ids in (link_ids, node_ids)]
        refused: set[int] = set()
        fault = None
        while True:
            try:
                with opened(text := sections.for_engine(refused)) as engine:
                    return cls._of(engine, sections, text, fault, *names)
            except EngineError as error:
                for line, complaint in error.lines.items():
                    message = f"line {line}: {sections.restored(' '.join(complaint.split()))}"
                    if sections.section_of(line) in _ESSENTIAL:
                        raise InputError(f"{sections.name}, {message}.") from None
                    fault = fault or message
                lines = set(error.lines)
                # A rule that has lost a line is no rule.
                if lines & (rules := dict(sections.rows["RULES"]).keys()):
                    lines |= rules
                if lines <= refused:
                    raise InputError(f"EPANET can't read {sections.name}: {error}.") from None
                refused |= lines

    @classmethod
    def _of(
        cls,
        engine: Engine,
        sections: Sections,
        text: str,
        fault: str | None,
        link_names: list[str],
        node_names: list[str],
    ) -> Self:
        links, nodes = link_numbers(engine, link_names), node_numbers(engine, node_names)

        def of_links(code: int) -> Floats:
            return np.append(engine.getlinkvalues(code), np.nan)[links]

        def of_nodes(code: int) -> Floats:
            return np.append(engine.getnodevalues(code), np.nan)[nodes]

        unit = engine.getflowunits()
        metre = 1.0 if unit >= EN.EN_LPS else 1 / FOOT
        acted_on, opens = _actions(engine)
        has_pattern = of_links(EN.EN_LINKPATTERN) > 0
        kind = np.array([engine.getlinktype(k + 1) if k >= 0 else -1 for k in links.tolist()])
        is_stopped = (kind == EN.EN_PUMP) & (of_links(EN.EN_INITSETTING) == 0)
        starts_closed = (of_links(EN.EN_INITSTATUS) == 0) | is_stopped
        n_junctions = engine.getcount(EN.EN_NODECOUNT) - engine.getcount(EN.EN_TANKCOUNT)
        span = of_nodes(EN.EN_MAXLEVEL) - of_nodes(EN.EN_MINLEVEL)
        head_error = np.maximum(_TANK_ERROR * span, _RESERVOIR_ERROR * metre)
        diameter = of_nodes(EN.EN_TANKDIAM) / metre
        is_cylinder = (diameter > 0) & (of_nodes(EN.EN_VOLCURVE) == 0)
        conditions = [words for name in ("CONTROLS", "RULES") for _, words in sections.rows[name]]
        is_scheduled = any("TIME" in map(str.upper, words) for words in conditions)
        duration, demands = engine.gettimeparam(EN.EN_DURATION), Demands.of(engine, nodes)
        amounts = np.concatenate(
            [demands.base, *demands.patterns, of_nodes(EN.EN_ELEVATION)[nodes >= 0]]
        )
        if not np.all(np.abs(amounts) < _LARGEST):
            raise InputError(
                f"{sections.name} has a demand, a factor or an elevation out of all range."
            )
        return cls(
            text=text,
            fault=fault,
            links=links,
            nodes=nodes,
            kind=kind,
            closed=starts_closed & ~has_pattern & ~np.isin(links, acted_on[opens]),
            controlled=has_pattern | np.isin(links, acted_on),
            demands=demands,
            elevation=of_nodes(EN.EN_ELEVATION),
            head_error=np.where(nodes >= n_junctions, head_error, np.nan),
            area=np.where(is_cylinder, np.pi / 4 * diameter**2, np.nan),
            unit=_FLOW_UNITS[unit],
            pressure_unit=_PRESSURE_UNITS[int(engine.getoption(EN.EN_PRESS_UNITS))],
            metre=metre,
            specific_gravity=engine.getoption(EN.EN_SP_GRAVITY),
            headloss=int(engine.getoption(EN.EN_HEADLOSSFORM)),
            clock=engine.gettimeparam(EN.EN_STARTTIME),
            duration=duration,
            schedule=duration * is_scheduled,
        )

    def run(self, seconds: Floats, engine: Engine | None = None) -> Run:
        """The solutions at these times, in the network's order. `engine` may hold a changed model.

        Raises:
            EngineError: If there is none.
        """
        if self.fault:
            raise EngineError(self.fault)
        if engine is None:
            with opened(self.text) as engine:
                return self.run(seconds, engine)
        flow, status, head, demand, balanced = simulate(engine, seconds)
        if not (balanced.any() and np.isfinite(flow).all() and np.isfinite(head).all()):
            raise EngineError("its equations do not converge")
        links, nodes = self.links, self.nodes
        return Run(flow[:, links], status[:, links], head[:, nodes], demand[:, nodes], balanced)

    def facts(
        self, run: Run, graph: Graph, relative: Floats, exponent: float, factor: float
    ) -> dict[str, Any]:
        """A problem's fields, with a row per time. Pipes' resistances are `relative` to another.

        The flows of `run` are `factor` times the engine's.
        """
        is_fixed, kind = ~np.isnan(self.head_error), self.kind
        # The engine reports no flow through closed links, so it does not serve what they cut off.
        supply = np.where(is_fixed, np.nan, (graph.incidence @ run.flow.T).T)
        supply[:, ~is_fixed & ~run.demand.any(axis=0)] = 0.0
        is_active = run.status == _ACTIVE
        holds_head = (kind == EN.EN_PRV).astype(np.int8) - (kind == EN.EN_PSV)
        is_device = kind != EN.EN_PIPE
        at_tank = is_fixed[graph.tail] | is_fixed[graph.head]
        physics = Physics(
            head=run.head,
            holds_flow=(run.status == 0) | (is_active & (kind == EN.EN_FCV)),
            holds_head=is_active * holds_head,
            head_error=self.head_error,
            resistance=self._resistance(run, graph, relative, exponent),
            exponent=exponent,
            law_error=np.where(kind > EN.EN_PIPE, _DEVICE_ERROR, _PIPE_ERROR),
            one_way=np.isin(kind, [EN.EN_CVPIPE, EN.EN_PUMP, EN.EN_PRV, EN.EN_PSV]),
            switchable=is_device | self.controlled | (at_tank & ~run.status.all(axis=0)),
            group=self.demands.groups,
            storage=factor
            * 1000
            * self.area
            / self.metre
            / (litres_per_second(self.unit) or np.nan),
            metre=self.metre,
        )
        error = _DEMAND_ERROR * np.abs(supply)
        return {"prior": run.flow, "supply": supply, "supply_error": error, "physics": physics}

    def _resistance(self, run: Run, graph: Graph, relative: Floats, exponent: float) -> Floats:
        """Those that give the engine's own head losses, which hold friction factors and minor
        losses too. The formula stands in where too little flows to tell.
        """
        follows_law = (run.status > 0) & ~np.isin(self.kind, [EN.EN_PBV])
        follows_law &= (run.status < _ACTIVE) | (self.kind >= EN.EN_TCV)
        lost = (np.abs(run.head[:, graph.tail] - run.head[:, graph.head]) * follows_law).sum(axis=0)
        carried = (np.abs(run.flow) ** exponent * follows_law).sum(axis=0)
        # On EPANET's curve through one point, a pump has lost a third of the head that it gives.
        lost[self.kind == EN.EN_PUMP] /= 3
        # A pump that works against a closed valve shows no more of its curve than one that is off.
        flows = carried > (_TRICKLE * np.abs(run.flow).mean()) ** exponent
        seen = np.divide(lost, carried, out=np.zeros_like(lost), where=flows)
        is_pipe = ~np.isnan(relative)
        telling = is_pipe & flows & (carried > 0.01 * carried.mean()) & (lost > 0)
        formula = relative * (np.median((seen / relative)[telling]) if telling.any() else 1.0)
        return np.where(is_pipe & ~telling, formula, seen)


def _actions(engine: Engine) -> tuple[Ints, Mask]:
    """The link that each action of a control or a rule is on, and whether it may open it."""
    actions = []
    for control in range(engine.getcount(EN.EN_CONTROLCOUNT)):
        _, link, setting, *_ = engine.getcontrol(control + 1)
        actions.append((link - 1, setting > 0))
    for rule in range(1, engine.getcount(EN.EN_RULECOUNT) + 1):
        counts = engine.getrule(rule)[1:3]
        for get, count in zip((engine.getthenaction, engine.getelseaction), counts, strict=True):
            for action in range(count):
                link, status, _ = get(rule, action + 1)
                actions.append((link - 1, status != EN.EN_R_IS_CLOSED))
    links, opens = np.reshape(actions, (-1, 2)).T
    return links.astype(np.int64), opens > 0
