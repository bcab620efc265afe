"""Measure the default node classifier against its targets, and print Markdown tables.

    python benchmarks/node_accuracy.py [--prepared data/prepared] [--parts published real time]

The real graphs come from the folder that the pipeline prepares. An unknown class counts as wrong.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from graphfill.experiments.prepared import load_prepared
from graphfill.graph import Graph
from graphfill.nodes.auto.classification import classify, estimate_classes
from graphfill.nodes.baselines import poisson
from graphfill.nodes.compatibility import dcer
from graphfill.nodes.labeled import UNKNOWN, LabeledGraph
from graphfill.nodes.planted import planted_graph, skewed_compatibility
from graphfill.nodes.propagation import linbp, predict
from graphfill.nodes.sampling import draw_seeds
from graphfill.nodes.scoring import accuracy

MARGIN = 0.01
CALIBRATION_TARGET, CALIBRATION_NODES, CALIBRATION_BINS = 0.05, 2000, 10
# Few labels on a small graph make a trial noisy, and cheap.
TRIALS_BY_NODES = {500: 30, 5000: 10, np.inf: 3}


def print_row(*cells):
    texts = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def verdict(met):
    return "met" if met else "**missed**"


def planted_trials(_):
    for trial in range(10):
        rng = np.random.default_rng(trial)
        graph, classes = planted_graph(10_000, 25, skewed_compatibility(3, 3), rng)
        yield graph, classes, draw_seeds(classes, 0.0009, rng)


def drawn_trials(dataset):
    for trial in range(5):
        rng = np.random.default_rng(trial)
        yield dataset.graph, dataset.classes, draw_seeds(dataset.classes, 0.09, rng)


def fixed_trials(dataset):
    for seeds in dataset.seed_sets:
        labels = np.full(dataset.graph.n_nodes, UNKNOWN)
        labels[seeds] = dataset.classes[seeds]
        yield dataset.graph, dataset.classes, labels


def published(datasets):
    """The settings that have a published best."""
    print_header("Setting", "Trials", "Best published", "Target", "Auto", "Worst trial", "")
    for title, name, trials, balanced, best, target in [
        ("Planted, 9 labels in 10,000 nodes", None, planted_trials, True, 0.530, 0.99),
        ("MovieLens, 9% labeled", "movielens", drawn_trials, True, 0.778, 0.96),
        ("Facebook pages", "facebook-pages", fixed_trials, False, 0.860, 0.88),
        ("GitHub", "github", fixed_trials, False, 0.813, 0.855),
    ]:
        if name is not None and name not in datasets:
            continue
        scores = []
        for graph, classes, labels in trials(datasets.get(name)):
            labeled = LabeledGraph(graph, labels, classes.max() + 1)
            predicted = classify(labeled, np.random.default_rng(0))
            scores.append(accuracy(predicted, classes, labels, balanced=balanced))
        mean = np.mean(scores)
        print_row(title, len(scores), best, target, mean, min(scores), verdict(mean >= target))


def calibration_error(confidence, right):
    """The gap between confidence and accuracy in bins of equal width, averaged over nodes."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, weights=confidence - right)).sum() / right.size


def real_trial(dataset, fraction, rng):
    """The accuracy of DCEr, Poisson, the commonest class and Auto; then Auto's own estimates."""
    graph, classes = dataset.graph, dataset.classes
    labels = draw_seeds(classes, fraction, rng)
    labeled = LabeledGraph(graph, labels, dataset.n_classes)
    scored = (labels == UNKNOWN) & (classes != UNKNOWN)
    scored &= np.isin(graph.component, graph.component[labeled.seeds])
    counts = np.bincount(labels[labeled.seeds])
    estimate = estimate_classes(labeled, rng)
    predictions = [
        predict(linbp(labeled, dcer(labeled, rng, constrained=True))),
        poisson(labeled, rng),
        rng.choice(np.flatnonzero(counts == counts.max())),
        estimate.classes,
    ]
    answered = scored & (estimate.classes != UNKNOWN)
    error = calibration_error(
        estimate.probabilities[answered].max(axis=1), (estimate.classes == classes)[answered]
    )
    accuracies = [np.mean((predicted == classes)[scored]) for predicted in predictions]
    return *accuracies, estimate.cross_validated_accuracy, error


def real(datasets):
    """Every real graph against the best baseline, on the components that have a label."""
    print_header(
        *("Graph", "Labeled", "DCEr", "Poisson", "Commonest", "Auto", "Lead", ""),
        *("Cross-validated", "Calibration error", ""),
    )
    leads = []
    for name, dataset in datasets.items():
        n_nodes = dataset.graph.n_nodes
        n_trials = next(trials for most, trials in TRIALS_BY_NODES.items() if n_nodes <= most)
        for fraction in (0.01, 0.1):
            trials = [
                real_trial(dataset, fraction, np.random.default_rng(trial))
                for trial in range(n_trials)
            ]
            *baselines, auto, validated, error = np.mean(trials, axis=0)
            leads.append(auto - max(baselines))
            has_target = fraction == 0.1 and n_nodes >= CALIBRATION_NODES
            print_row(
                *(name, f"{fraction:.0%}", *baselines, auto),
                *(f"{leads[-1]:+.3f}", verdict(leads[-1] > -MARGIN)),
                "" if np.isnan(validated) else validated,
                *(error, verdict(error <= CALIBRATION_TARGET) if has_target else ""),
            )
    print(f"\nMean lead over the best baseline: {np.mean(leads):+.3f}.")


def timings(_):
    """Planted graphs of mean degree 10, from the edge list to the probabilities."""
    print_header("Edges", "Classes", "Labeled", "Accuracy", "Seconds", "CPU seconds", "Target", "")
    for n_edges, n_classes, fraction, target in [
        (300_000, 3, 0.01, 10),
        (300_000, 8, 0.1, 10),
        (300_000, 40, 0.1, 10),
        (8_000_000, 3, 0.001, 120),
    ]:
        rng = np.random.default_rng(0)
        compatibility = skewed_compatibility(n_classes, 8 * n_classes / 3)
        edges, classes = planted_graph(n_edges // 5, 5, compatibility, rng)
        labels = draw_seeds(classes, fraction, rng)
        start, cpu_start = time.perf_counter(), time.process_time()
        graph = Graph(edges.n_nodes, edges.tail, edges.head)
        predicted = classify(LabeledGraph(graph, labels, n_classes), rng)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
        print_row(
            *(f"{n_edges:,}", n_classes, f"{fraction:.1%}"),
            accuracy(predicted, classes, labels, balanced=False),
            *(f"{seconds:.1f}", f"{cpu:.1f}", target, verdict(seconds <= target)),
        )


def main():
    parts = {"published": published, "real": real, "time": timings}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--prepared", type=Path, default=Path("data/prepared"))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--only", nargs="+", metavar="DATASET", help="real graphs to keep")
    options = parser.parse_args()
    paths = sorted(options.prepared.glob("*.npz"))
    loaded = {
        path.stem: load_prepared(path)
        for path in paths
        if path.stem in (options.only or [path.stem])
    }
    datasets = {name: dataset for name, dataset in loaded.items() if dataset.n_classes}
    if not datasets and options.parts != ["time"]:
        parser.error(f"{options.prepared} holds no graph with classes. Run `make results` first.")
    for part in options.parts:
        parts[part](datasets)


if __name__ == "__main__":
    main()
