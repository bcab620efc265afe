import numpy as np
import pandas as pd
import pytest

from graphfill.bench.config.sweeps import FlowSweep, NodeSweep
from graphfill.bench.experiments.flow_splits import labeled_count
from graphfill.bench.experiments.flow_sweep import sweep_flows
from graphfill.bench.experiments.node_sweep import sweep_nodes
from graphfill.bench.experiments.prepared import Prepared, save_prepared
from graphfill.bench.experiments.tables import read_table
from graphfill.errors import InputError
from graphfill.graph import Graph
from graphfill.problems import FlowProblem, Readings

METHODS = """
import numpy as np

def zeros(graph, flow):
    return np.nan_to_num(flow)

def constant(graph, flow, level=0):
    return np.where(np.isnan(flow), level, flow)

def from_edge(graph, budget, rng, first=0):
    return np.roll(np.arange(graph.n_edges), -first)[:budget]

def too_short(graph, flow):
    return flow[1:]

def in_order(graph, budget, rng):
    return np.arange(budget)

def repeated(graph, budget, rng):
    return np.zeros(budget, int)

def peeking(graph, budget, rng, read):
    return np.argsort(-np.abs(read(np.arange(graph.n_edges))))[:budget]

def identity(labeled, rng, truth=None):
    assert truth is None
    return np.eye(labeled.n_classes)

def first_class(labeled, rng):
    return np.zeros(labeled.graph.n_nodes, int)

def vote(labeled, rng, spoil=False):
    classes = (labeled.graph.adjacency @ labeled.one_hot()).argmax(axis=1)
    if spoil:
        labeled.labels[:] = classes
        labeled.graph.adjacency.data[:] = 0
    return classes

def rescaling(problem):
    problem.readings.value[:] *= 2
    problem.graph.tail[:] = 0
    return np.zeros(problem.shape)

def failing(graph, flow):
    return np.linalg.inv(np.zeros((2, 2)))

def in_workers(graph, flow):
    from joblib import Parallel, delayed
    return Parallel(2)([delayed(zeros)(None, flow)])[0]
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(METHODS)
    return tmp_path / "mine.py"


@pytest.fixture
def flows(tmp_path):
    """Sweep a ring of 100 edges, the first 20 of them unmeasured."""
    flow = np.where(np.arange(100) < 20, np.nan, np.random.default_rng(0).normal(size=100))
    ring = Graph(100, np.arange(100), np.roll(np.arange(100), 1))
    save_prepared(Prepared(FlowProblem(ring, Readings.of(flow))), tmp_path / "ring.npz")

    def run(methods):
        sweep = FlowSweep(fractions=[0.25, 0.5], trials=2, methods=methods)
        sweep_flows("ring", sweep, 0, tmp_path / "ring.npz", tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv")

    run.flow = flow
    return run


@pytest.fixture
def nodes(tmp_path):
    def run(methods, **settings):
        settings = {"graph": {"nodes": 600}, "fractions": [0.05, 0.3], "trials": 2} | settings
        sweep_nodes("graph", NodeSweep(methods=methods, **settings), 0, tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv")

    return run


def scores(table, method, column):
    return table.loc[table["method"] == method, column].tolist()


def test_labeled_counts_round_up_exactly():
    assert [labeled_count(percent / 100, 100) for percent in range(1, 96)] == list(range(1, 96))
    assert labeled_count(0.01, 634) == 7


def test_a_users_imputer_gets_the_same_splits_as_ours(flows, mine):
    table = flows({"ZeroFill": {"imputer": "ZeroFill"}, "Mine": {"imputer": f"{mine}:zeros"}})
    assert scores(table, "Mine", "correlation") == scores(table, "ZeroFill", "correlation")
    assert table["correlation"].nunique() == 4


def test_a_partly_measured_network_is_labeled_and_scored_on_its_measured_edges(flows, mine):
    table = flows({"Mine": {"imputer": "ZeroFill", "sensors": f"{mine}:in_order"}})
    measured = flows.flow[20:]
    expected = np.linalg.norm(measured[20:]) / np.linalg.norm(measured)
    assert table["relative_error"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("key", "function", "message"),
    [
        ("imputer", "too_short", "must return 100 flows"),
        ("imputer", "zeroes", "Did you mean 'zeros'"),
        ("sensors", "repeated", "different edge numbers"),
        ("sensors", "peeking", "edges that it read"),
    ],
)
def test_a_method_that_breaks_its_contract_is_refused(flows, mine, key, function, message):
    with pytest.raises(InputError, match=message):
        flows({"Mine": {key: f"{mine}:{function}"}})


def test_a_varied_parameter_goes_to_the_function_that_has_it(flows, mine):
    functions = {"imputer": f"{mine}:constant", "sensors": f"{mine}:from_edge"}
    table = flows({"Mine": functions | {"vary": {"level": [0, 3], "first": [20, 80]}}})
    found = table.query("labeled_fraction == 0.25").groupby(["level", "first"])["mae"].mean()
    hidden = {20: flows.flow[40:], 80: flows.flow[20:80]}
    expected = {(level, k): np.abs(hidden[k] - level).mean() for level in (0, 3) for k in hidden}
    assert found.to_dict() == pytest.approx(expected)


def test_a_misspelt_parameter_gets_a_suggestion(flows):
    with pytest.raises(InputError, match="Did you mean ridge"):
        flows({"FlowSSL": {"imputer": "FlowSSL", "parameters": {"rigde": 1}}})


def test_a_users_estimator_gets_the_same_seeds_and_never_the_truth(nodes, mine):
    ours = nodes({"Homophily": {"estimator": "Homophily"}})
    theirs = nodes({"Mine": {"estimator": f"{mine}:identity"}})
    assert theirs["accuracy"].tolist() == ours["accuracy"].tolist()


def test_guessing_one_of_three_classes_scores_a_third(nodes, mine):
    table = nodes({"Mine": {"classifier": f"{mine}:first_class"}})
    assert table["accuracy"].tolist() == pytest.approx([1 / 3] * 4)


def test_a_coarser_grid_meets_the_same_nested_seeds(nodes):
    whole = nodes({"GS": {"estimator": "GS"}}, sampling="nested")
    coarse = nodes({"GS": {"estimator": "GS", "fractions": [0.05, 0.1]}}, sampling="nested")
    at = "labeled_fraction == 0.05"
    assert coarse.query(at)["accuracy"].tolist() == whole.query(at)["accuracy"].tolist()


def test_limits_and_special_parameters_apply_case_by_case(nodes):
    special = [{"up_to": {"classes": 2}, "parameters": {"scaling_factor": 0}}]
    methods = {
        "MCE": {"estimator": "MCE"},
        "DCE": {"estimator": "DCE", "special": special, "up_to": {"classes": 3}},
    }
    table = nodes(methods, vary={"classes": [2, 3, 4]}, score="l2_error", fractions=0.3, trials=1)
    myopic, distant = scores(table, "MCE", "l2_error"), scores(table, "DCE", "l2_error")
    assert (len(myopic), len(distant)) == (3, 2)
    assert distant[0] == pytest.approx(myopic[0], abs=1e-4)
    assert distant[1] != pytest.approx(myopic[1], abs=1e-4)


def test_a_classifier_that_writes_into_its_problem_changes_no_score(nodes, mine):
    table = nodes({"Mine": {"classifier": f"{mine}:vote", "vary": {"spoil": [True, False]}}})
    alone = nodes({"Mine": {"classifier": f"{mine}:vote"}})
    assert table["accuracy"].tolist() == alone["accuracy"].repeat(2).tolist()


def test_an_imputer_that_writes_into_its_problem_changes_no_score(flows, mine):
    ours = {"ZeroFill": {"imputer": "ZeroFill"}, "FlowSSL": {"imputer": "FlowSSL"}}
    alone, table = flows(ours), flows({"Mine": {"imputer": f"{mine}:rescaling"}} | ours)
    for method, twin in ("Mine", "ZeroFill"), ("FlowSSL", "FlowSSL"):
        assert scores(table, method, "relative_error") == scores(alone, twin, "relative_error")


def test_a_failure_names_the_users_line(flows, mine):
    with pytest.raises(np.linalg.LinAlgError) as failure:
        flows({"Mine": {"imputer": f"{mine}:failing"}})
    line = METHODS.splitlines().index("def failing(graph, flow):") + 2
    assert failure.value.__notes__ == ["Mine on ring:", f"mine.py, line {line}:"]


def test_a_method_may_send_its_functions_to_other_processes(flows, mine):
    own = mine.rename(mine.with_name("with_workers.py"))
    table = flows({"ZeroFill": {"imputer": "ZeroFill"}, "Mine": {"imputer": f"{own}:in_workers"}})
    assert scores(table, "Mine", "rmse") == scores(table, "ZeroFill", "rmse")


def test_none_is_a_value_to_vary_and_no_gap(nodes, mine, tmp_path):
    nodes({"Mine": {"classifier": f"{mine}:vote", "vary": {"spoil": [None, 3]}}})
    assert set(read_table(tmp_path / "out.csv")["spoil"]) == {"None", "3"}
