"""Simulate the real network behind a model: its demands differ, and it may leak."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePosixPath

import numpy as np
from numpy.random import Generator

from graphfill.bench.config.datasets import Simulation
from graphfill.errors import InputError
from graphfill.io.files import File
from graphfill.io.formats.detection import detect_format
from graphfill.io.formats.epanet import read_epanet
from graphfill.io.formats.matpower import Case, read_case
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.support.arrays import Floats, Ints, Mask
from graphfill.timeline import HOUR, Timeline

DRAWS = 20
# The factor on all demands, and the spread of each one's own, unless the config sets them.
_WATER, _POWER = (1.1, 0.3), (1.05, 0.1)

# A draw's flows and heads, each with a row per period.
_State = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Simulated:
    """True states. Their axes are: sound or leaking, the draw, the period, and the edge or node.

    Attributes:
        leak_node: Where each draw leaks, if it does.
    """

    flow: Floats
    head: Floats
    leak_node: Ints
    is_pump: Mask


def simulate(
    file: File, options: ReadOptions, settings: Simulation, rng: Generator
) -> tuple[Network, Simulated]:
    """The model as a user has it, without readings, and the truths behind it."""
    kinds = {"epanet": _water, "matpower": _power}
    if (kind := options.format or detect_format(file)) not in kinds:
        raise InputError(
            f"`flows: simulated` needs an EPANET or a MATPOWER model, not {file.name}."
        )
    network, leak_node, states = kinds[kind](
        file, replace(options, ignore_flows=True), settings, rng
    )
    flow, head = (
        np.reshape(part, (DRAWS, 2, *part[0].shape)) for part in zip(*states, strict=True)
    )
    is_pump = network.edges.reindex(columns=["kind"])["kind"].eq("pump").to_numpy(bool)
    return network, Simulated(flow.swapaxes(0, 1), head.swapaxes(0, 1), leak_node, is_pump)


def _leaks(network: Network, settings: Simulation, rng: Generator) -> tuple[Ints, float]:
    """A node for each draw, and the size of its leak."""
    physics, supply = network.problem.physics, network.problem.supply
    if physics is None or supply is None:
        raise InputError(f"{network.name} can't be solved. {' '.join(network.notes)}")
    demand = np.nansum(np.maximum(-supply, 0.0), axis=-1).mean()
    return rng.choice(np.flatnonzero(np.isnan(physics.head_error)), DRAWS), settings.leak * demand


def _water(
    file: File, options: ReadOptions, settings: Simulation, rng: Generator
) -> tuple[Network, Ints, Iterator[_State]]:
    from graphfill.io.water.engine import EN, opened
    from graphfill.io.water.moments import since_start, with_water_model

    clock = HOUR * np.array(settings.hours)
    network = read_epanet(file, options).knowing(
        n_periods=clock.size, timeline=Timeline(clock, clock)
    )
    model = network.water_model
    assert model is not None
    seconds, network = since_start(model, network.problem, None), with_water_model(network, options)
    level, spread = settings.demands or _WATER
    leak_nodes, leak = _leaks(network, settings, rng)
    junctions = model.nodes[np.isnan(model.head_error)] + 1
    pipes = model.links[np.isin(model.kind, [EN.EN_CVPIPE, EN.EN_PIPE])] + 1

    def states() -> Iterator[_State]:
        for node in (model.nodes[leak_nodes] + 1).tolist():
            with opened(model.text) as engine:
                for junction in junctions.tolist():
                    factor = level * rng.lognormal(0, spread)
                    for each in range(1, engine.getnumdemands(junction) + 1):
                        base = engine.getbasedemand(junction, each)
                        engine.setbasedemand(junction, each, factor * base)
                for pipe in pipes.tolist():
                    factor = 1 + rng.uniform(-1, 1) * settings.roughness
                    roughness = factor * engine.getlinkvalue(pipe, EN.EN_ROUGHNESS)
                    engine.setlinkvalue(pipe, EN.EN_ROUGHNESS, roughness)
                sound = model.run(seconds, engine)
                engine.addpattern(steady := "~steady")
                engine.adddemand(
                    node, level * leak / engine.getoption(EN.EN_DEMANDMULT), steady, ""
                )
                yield from ((run.flow, run.head) for run in (sound, model.run(seconds, engine)))

    return network, leak_nodes, states()


def _power(
    file: File, options: ReadOptions, settings: Simulation, rng: Generator
) -> tuple[Network, Ints, Iterator[_State]]:
    """The slack bus makes up for the loads."""
    case = Case(file)
    network, loads = (
        read_case(case, options),
        {name: case.column("bus", name) for name in ("PD", "QD")},
    )
    level, spread = settings.demands or _POWER
    leak_nodes, leak = _leaks(network, settings, rng)

    def states() -> Iterator[_State]:
        for node in leak_nodes:
            factor = level * rng.normal(1, spread, network.graph.n_nodes)
            case.replaced = {("bus", name): factor * load for name, load in loads.items()}
            for extra in (0.0, level * leak):
                case.replaced["bus", "PD"][node] += extra
                physics = read_case(case, options).problem.physics
                if physics is None:
                    raise InputError(f"{file.name} has no power flow.")
                unsolved = np.full(network.graph.n_edges, np.nan)
                yield (
                    (unsolved if physics.refined is None else physics.refined)[None],
                    physics.head[None],
                )

    return network, leak_nodes, states()


def pypower_case(name: str) -> File:
    """One of PYPOWER's cases, as a MATPOWER file."""
    try:
        case = getattr(import_module(f"pypower.{name}"), name)()
    except ModuleNotFoundError:
        raise InputError(f"{name} comes with PYPOWER: run `pip install pypower`.") from None
    lines = ["function mpc = case", f"mpc.baseMVA = {case['baseMVA']};"]
    for matrix in ("bus", "gen", "branch"):
        lines += [f"mpc.{matrix} = [", *(" ".join(map(str, row)) for row in case[matrix]), "];"]
    return File(name, PurePosixPath(f"{name}.m"), "\n".join(lines).encode())
