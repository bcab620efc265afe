import hashlib
import os
import subprocess
import sys

import yaml
from loopback import Reply, running_server

from graphfill.experiments.prepared import load_prepared
from graphfill.resources import shipped

ROADS = b"source,target,flow\na,b,4\nb,c,4\n"


def test_a_file_is_downloaded_once_and_one_put_by_hand_is_never_lost(tmp_path):
    project = tmp_path / "mes données"
    by_hand = project / "data/raw/by-hand/roads.csv"
    by_hand.parent.mkdir(parents=True)
    by_hand.write_bytes(ROADS)

    def snakemake(*options):
        command = [sys.executable, "-m", "snakemake", "-s", shipped("Snakefile"), "--cores", "1"]
        environment = os.environ | {"GRAPHFILL_MIRROR": "", "no_proxy": "127.0.0.1"}
        return subprocess.run(
            [*command, *options, "--", "datasets"],
            cwd=project,
            env=environment,
            capture_output=True,
            text=True,
        )

    with running_server() as server:
        url = server.serve("roads.csv", Reply(ROADS))
        entry = {"task": "flows", "url": url, "sha256": hashlib.sha256(ROADS).hexdigest()}
        datasets = {"x; touch y": entry, "by-hand": entry}
        config = {"datasets": datasets, "only": list(datasets)}
        (project / "config.yaml").write_text(yaml.safe_dump(config))

        first = snakemake()
        assert first.returncode == 0, first.stderr
        prepared = sorted(project.glob("data/prepared/*.npz"))
        assert [load_prepared(path).flow.tolist() for path in prepared] == [[4, 4], [4, 4]]
        assert not (project / "y").exists()

        server.requests.clear()
        by_hand.write_bytes(b"edited")
        forced = snakemake("--forceall")
        assert forced.returncode != 0
        assert "wrong checksum" in forced.stderr
        assert by_hand.read_bytes() == b"edited"
        assert server.requests == []
