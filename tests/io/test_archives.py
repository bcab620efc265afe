import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import numpy as np
import pytest
from network_files import rows

from graphfill.errors import InputError
from graphfill.io import limits
from graphfill.io.archives import read_member
from graphfill.io.load import read_network
from graphfill.io.options import ReadOptions

EDGES = b"% sym unweighted\n1 2\n"


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize(
    "packed",
    [
        gzip.compress(EDGES),
        bz2.compress(EDGES),
        lzma.compress(EDGES),
        zipped({"e.txt.gz": gzip.compress(EDGES), "__MACOSX/._e": b"x", "README.md": b"x"}),
        tarred({"g/meta.g": b"x", "g/ent.g": b"x", "g/out.g": EDGES}),
        tarred({"../escaped.txt": EDGES}),
    ],
    ids=["gzip", "bzip2", "xz", "zip", "konect", "outside"],
)
def test_a_packed_file_is_read_and_nothing_is_written(tmp_path, packed):
    path = tmp_path / "inner" / "download"
    path.parent.mkdir()
    path.write_bytes(packed)
    assert rows(read_network(path)) == [("1", "2")]
    assert set(tmp_path.rglob("*")) == {path.parent, path}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_one_of_several_members_must_be_chosen(write, pack):
    inner = gzip.compress(b"3 4")
    path = write(pack({"d/a.txt": EDGES, "d/b.txt.gz": inner}), "both")
    with pytest.raises(InputError, match=r"a.txt, d/b.txt.*--member"):
        read_network(path)
    assert rows(read_network(path, ReadOptions(member="b.txt.gz"))) == [("3", "4")]
    assert read_member(path, "d/b.txt.gz") == inner
    with pytest.raises(InputError, match=r"holds no file 'c.txt'"):
        read_member(path, "c.txt")


def test_a_zip_file_without_its_end_is_not_said_to_lack_the_member(write):
    path = write(zipped({"a.txt": EDGES})[:-30], "cut.zip")
    with pytest.raises(InputError, match="can't be read as an archive"):
        read_member(path, "a.txt")


def test_a_cut_archive_or_a_missing_file_is_an_error(write, tmp_path):
    with pytest.raises(InputError, match="can't be read as an archive"):
        read_network(write(gzip.compress(EDGES)[:-9]))
    with pytest.raises(InputError, match=r"absent.csv can't be opened"):
        read_network(tmp_path / "absent.csv")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"e.txt": data})])
def test_an_archive_that_unpacks_without_end_is_refused(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="times its size"):
        read_network(write(pack(b"1 2\n" * 2**20)))


def test_packing_without_end_is_refused(write):
    data = EDGES
    for _ in range(9):
        data = gzip.compress(data)
    with pytest.raises(InputError, match="times over"):
        read_network(write(data))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general / {0} {0} 1 / 1 2"),
        ("b.mtx", "%%MatrixMarket matrix coordinate pattern general / 2 2 {0} / 1 2"),
        ("a.tntp", "<NUMBER OF NODES> {0} / 1 2 40 1.5"),
    ],
)
def test_a_claim_of_a_trillion_is_refused(write, name, text):
    with pytest.raises(InputError, match=r"1,000,000,000,000 .*the limit is"):
        read_network(write(text.format(10**12), name))


def test_an_npz_with_a_trillion_nodes_is_refused(tmp_path):
    np.savez(tmp_path / "graph.npz", edges=[[0, 10**12]])
    with pytest.raises(InputError, match="the limit is"):
        read_network(tmp_path / "graph.npz")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_of_too_many_columns_is_refused_for_that(write, separator):
    with pytest.raises(InputError, match="20,001 columns; the limit is"):
        read_network(write(separator.join(f"c{n}" for n in range(20_001))))
