import hashlib

from loopback import Reply, running_server
from projects import Project, closing_message

from graphfill.bench.experiments.prepared import load_prepared

ROADS = b"source,target,flow\na,b,4\nb,c,4\n"


def test_a_file_is_downloaded_once_and_one_put_by_hand_is_never_lost(tmp_path):
    project = Project(tmp_path / "mes données", GRAPHFILL_MIRROR="", no_proxy="127.0.0.1")
    by_hand = project / "data/raw/by-hand/roads.csv"
    by_hand.parent.mkdir(parents=True)
    by_hand.write_bytes(ROADS)

    with running_server() as server:
        url = server.serve("roads.csv", Reply(ROADS))
        entry = {"task": "flows", "url": url, "sha256": hashlib.sha256(ROADS).hexdigest()}
        datasets = {"x; touch y": entry, "by-hand": entry}
        project.configure(datasets=datasets, only=list(datasets))

        before = sorted((project / "data").rglob("*"))
        assert len(project.pending("--", "datasets")) == 3
        assert sorted((project / "data").rglob("*")) == before
        assert not (project / "results").exists()

        server.requests.clear()
        project.run("--", "datasets")
        assert server.requests == ["/roads.csv"]
        prepared = sorted((project / "data/prepared").glob("*.npz"))
        assert [load_prepared(path).flow.tolist() for path in prepared] == [[4, 4], [4, 4]]
        assert not (project / "y").exists()
        assert project.pending("--", "datasets") == set()

        server.requests.clear()
        by_hand.write_bytes(b"edited")
        forced = project.run("--forceall", "--", "datasets", fails=True)
        assert "wrong checksum" in closing_message(forced)
        assert by_hand.read_bytes() == b"edited"
        assert server.requests == []
