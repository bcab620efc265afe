import errno
import gzip
import hashlib
import io
import tarfile
import zipfile
from pathlib import Path

import pytest
from loopback import Reply

from graphfill.bench import downloads as download
from graphfill.bench.config.datasets import Source
from graphfill.bench.downloads import fetch
from graphfill.errors import InputError
from graphfill.io import limits

DATA = b"source,target,flow\n" + b"a,b,1\n" * 100
SHA256 = hashlib.sha256(DATA).hexdigest()
TARGET = Path("data/raw/roads/roads.csv")


def pinned(url, **keys):
    return Source(url=url, sha256=SHA256, **keys)


def files_under(folder="."):
    return [path for path in Path(folder).rglob("*") if path.is_file()]


def put_by_hand(content):
    TARGET.parent.mkdir(parents=True, exist_ok=True)
    TARGET.write_bytes(content)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def test_a_file_is_downloaded_once(server):
    source = pinned(server.serve("roads.csv", Reply(DATA)))
    fetch(source, TARGET)
    fetch(source, TARGET)
    assert TARGET.read_bytes() == DATA
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(b"\n<!DOCTYPE html><p>Please sign in"), "web page"),
        (Reply(DATA[:150], promised=400), "broke off"),
        (Reply(DATA[:150], promised=400, stalls=True), "timed out"),
        (Reply(DATA + b"b,c,2\n"), f"wrong checksum.*{SHA256}"),
        (Reply(hangs_up=True), "closed connection"),
        (Reply(gzip.compress(DATA)[:-9], headers={"Content-Encoding": "gzip"}), "damaged gzip"),
        (Reply(status=404), "404"),
        (Reply(status=429, headers={"Retry-After": 1}), "429 Too Many Requests"),
        (Reply(status=429, headers={"Retry-After": 3600}), "rate-limited.*3600"),
        (Reply(status=503, headers={"Retry-After": "soon"}), "Retry-After"),
    ],
)
def test_a_bad_reply_names_its_url_keeps_nothing_and_needs_no_cleanup(server, reply, cause):
    url = server.serve("roads.csv", reply)
    with pytest.raises(InputError, match=f"{url}.*{cause}"):
        fetch(pinned(url), TARGET)
    assert files_under() == []
    server.serve("roads.csv", Reply(DATA))
    fetch(pinned(url), TARGET)
    assert TARGET.read_bytes() == DATA


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(server, waits, status):
    busy = Reply(status=status, headers={"Retry-After": 7})
    fetch(pinned(server.serve("roads.csv", busy, Reply(DATA))), TARGET)
    assert waits == [7]
    assert TARGET.read_bytes() == DATA


@pytest.mark.parametrize(
    "mishap", [Reply(hangs_up=True), Reply(silent=True), Reply(DATA[:150], promised=len(DATA))]
)
def test_a_dropped_connection_is_tried_again(server, mishap):
    fetch(pinned(server.serve("roads.csv", mishap, Reply(DATA))), TARGET)
    assert TARGET.read_bytes() == DATA


@pytest.mark.parametrize(("layers", "is_pinned"), [(1, True), (1, False), (2, True)])
def test_a_gz_file_that_is_declared_as_gzip_encoded_stays_packed(server, layers, is_pinned):
    packed = gzip.compress(DATA)
    body = packed if layers == 1 else gzip.compress(packed)
    url = server.serve("roads.csv.gz", Reply(body, headers={"Content-Encoding": "gzip"}))
    checksum = hashlib.sha256(packed).hexdigest() if is_pinned else "unpinned"
    fetch(Source(url=url, sha256=checksum), TARGET)
    assert TARGET.read_bytes() == packed


def test_urls_are_tried_in_turn(server, closed_url):
    urls = [closed_url, server.serve("a", Reply(b"other")), server.serve("b", Reply(DATA))]
    fetch(pinned([*urls, server.url("unused")]), TARGET)
    assert TARGET.read_bytes() == DATA
    assert server.requests == ["/a", "/b"]


def test_the_checksum_is_that_of_the_file_whatever_the_transfer_encoding(server):
    reply = Reply(gzip.compress(DATA), headers={"Content-Encoding": "gzip"})
    fetch(pinned(server.serve("roads.csv", reply)), TARGET)
    assert TARGET.read_bytes() == DATA


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("member", ["set/roads.csv", "../../roads.csv"])
def test_only_the_member_is_unpacked_and_only_into_its_folder(server, tmp_path, pack, member):
    url = server.serve("all", Reply(pack({"../other": b"x", member: DATA})))
    fetch(pinned(url, member=member), TARGET)
    assert TARGET.read_bytes() == DATA
    assert {path.parent for path in files_under(tmp_path)} == {TARGET.parent.absolute()}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_bad_archive_is_refused_with_its_cause(server, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10_000)
    for body, cause in [
        (pack({"rails.csv": DATA}), r"holds no file 'roads\.csv'"),
        (pack({"roads.csv": bytes(2_000_000)}), "unpacks to over"),
        (pack({"roads.csv": DATA})[:60], "can't be read as an archive"),
        (DATA, "archive"),
    ]:
        with pytest.raises(InputError, match=cause):
            fetch(pinned(server.serve("all", Reply(body)), member="roads.csv"), TARGET)
        assert files_under() == []


def test_a_download_past_the_size_limit_is_refused(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        fetch(pinned(server.serve("roads.csv", Reply(DATA))), TARGET)


def test_a_full_disk_is_named_and_leaves_nothing(server, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    url = server.serve("all.zip", Reply(zipped({"roads.csv": DATA})))
    with pytest.raises(InputError, match=r"roads\.csv.*No space left"):
        fetch(pinned(url, member="roads.csv"), TARGET)
    assert files_under() == []


def test_a_file_put_by_hand_is_used(server):
    put_by_hand(DATA)
    fetch(pinned(server.url("roads.csv")), TARGET)
    assert server.requests == []


@pytest.mark.parametrize("over_a_download", [False, True])
def test_a_wrong_file_put_by_hand_is_an_error_and_is_never_replaced(server, over_a_download):
    url = server.serve("roads.csv", Reply(b"old"), Reply(DATA))
    if over_a_download:
        fetch(Source(url=url, sha256="unpinned"), TARGET)
    put_by_hand(b"mine")
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(pinned(url), TARGET)
    assert TARGET.read_bytes() == b"mine"


def test_a_new_checksum_replaces_an_earlier_download(server):
    url = server.serve("roads.csv", Reply(b"old"), Reply(DATA))
    fetch(Source(url=url, sha256=hashlib.sha256(b"old").hexdigest()), TARGET)
    fetch(pinned(url), TARGET)
    assert TARGET.read_bytes() == DATA


def test_an_unpinned_download_reports_its_checksum(server, caplog):
    fetch(Source(url=server.serve("roads.csv", Reply(DATA)), sha256="unpinned"), TARGET)
    assert f"not verified. Its SHA-256 is {SHA256}" in caplog.text


def test_the_mirror_is_the_only_source(server, mirror):
    source = pinned(server.serve("roads.csv", Reply(DATA)))
    with pytest.raises(InputError, match="mirror"):
        fetch(source, TARGET)
    (mirror / "roads/roads.csv").write_bytes(DATA[:-1])
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(source, TARGET)
    assert files_under() == []
    (mirror / "roads/roads.csv").write_bytes(DATA)
    fetch(source, TARGET)
    assert TARGET.read_bytes() == DATA
    assert server.requests == []
