import numpy as np
import pandas as pd
import pytest
from user_files import EXAMPLES, LOOP, frame

from graphfill import select_sensors

METHODS = ["auto", "adaptive", "rrqr", "rb", "random"]
ZONED = """<NUMBER OF ZONES> 1
<NUMBER OF NODES> 4
<FIRST THRU NODE> 2
<NUMBER OF LINKS> 5
<END OF METADATA>
~ init_node term_node capacity length free_flow_time b power speed toll link_type ;
""" + "".join(f"{s} {t} 900 1 1 0.15 4 0 0 1 ;\n" for s, t in ["12", "21", "23", "34", "42"])


@pytest.mark.parametrize("method", METHODS)
def test_sensors_are_distinct_unmeasured_rows_of_the_input(method):
    edges = frame(LOOP).assign(road=list("vwxyz"))
    table = select_sensors(edges, 3, method).table
    assert list(table) == ["rank", "source", "target", "row", "expected_error", "road"]
    assert table["rank"].tolist() == [1, 2, 3]
    assert sorted(table["row"]) == [2, 3, 4]
    columns = ["source", "target", "road"]
    assert table[columns].equals(edges.loc[table["row"], columns].reset_index(drop=True))


@pytest.mark.parametrize("method", METHODS)
def test_only_allowed_edges_are_chosen(method):
    allowed = ["L5", "L17", "L60", "L99"]
    assert set(select_sensors(EXAMPLES / "roads.csv", 3, method, allowed=allowed).table["id"]) < {
        *allowed
    }


@pytest.mark.parametrize("method", METHODS)
def test_closed_links_and_connectors_get_no_sensor(method, closed_pipe_model, tmp_path):
    assert set(select_sensors(closed_pipe_model, 2, method).table["id"]) == {"main", "open"}
    (tmp_path / "city_net.tntp").write_text(ZONED)
    for drop_zones in False, True:
        table = select_sensors(tmp_path / "city_net.tntp", 3, method, drop_zones=drop_zones).table
        assert sorted(table["row"]) == [2, 3, 4]


def test_a_connector_that_is_allowed_by_name_may_get_a_sensor(tmp_path):
    (tmp_path / "city_net.tntp").write_text(ZONED)
    assert select_sensors(tmp_path / "city_net.tntp", 1, allowed=[(1, 2)]).table["row"][0] < 2


def test_a_mask_may_say_which_rows_are_allowed():
    edges = frame(LOOP)
    assert select_sensors(edges, 1, allowed=edges["source"] == "c").table["row"][0] == 3


def test_the_expected_error_falls_with_every_sensor():
    error = select_sensors(EXAMPLES / "town.inp", 6).table["expected_error"]
    assert (np.diff([1, *error, 0]) < 0).all()


def test_the_seed_decides_a_random_choice():
    first, again, other = (
        select_sensors(EXAMPLES / "roads.csv", 9, "random", seed=seed).table for seed in (1, 1, 2)
    )
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


@pytest.mark.parametrize("budget", [0, -1, 1.5, "2", True, np.nan, np.inf, None])
def test_a_budget_is_a_positive_whole_number(budget):
    with pytest.raises(ValueError, match="whole number"):
        select_sensors(frame(LOOP), budget)


def test_too_large_a_budget_is_refused_with_the_reasons():
    with pytest.raises(ValueError, match=r"only 3 candidate edges \(left out: 2 measured\)"):
        select_sensors(frame(LOOP), 4)


def test_a_sheet_of_readings_that_is_still_empty_plans_like_none():
    pipes = pd.DataFrame({"id": list("pqr"), "source": list("sjj"), "target": list("jab")})
    for readings in None, {}, {"p": None}:
        plan = select_sensors(pipes, 1, readings=readings, allowed=[False, True, False])
        assert list(plan.table["id"]) == ["q"]
