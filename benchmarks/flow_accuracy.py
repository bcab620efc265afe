"""Measure Auto and Adaptive against their targets, and print Markdown tables.

    python benchmarks/flow_accuracy.py [--parts random chosen ...] [--water Net3.inp ky4.inp]

The networks come from the folders that the pipeline fills. Unless a table says "with the file's
knowledge", a method sees the edges and the readings only. An unknown flow counts as 0.
"""

import argparse
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from node_accuracy import print_header, print_row, verdict

from graphfill.datasets.options import ReadOptions
from graphfill.datasets.reading import read_network
from graphfill.datasets.units import litres_per_second
from graphfill.experiments.flow_sweep import labeled_count
from graphfill.experiments.prepared import load_prepared
from graphfill.flows.auto.imputation import estimate_flows, impute
from graphfill.flows.auto.sensors import adaptive, plan_sensors
from graphfill.flows.bisection import recursive_bisection
from graphfill.flows.imputation import flow_ssl, zero_fill
from graphfill.flows.incidence import divergence
from graphfill.flows.knowledge import Knowledge
from graphfill.flows.routing import route
from graphfill.flows.rrqr import rrqr
from graphfill.graph import Graph

CITIES = ["anaheim", "barcelona", "winnipeg", "chicago"]
WITH_RRQR_CURVE = [*CITIES, "minnesota", "power-grid", "balerma", "internet"]
NETWORKS = [*WITH_RRQR_CURVE, "lastfm-songs", "lastfm-artists", "activsg200"]
BUDGETS = (0.1, 0.2, 0.4)
ADAPTIVE_TARGETS = dict(zip(CITIES, (0.979, 0.936, 0.962, 0.876), strict=True))
DIRECTED_TARGETS = dict(zip(CITIES, (0.64, 0.57, 0.60, 0.56), strict=True))
WATER_HOURS = (3, 9, 15, 21)


def prepared(args, names):
    for name in names:
        if (path := args.prepared / f"{name}.npz").exists():
            yield name, load_prepared(path)


def trials(data, count):
    """A true flow and a random order of the edges, per trial."""
    for trial in range(count):
        order = np.random.default_rng(trial).permutation(data.graph.n_edges)
        yield data.flows[trial % len(data.flows)], order


def readings_on(truth, order, fraction):
    readings, edges = np.full(truth.size, np.nan), order[: labeled_count(fraction, truth.size)]
    readings[edges] = truth[edges]
    return readings


def rho(truth, estimate):
    return np.corrcoef(truth, np.nan_to_num(estimate))[0, 1]


def curve(method, graph, truth, order, fractions, *knowledge):
    return [rho(truth, method(graph, readings_on(truth, order, f), *knowledge)) for f in fractions]


def random_edges(args):
    fractions, margins = (0.1, 0.4, 0.7), []
    print_header("ρ: Auto / better of FlowSSL and ZeroFill", "10%", "40%", "70%")
    for name, data in prepared(args, NETWORKS):
        auto, ssl, zeros = (
            np.mean(
                [curve(m, data.graph, *t, fractions) for t in trials(data, args.trials)], axis=0
            )
            for m in (impute, flow_ssl, zero_fill)
        )
        better = np.maximum(ssl, zeros)
        margins.append(auto - better)
        print_row(name, *(f"{a:.3f} / {b:.3f}" for a, b in zip(auto, better, strict=True)))
    print(f"\nWorst margin {np.min(margins):+.3f}: {verdict(np.min(margins) > -0.01)}.", end=" ")
    print(f"Mean margin {np.mean(margins):+.3f}: {verdict(np.mean(margins) >= 0.03)}.")


def file_knowledge(args):
    print_header("ρ with the file's knowledge", "10%", "40%", "70%")
    for name, data in prepared(args, [*CITIES, "activsg200"]):
        scores = [
            curve(impute, data.graph, *trial, (0.1, 0.4, 0.7), data.knowledge)
            for trial in trials(data, args.trials)
        ]
        print_row(name, *np.mean(scores, axis=0))


def adaptive_order(graph, truth):
    budget = labeled_count(max(BUDGETS), truth.size)
    return adaptive(graph, budget, np.random.default_rng(0), read=truth.__getitem__)


def replanned_order(graph, truth):
    """What a user gets who asks for another 1% after each round of readings."""
    order = np.zeros(0, int)
    for percent in range(1, round(100 * max(BUDGETS)) + 1):
        count = labeled_count(percent / 100, truth.size) - order.size
        order = np.append(order, plan_sensors(graph, count, readings_on(truth, order, 1.0)).edges)
    return order


