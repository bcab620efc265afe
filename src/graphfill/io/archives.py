"""Bring a file into memory, out of whatever it is packed in. Nothing is written to disk."""

import io
import re
import tarfile
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from xopen import xopen

from graphfill.errors import InputError
from graphfill.io.files import File, reading_as
from graphfill.io.limits import check_unpacking
from graphfill.io.options import how_to_set

_MAX_LAYERS = 4
_ZIP_START = b"PK\x03\x04"
_PACKING_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst)$", re.IGNORECASE)
_NOT_DATA = re.compile(r"(^|/)(__MACOSX/|\.[^./]|(readme|licen[cs]e|meta\.)[^/]*$)", re.IGNORECASE)
_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def open_file(path: Path, member: str | None = None) -> File:
    """The file inside all layers of packing. `member` chooses where an archive holds several."""
    # Each layer is let go as soon as the next is unpacked.
    file = deque(_layers(path, member), maxlen=1).pop()
    if not file.data or file.data.isspace():
        raise InputError(f"{file.name} is empty.")
    return file


def read_member(path: Path, member: str) -> bytes:
    """An archive's member as it is stored, even if that is packed itself."""
    for file in _layers(path, member):
        if file.name != str(path) and member in (str(file.inner), file.inner.name):
            return file.data
    raise InputError(f"{path} holds no file {member!r}.")


def _layers(path: Path, member: str | None) -> Iterator[File]:
    file = _load(path)
    size = len(file.data)
    for _ in range(_MAX_LAYERS):
        yield file
        with reading_as(file.name, "an archive"):
            unpacked = _unpack(file, member)
        if unpacked is None:
            return
        file = unpacked
        check_unpacking(file.name, len(file.data), size)
    raise InputError(f"{path} is packed {_MAX_LAYERS} or more times over. Unpack it first.")


def _load(path: Path) -> File:
    try:
        size = path.stat().st_size
        check_unpacking(str(path), size, size)
        file = File(str(path), PurePosixPath(path.name), path.read_bytes())
        if file.suffix == ".shp":
            beside = {
                part: path.with_suffix(part.upper() if path.suffix.isupper() else part)
                for part in _SHAPEFILE_PARTS
            }
            parts = {part: at.read_bytes() for part, at in beside.items() if at.exists()}
            return replace(file, parts=parts)
    except OSError as error:
        raise InputError(f"{path} can't be opened: {error.strerror}.") from error
    return file


def _unpack(file: File, member: str | None) -> File | None:
    """Take off one layer of packing, if there is one."""
    packed = io.BytesIO(file.data)
    if (stream := xopen(packed, "rb", threads=0)) is not packed:
        inner = PurePosixPath(_PACKING_SUFFIX.sub("", file.inner.name))
        return replace(file, inner=inner, data=_drain(file.name, stream, packed))

    if tarfile.is_tarfile(packed):
        with tarfile.open(fileobj=packed, mode="r:") as tar:
            names = [entry.name for entry in tar if entry.isfile()]
            return _extract(file, names, member, tar.extractfile, packed)

    # A zip file is known by its end, which one that was cut short has lost.
    if zipfile.is_zipfile(packed) or file.data.startswith(_ZIP_START):
        with zipfile.ZipFile(packed) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
            # zipfile unpacks the rarer methods with no bound on memory.
            if any(entry.compress_type > zipfile.ZIP_DEFLATED for entry in archive.infolist()):
                raise InputError(f"{file.name} is packed by a rare method. Unpack it first.")
            if "[Content_Types].xml" in names:
                size = sum(entry.file_size for entry in archive.infolist())
                check_unpacking(file.name, size, len(file.data))
            elif not all(name.endswith(".npy") for name in names) and file.suffix != ".ods":
                return _extract(file, names, member, archive.open, packed)
    return None


def _drain(name: str, stream: Any, packed: io.BytesIO) -> bytes:
    start, unpacked = packed.tell(), io.BytesIO()
    with stream:
        while chunk := stream.read(2**20):
            unpacked.write(chunk)
            check_unpacking(name, unpacked.tell(), abs(packed.tell() - start))
    return unpacked.getvalue()


def _extract(
    file: File, names: list[str], member: str | None, opener: Callable[[str], Any], packed: Any
) -> File:
    def read(name: str) -> bytes:
        return _drain(file.name, opener(name), packed)

    data_names = [name for name in names if name == member or not _NOT_DATA.search(name)]
    chosen = _choose(file.name, data_names, member)
    inner = PurePosixPath(chosen)
    parts = {
        path.suffix.lower(): name
        for name, path in zip(data_names, map(PurePosixPath, data_names), strict=True)
        if path.with_suffix("") == inner.with_suffix("") and path.suffix.lower() in _SHAPEFILE_PARTS
    }
    others = [name for name in data_names if name != chosen and name not in parts.values()]
    note = f"{file.name}: read {chosen}, and not {', '.join(others[:5])}."
    return File(
        f"{file.name}:{chosen}",
        inner,
        read(chosen),
        {suffix: read(name) for suffix, name in parts.items()},
        (note,) if others and member is None else (),
    )


def _choose(archive: str, names: list[str], member: str | None) -> str:
    if member is not None and len(names) > 1:
        candidates = [name for name in names if member in (name, PurePosixPath(name).name)]
    else:
        main = [name for name in names if re.search(r"(^|/)out\.[^/]+$|\.shp$", name, re.I)]
        candidates = main or names
    if len(candidates) != 1:
        lacking = f"no file {member!r}, but " if member and not candidates else ""
        raise InputError(
            f"{archive} holds {lacking}{', '.join(names[:20]) or 'no data file'}. "
            f"Choose one file with {how_to_set('member')}."
        )
    return candidates[0]
