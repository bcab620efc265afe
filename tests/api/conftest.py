import pytest


@pytest.fixture
def closed_pipe_model(tmp_path):
    path = tmp_path / "model.inp"
    path.write_text(
        "[JUNCTIONS]\nA 0 0\nB 0 5\n[RESERVOIRS]\nR 50\n[PIPES]\nmain R A 100 200 120 0 Open\n"
        "open A B 100 200 120 0 Open\nshut A B 100 200 120 0 Closed\n[OPTIONS]\nUnits LPS\n[END]\n"
    )
    return path