def chosen_adaptively(args):
    for title, choose in ("Adaptive", adaptive_order), ("Planned afresh each 1%", replanned_order):
        print_header(f"ρ: {title}", "10%", "20%", "40%", "Target at 40%")
        scores = []
        for name, data in prepared(args, CITIES):
            scores.append(
                curve(impute, data.graph, data.flow, choose(data.graph, data.flow), BUDGETS)
            )
            target = ADAPTIVE_TARGETS[name]
            print_row(name, *scores[-1], f"{target}: {verdict(scores[-1][-1] >= target)}")
        mean = np.mean(scores, axis=0)
        print_row("mean", *mean, f"0.59 and 0.75: {verdict(mean[0] >= 0.59 and mean[1] >= 0.75)}")


def chosen_at_once(args):
    scores = {"Auto": [], "RRQR": [], "RB": []}
    for _, data in prepared(args, WITH_RRQR_CURVE):
        graph, rng = data.graph, np.random.default_rng(0)
        budget = labeled_count(max(BUDGETS), graph.n_edges)
        for name, method, order in (
            ("Auto", impute, plan_sensors(graph, budget).edges),
            ("RRQR", flow_ssl, rrqr(graph, budget, rng)),
            ("RB", flow_ssl, recursive_bisection(graph, budget, rng)),
        ):
            scores[name] += [
                np.mean(
                    [curve(method, graph, f, order, BUDGETS) for f in data.flows[: args.trials]], 0
                )
            ]
    print_header("Mean ρ, chosen in one go", "10%", "20%", "40%")
    for name, rows in scores.items():
        print_row(name, *np.mean(rows, axis=0))


def directed_links(args):
    errors = "Hidden error over the mean count's"
    print_header(
        "Directed links",
        "ρ at 10% chosen",
        "Target",
        "With the file's knowledge",
        f"{errors}, 10%",
        "40%",
    )
    for name, target in DIRECTED_TARGETS.items():
        path = next((args.raw / name).glob("*_net.tntp"))
        network = read_network(path, readings=next((args.raw / name).glob("*_flow.tntp")))
        graph, truth, bare = network.graph, network.flow, Knowledge(nonnegative=True)
        scores = []
        for knowledge in bare, network.knowledge:
            order = plan_sensors(graph, labeled_count(0.1, truth.size), None, knowledge).edges
            scores += curve(impute, graph, truth, order, [0.1], knowledge)
        ratios = np.zeros((args.trials, 2))
        for trial, column in np.ndindex(ratios.shape):
            order = np.random.default_rng(trial).permutation(truth.size)
            readings = readings_on(truth, order, (0.1, 0.4)[column])
            of_mean = np.linalg.norm((np.nanmean(readings) - truth)[np.isnan(readings)])
            ratios[trial, column] = np.linalg.norm(impute(graph, readings, bare) - truth) / of_mean
        print_row(
            name, scores[0], f"{target}: {verdict(scores[0] >= target)}", scores[1], *ratios.mean(0)
        )


def simulated_flows(path):
    import wntr

    model = wntr.network.WaterNetworkModel(str(path))
    model.options.time.duration = 3600 * max(WATER_HOURS)
    with tempfile.TemporaryDirectory() as folder:
        return wntr.sim.EpanetSimulator(model).run_sim(f"{folder}/run").link["flowrate"]


def water(args):
    print_header(
        "Median relative error, 10% metered",
        "FlowSSL",
        "Auto, hour given",
        "Hour not given",
        "Half of FlowSSL's",
    )
    for path in args.water:
        simulated, timeless, errors = simulated_flows(path), read_network(path), []
        for hour in WATER_HOURS:
            network = read_network(path, ReadOptions(hour=hour))
            truth = simulated.loc[3600 * hour, network.edges["id"]].to_numpy(float)
            truth *= 1000 / litres_per_second(network.unit)
            for trial in range(args.trials):
                order = np.random.default_rng([hour, trial]).permutation(truth.size)
                readings = readings_on(truth, order, 0.1)
                scored = np.isnan(readings) & (np.abs(truth) > 1e-6 * np.abs(truth).max())
                estimates = [flow_ssl(network.graph, readings)]
                estimates += [
                    impute(network.graph, readings, n.knowledge) for n in (network, timeless)
                ]
                errors.append(
                    np.median(
                        np.abs(np.nan_to_num(estimates)[:, scored] / truth[scored] - 1), axis=1
                    )
                )
        ssl, *auto = np.mean(errors, axis=0)
        print_row(path.stem, ssl, *auto, verdict(max(auto) <= ssl / 2))


def interval_score(truth, low, high):
    """Gneiting and Raftery's, for 90% intervals. Lower is better."""
    return np.mean(high - low + 20 * (np.maximum(low - truth, 0) + np.maximum(truth - high, 0)))


