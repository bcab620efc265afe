"""Classes from attributes on a citation graph, by Auto and by a graph convolutional network."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from references import nodes as references
from scipy import sparse

import graphfill
from benchmarks.speed.model import UnavailableError
from graphfill.bench.config.loading import load_config
from graphfill.bench.downloads import fetch, is_in_place
from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network
from graphfill.support.arrays import Ints

# The split and the GCN for Cora in Luo, Shi and Wu, "Classic GNNs are Strong Baselines" (2024).
LABELS_PER_CLASS, N_VALIDATED, N_TESTED = 20, 500, 1000
LAYERS, HIDDEN_UNITS, DROPOUT = 3, 512, 0.7
EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 500, 1e-3, 5e-4


class Papers(NamedTuple):
    links: sparse.csr_array
    words: sparse.csr_array
    classes: Ints
    trained: Ints
    validated: Ints
    tested: Ints


def papers(name: str, n_edges: int, folder: Path) -> Papers:
    dataset = load_config({}).datasets[name]
    path = dataset.locate(name, dataset)
    try:
        if not is_in_place(dataset, path):
            fetch(dataset, path)
    except InputError as error:
        raise UnavailableError(str(error)) from None
    problem = read_labeled_network(path).labeled()[0]
    graph, classes = problem.graph, problem.labels
    order = np.random.default_rng(0).permutation(graph.n_nodes)
    trained = np.concatenate([order[classes[order] == c][:LABELS_PER_CLASS] for c in set(classes)])
    others = order[~np.isin(order, trained)]
    validated, tested, _ = np.split(others, [N_VALIDATED, N_VALIDATED + N_TESTED])
    links = references.adjacency(graph.n_nodes, graph.tail, graph.head)
    return Papers(links, sparse.csr_array(problem.features), classes, trained, validated, tested)


def classify(papers: Papers) -> Ints:
    given = np.r_[papers.trained, papers.validated]
    labels = dict(zip(given, papers.classes[given], strict=True))
    table = graphfill.classify_nodes(papers.links, labels, features=papers.words).table
    return table["label"].to_numpy()


def classify_by_gcn(papers: Papers) -> Ints:
    """The classes after the epoch that does best on the validation nodes."""
    import torch
    from torch.nn import Linear, ModuleList, functional

    torch.manual_seed(0)
    looped = papers.links + sparse.eye_array(len(papers.classes))
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    mean = sparse.csr_array(scale @ looped @ scale, dtype=np.float32)
    mean = torch.sparse_csr_tensor(mean.indptr, mean.indices, mean.data, check_invariants=True)
    words = torch.tensor(papers.words.toarray(), dtype=torch.float32)
    classes = torch.tensor(papers.classes)
    widths = [words.shape[1], *[HIDDEN_UNITS] * LAYERS, int(classes.max()) + 1]
    layers = ModuleList(map(Linear, widths, widths[1:]))
    optimizer = torch.optim.Adam(layers.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)

    def scores(training: bool) -> torch.Tensor:
        hidden = words
        for layer in layers[:-1]:
            hidden = mean @ functional.linear(hidden, layer.weight) + layer.bias
            hidden = functional.dropout(hidden.relu(), DROPOUT, training)
        return layers[-1](hidden)

    answers = []
    for _ in range(EPOCHS):
        optimizer.zero_grad()
        functional.cross_entropy(scores(True)[papers.trained], classes[papers.trained]).backward()
        optimizer.step()
        with torch.no_grad():
            answers.append(scores(False).argmax(dim=1).numpy())
    return max(answers, key=lambda answer: _accuracy(papers, answer, papers.validated))


def accuracy_shortfall(papers: Papers, ours: Ints, theirs: Ints) -> float:
    return _accuracy(papers, theirs, papers.tested) - _accuracy(papers, ours, papers.tested)


def _accuracy(papers: Papers, answer: Ints, nodes: Ints) -> float:
    return float(np.mean(answer[nodes] == papers.classes[nodes]))
