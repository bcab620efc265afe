import hashlib
import shutil
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
from loopback import Reply, running_server

from graphfill.bench import downloads
from graphfill.bench.config.datasets import Dataset
from graphfill.bench.jobs import availability
from graphfill.bench.jobs.availability import pending_downloads, survey
from graphfill.errors import InputError


def roads(url, **keys):
    checksum = hashlib.sha256(b"a,b").hexdigest()
    entry = {"task": "flows", "url": url, "sha256": checksum, "optional": True}
    return {"roads": Dataset(**entry | keys)}


def towns(server, reply):
    return {f"town-{n}": roads(server.serve(f"{n}.csv", reply))["roads"] for n in range(41)}


def test_each_file_costs_one_request(server):
    datasets = towns(server, Reply(b"a,b"))
    assert survey(datasets, []) == {}
    assert pending_downloads(datasets) == {}
    assert server.requests == [f"/{n}.csv" for n in range(41)]


@pytest.mark.parametrize(
    "reply",
    [Reply(status=429), Reply(status=429, headers={"Retry-After": 900}), Reply(silent=True)],
)
def test_a_host_that_is_down_is_not_asked_for_its_other_files(server, reply):
    datasets = towns(server, reply)
    assert survey(datasets, []).keys() == datasets.keys()
    assert set(server.requests) == {"/0.csv"}


def test_a_dry_run_skips_what_is_out_of_reach_and_keeps_no_file(server, closed_url):
    datasets = {"town": roads(server.serve("town.csv", Reply(b"a,b")))["roads"]} | roads(closed_url)
    assert survey(datasets, [], dry_run=True).keys() == {"roads"}
    assert list(Path().iterdir()) == []


def test_a_large_file_is_left_to_its_job(server, monkeypatch):
    monkeypatch.setattr(availability, "SMALL_BYTES", 2)
    datasets = roads(server.serve("roads.csv", Reply(b"a,b")))
    assert survey(datasets, []) == {}
    [(path, source)] = pending_downloads(datasets).items()
    downloads.fetch(source, path)
    assert path.read_bytes() == b"a,b"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to issue certificates")
@pytest.mark.parametrize("days", [0, 1])
def test_only_a_lapsed_certificate_skips_the_dataset(days, monkeypatch):
    Path("names").write_text("subjectAltName = IP:127.0.0.1")
    for command in (
        "req -new -newkey rsa:2048 -nodes -subj /CN=loopback -keyout key -out request",
        f"x509 -req -in request -signkey key -extfile names -days {days} -out certificate",
    ):
        subprocess.run(["openssl", *command.split()], check=True, capture_output=True)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "certificate")
    threading.Event().wait(1 - days)  # A certificate is valid through its last second.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate", "key")
    with running_server(tls) as server:
        skipped = survey(roads(server.serve("roads.csv", Reply(b"a,b"))), [])
    place = Path("data/raw/roads/roads.csv").absolute()
    if days:
        assert skipped == {} and place.read_bytes() == b"a,b"
    else:
        assert "certificate has expired" in skipped["roads"] and str(place) in skipped["roads"]
        assert server.requests == []


def test_a_skipped_dataset_gives_the_cause_the_url_and_the_place(closed_url):
    reason = survey(roads(closed_url), required=[])["roads"]
    assert "refused" in reason
    assert closed_url in reason
    assert str(Path("data/raw/roads/roads.csv").absolute()) in reason


def test_a_skipped_dataset_is_tried_again(server):
    datasets = roads(server.serve("roads.csv", Reply(status=404), Reply(b"a,b")))
    assert "404" in survey(datasets, required=[])["roads"]
    assert survey(datasets, required=[]) == {}


@pytest.mark.parametrize(("optional", "required"), [(False, []), (True, ["roads"])])
def test_a_missing_dataset_that_is_needed_is_an_error(closed_url, optional, required):
    with pytest.raises(InputError, match=f"'roads'.*{closed_url}"):
        survey(roads(closed_url, optional=optional), required)


def test_one_working_url_is_enough(server, closed_url):
    assert survey(roads([closed_url, server.serve("roads.csv", Reply(b"a,b"))]), []) == {}


def test_a_server_that_is_busy_for_a_moment_is_not_skipped(server):
    busy = Reply(status=429, headers={"Retry-After": 0})
    assert survey(roads(server.serve("roads.csv", busy, Reply(b"a,b"))), []) == {}


@pytest.mark.parametrize("status", [429, 503])
def test_a_server_that_stays_busy_is_skipped(server, status):
    busy = Reply(status=status, headers={"Retry-After": 0})
    assert str(status) in survey(roads(server.serve("roads.csv", busy)), [])["roads"]


def test_every_file_of_a_dataset_must_be_there(server):
    datasets = roads(server.serve("roads.csv", Reply(b"a,b")), readings="counts.csv")
    assert "counts.csv" in survey(datasets, [])["roads"]


def test_a_file_in_place_is_not_probed(server):
    Path("data/raw/roads").mkdir(parents=True)
    Path("data/raw/roads/roads.csv").touch()
    assert survey(roads(server.url("roads.csv")), []) == {}
    assert server.requests == []


def test_with_a_mirror_nothing_is_probed(server, mirror):
    datasets = roads(server.serve("roads.csv", Reply(b"a,b")))
    assert "mirror" in survey(datasets, [])["roads"]
    (mirror / "roads/roads.csv").touch()
    assert survey(datasets, []) == {}
    assert server.requests == []


def test_a_mirror_that_is_not_a_folder_is_an_error(monkeypatch):
    monkeypatch.setenv("GRAPHFILL_MIRROR", "nowhere")
    with pytest.raises(InputError, match=r"GRAPHFILL_MIRROR.*nowhere"):
        survey({}, [])


def test_two_different_files_cannot_share_a_place(server):
    other = {"url": server.url("2020/roads.csv"), "sha256": "b" * 64}
    with pytest.raises(InputError, match="two different files"):
        survey(roads(server.url("roads.csv"), readings=other), [])