def intervals(args):
    settings = [(fraction, noise) for noise in (0.0, 0.1) for fraction in (0.1, 0.4, 0.7)]
    titles = [f"{fraction:.0%}" + ", noisy" * (noise > 0) for fraction, noise in settings]
    print_header("Coverage / score over that of the readings' range", *titles)
    for name, data in prepared(args, NETWORKS):
        cells = []
        for fraction, noise in settings:
            results = []
            for trial, (truth, order) in enumerate(trials(data, args.trials)):
                readings = readings_on(truth, order, fraction)
                readings *= 1 + noise * np.random.default_rng(trial).standard_normal(truth.size)
                estimate = estimate_flows(data.graph, readings)
                hidden = np.isnan(readings) & ~np.isnan(estimate.flow)
                true, low, high = truth[hidden], estimate.low[hidden], estimate.high[hidden]
                naive = interval_score(true, *np.nanquantile(readings, [0.05, 0.95]))
                results.append(
                    [
                        np.mean((low <= true) & (true <= high)),
                        interval_score(true, low, high) / naive,
                    ]
                )
            coverage, score = np.mean(results, axis=0)
            cell = f"{coverage:.1%} / {score:.2f}"
            cells.append(cell if 0.85 <= coverage <= 0.95 and score < 1 else f"**{cell}**")
        print_row(name, *cells)


def hidden_error(truth, estimate, hidden):
    return np.linalg.norm((np.nan_to_num(estimate) - truth)[hidden]) / np.linalg.norm(truth[hidden])


def dead_meter(args):
    errors = "Hidden error, clean", "With the dead meter", "FlowSSL, clean", "With it"
    print_header("A busy meter reads 0", *errors, "Share found", "Suspects when clean")
    for (name, data), fraction in product(prepared(args, CITIES), (0.4, 0.7)):
        rows = []
        for truth, order in trials(data, args.trials):
            readings = readings_on(truth, order, fraction)
            busy = np.abs(truth) >= np.quantile(np.abs(truth), 0.9)
            dead, broken = order[busy[order]][0], readings.copy()
            broken[dead] = 0.0
            clean, faulty = (estimate_flows(data.graph, each) for each in (readings, broken))
            flows = clean.flow, faulty.flow, *(flow_ssl(data.graph, r) for r in (readings, broken))
            errors = [hidden_error(truth, each, np.isnan(readings)) for each in flows]
            rows.append([*errors, dead in faulty.suspects, clean.suspects.size])
        print_row(f"{name}, {fraction:.0%} read", *np.mean(rows, axis=0))


def busiest_links(args):
    print_header(
        "The busiest 10% read",
        "ρ",
        "FlowSSL's ρ",
        "Hidden error",
        "FlowSSL's",
        "Cross-validated error",
        "Coverage",
    )
    for name, data in prepared(args, CITIES):
        truth = data.flow
        readings = readings_on(truth, np.argsort(-np.abs(truth)), 0.1)
        auto, ssl, hidden = (
            estimate_flows(data.graph, readings),
            flow_ssl(data.graph, readings),
            np.isnan(readings),
        )
        errors = [hidden_error(truth, each, hidden) for each in (auto.flow, ssl)]
        covered = np.mean(((auto.low <= truth) & (truth <= auto.high))[hidden])
        print_row(
            name,
            rho(truth, auto.flow),
            rho(truth, ssl),
            *errors,
            auto.cross_validated_error,
            covered,
        )


def times(args):
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from shapes import make

    shapes = "road", "grid", "hubs", "random"
    estimate_flows(make("road", 3000), np.tile([1.0, np.nan], 1500))  # Loads the kernels.
    print_header("CPU seconds, 40% read", *shapes, "road, one-way links")
    for n_edges in args.edges:
        cells = []
        for shape, one_way in [*product(shapes, [False]), ("road", True)]:
            rng = np.random.default_rng(0)
            graph = make(shape, n_edges // (1 + one_way))
            truth = rng.normal(size=graph.n_edges)
            truth -= next(route(graph, divergence(graph, truth), [0.3]))
            if one_way:
                graph = Graph(
                    graph.n_nodes, np.r_[graph.tail, graph.head], np.r_[graph.head, graph.tail]
                )
                truth = np.r_[truth, -truth].clip(0) + np.tile(rng.gamma(2, 2, truth.size), 2)
            readings = readings_on(truth, rng.permutation(truth.size), 0.4)
            start = time.process_time()
            estimate_flows(graph, readings, Knowledge(nonnegative=one_way))
            cells.append(f"{time.process_time() - start:.1f}")
        print_row(f"{n_edges:,} edges", *cells)


PARTS = {
    "random": random_edges,
    "knowledge": file_knowledge,
    "adaptive": chosen_adaptively,
    "chosen": chosen_at_once,
    "directed": directed_links,
    "water": water,
    "intervals": intervals,
    "dead-meter": dead_meter,
    "busiest": busiest_links,
    "time": times,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--prepared", type=Path, default=Path("data/prepared"))
    parser.add_argument("--raw", type=Path, default=Path("data/raw"))
    parser.add_argument("--water", nargs="*", type=Path, default=[], help="EPANET files")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--edges", nargs="+", type=int, default=[3000, 40_000, 1_000_000])
    args = parser.parse_args()
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
