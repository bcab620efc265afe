"""Whatever is done to a sound file, the result is a consistent network or an InputError."""

import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from network_files import EPANET, GML, GRAPHML, MATPOWER, TNTP_NET, geojson

from graphfill.errors import InputError
from graphfill.io.load import read_labeled_network, read_network
from graphfill.io.quotes import read_quotes

EDGES = "id,source,target,flow\np,a,b,1.5\nq,b,c,\nr,c,a,-3\n"
CASES = {
    "edges.csv": (EDGES, None),
    "series.csv": ("from;to;time;flow;sd\na;b;6:00;1,5;1\na;b;7:00;2;1\n", None),
    "out.konect": ("% bip positive\n1 2 3\n2 3 1\n", None),
    "list.txt": ("a b {'flow': 1}\nb c {}\n", None),
    "g.mtx": ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 4\n2 3 nan\n", None),
    "net.tntp": (TNTP_NET, None),
    "town.inp": (EPANET, None),
    "case.m": (MATPOWER, None),
    "g.gml": (GML, None),
    "g.graphml": (GRAPHML, None),
    "g.geojson": (geojson(("LineString", [[0, 0], [1, 2]], {"id": 1, "flow": 2})), None),
    "meters.csv": ("id,time,flow,sd\np,6:00,1,1\nq,7:00,2,1\n", "readings"),
    "wide.csv": ("from,to,am,pm\nb,a,1,2\nb,c,,3\n", "readings"),
    "nodes.csv": ("node,x,y,boundary,demand\na,1,2,yes,\nb,3,4,no,5\n", "nodes"),
    "labels.csv": ("node,label\na,red\nb,\nz,blue\n", "labels"),
    "quotes.csv": ("base,quote,bid,ask\nA,B,1,2\nB,C,3,4\n", "quotes"),
}
SCRAPS = ["", "\n", "\r", "\0", "-1", "0", "1e999", "9" * 25, "nan", "null", "é", "²", "٣", "{}"]
SCRAPS += ["id", "flow", "source", *' \t,;:"#%~[].']
EDITS = st.lists(
    st.tuples(
        st.integers(0, 2000), st.sampled_from([0, 1, 1, 2, 7, 2000]), st.sampled_from(SCRAPS)
    ),
    min_size=1,
    max_size=3,
)


def mutated(text, edits):
    tokens = re.findall(r"[\w.]+|\W", text)
    for position, length, scrap in edits:
        start = position % max(len(tokens), 1)
        tokens[start : start + length] = [scrap]
    return "".join(tokens).encode()


def read(path, role, edges):
    if role == "quotes":
        return read_quotes(path)
    if role == "labels":
        return read_labeled_network(edges, labels=path)
    return read_network(edges, **{role: path}) if role else read_network(path)


@pytest.mark.parametrize("name", CASES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=EDITS)
def test_a_damaged_file_gives_a_network_or_an_input_error(write, name, edits):
    text, role = CASES[name]
    try:
        result = read(write(mutated(text, edits), name), role, write(EDGES, "sound.csv"))
    except InputError as error:
        assert name in str(error)
        return
    ends = np.concatenate([result.graph.tail, result.graph.head])
    assert 0 <= ends.min() <= ends.max() < result.graph.n_nodes
    if role != "quotes":
        assert len(result.edges) == result.graph.n_edges
        assert not np.isinf(result.problem.flow).any()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("coordinate real general / 2 2 1 / 1 2 4\0", "line 3"),
        ("coordinate real general / 2 2 1 / 1 2 4,5", "line 3: .*','"),
        ("array real general / 0 2 / 1 / 2", "square"),
        ("array real general / 0 0 / 1", "empty"),
        ("array real skew-symmetric / 1 1" + " / 1" * 999, "empty"),
        ("array real symmetric / 2 9 / 1 / 2 / 3", "square"),
    ],
    ids=lambda text: text[:30],
)
def test_a_matrix_that_would_crash_or_mislead_scipy_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_network(write(f"%%MatrixMarket matrix {text}", "g.mtx"))
