"""Bring a dataset's files to data/raw, from their URLs or from a mirror, checked by SHA-256."""

import gzip
import logging
import os
import shutil
import ssl
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError
from urllib3.util import Retry

from graphfill.bench.config.datasets import RAW, Source
from graphfill.errors import InputError
from graphfill.io.archives import read_member
from graphfill.io.limits import MAX_BYTES
from graphfill.support.files import replacing, sha256_of

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 5.0
STALL_SECONDS = 30.0
PROGRESS_SECONDS = 5.0
MAX_WAIT_SECONDS = 60

_CHUNK_BYTES = 2**16
_BUSY = (429, 502, 503, 504)


class _UnusableError(Exception):
    """One URL did not give the file. The message completes a sentence that begins with the URL."""


class _HostDownError(_UnusableError):
    """The host is silent or overloaded, so its other files are not worth asking for."""


class _BrokenOffError(_UnusableError):
    """The transfer began, which is as far as urllib3's retries reach."""


class _TooLargeError(_UnusableError):
    pass


class _Retry(Retry):
    """Give up on a server that asks for a long wait, instead of calling back before it is due."""

    def parse_retry_after(self, retry_after: str) -> float:
        seconds = super().parse_retry_after(retry_after)
        if seconds > MAX_WAIT_SECONDS:
            raise _HostDownError(f"is busy or rate-limited, and says Retry-After: {retry_after}")
        return seconds


_RETRY = _Retry(
    total=4,
    connect=1,
    read=2,
    other=1,
    status_forcelist=(500, *_BUSY),
    backoff_factor=0.5,
    raise_on_status=False,
)


def mirror() -> Path | None:
    """The folder that GRAPHFILL_MIRROR names. When there is one, it is the only source."""
    folder = os.environ.get("GRAPHFILL_MIRROR")
    if not folder:
        return None
    if not Path(folder).is_dir():
        raise InputError(f"GRAPHFILL_MIRROR is {Path(folder).absolute()}, which is not a folder.")
    return Path(folder)


def mirrored(target: Path) -> Path | None:
    """Where the mirror would hold `target`, if there is a mirror."""
    folder = mirror()
    return None if folder is None else folder / target.relative_to(RAW)


def is_in_place(source: Source, target: Path) -> bool:
    """Tell whether `target` needs no download.

    A file is replaced only if it is an untouched download whose checksum the config has since
    changed. Any other may be the user's only copy, so it stays, and `verify` judges it.
    """
    if not target.is_file():
        return False
    if source.checksum is None or not _receipt(target).is_file():
        return True
    downloaded = _receipt(target).read_text()
    return downloaded == source.checksum or downloaded != sha256_of(target)


def verify(source: Source, path: Path) -> None:
    """Refuse a file on disk whose checksum is not the pinned one."""
    if source.checksum is not None and (found := sha256_of(path)) != source.checksum:
        raise InputError(
            f"{path} has a wrong checksum: its SHA-256 is {found}, but the config expects "
            f"{source.checksum}. Replace or delete the file, or correct `sha256`."
        )


def fetch(source: Source, target: Path) -> None:
    """Put the file at `target`, whole and verified, or leave `target` as it was."""
    Downloader().fetch(source, target)


@dataclass
class Downloader:
    """Fetches one file at a time, and leaves a host alone once it is down.

    Attributes:
        up_to: Leave a file that proves larger than so many bytes for later.
    """

    up_to: int | None = None
    _down: dict[str, str] = field(default_factory=dict, init=False)

    def fetch(self, source: Source, target: Path) -> None:
        if is_in_place(source, target):
            verify(source, target)
            return
        try:
            with replacing(target) as file:
                if (copy := mirrored(target)) is None:
                    self._download_from_any(source, file, target)
                else:
                    verify(source, copy)
                    shutil.copyfile(copy, file)
            found = source.checksum or sha256_of(target)
            _receipt(target).write_text(found)
        except _TooLargeError:
            return
        except OSError as error:
            raise InputError(f"Could not fetch {target}: {error}.") from error
        if source.checksum is None:
            logger.warning("%s is unpinned and was not verified. Its SHA-256 is %s.", target, found)

    def rehearse(self, source: Source, target: Path) -> None:
        """Download as `fetch` would, but keep nothing."""
        with TemporaryDirectory() as folder, suppress(_TooLargeError):
            self._download_from_any(source, Path(folder, target.name), target)

    def _download_from_any(self, source: Source, file: Path, target: Path) -> None:
        causes = []
        for url in source.url:
            host = urlsplit(url).netloc
            if host in self._down:
                causes.append(f"{url} was not tried, since its host {self._down[host]}")
                continue
            try:
                _download(url, source, file, MAX_BYTES if self.up_to is None else self.up_to)
                return
            except _UnusableError as error:
                if isinstance(error, _TooLargeError) and self.up_to is not None:
                    raise
                if isinstance(error, _HostDownError):
                    self._down[host] = str(error)
                causes.append(f"{url} {error}")
        raise InputError(
            f"Could not download {target.name}: {'; '.join(causes)}. {advice(source, target)}"
        )


def advice(source: Source, target: Path) -> str:
    """Say how to supply the file by hand."""
    what = f"{source.member} out of {source.url[0]}" if source.member else source.url[0]
    return f"To supply it by hand, save {what} as {target.absolute()}."


def _download(url: str, source: Source, file: Path, limit: int) -> None:
    logger.info("Downloading %s", url)
    is_gzipped = _transfer_with_retry(url, file, limit)
    if is_gzipped and not _is_meant_to_be_gzipped(source, file):
        _gunzip(file)
    _refuse_web_page(file)
    if source.member is not None:
        file.write_bytes(_member(file, source.member))
    if source.checksum is not None and (found := sha256_of(file)) != source.checksum:
        raise _UnusableError(
            f"gave a file with a wrong checksum: its SHA-256 is {found}, "
            f"but the config expects {source.checksum}"
        )


def _transfer_with_retry(url: str, file: Path, limit: int) -> bool:
    with suppress(_BrokenOffError):
        return _transfer(url, file, limit)
    return _transfer(url, file, limit)


def _transfer(url: str, file: Path, limit: int) -> bool:
    """Save the body as it was sent, and tell whether its `Content-Encoding` is gzip."""
    with _response(url) as reply:
        _check_size(reply.raw.length_remaining or 0, limit)
        is_gzipped = reply.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        try:
            _save(reply.raw.stream(_CHUNK_BYTES, decode_content=not is_gzipped), file, limit)
        except HTTPError as error:
            raise _BrokenOffError(
                f"stalled or broke off during the transfer ({_root_cause(error)})"
            ) from error
        return is_gzipped


@contextmanager
def _response(url: str) -> Iterator[requests.Response]:
    with requests.Session() as session:
        session.headers["Accept-Encoding"] = "gzip"
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        try:
            reply = session.get(url, stream=True, timeout=(CONNECT_SECONDS, STALL_SECONDS))
        except requests.RequestException as error:
            cause = _root_cause(error)
            if isinstance(cause, TimeoutError):
                raise _HostDownError("timed out without an answer") from error
            if isinstance(cause, ssl.SSLCertVerificationError):
                fault = cause.verify_message.rstrip(".")
                raise _UnusableError(f"has no valid certificate ({fault})") from error
            raise _UnusableError(f"could not be reached ({cause})") from error
        with reply:
            if not reply.ok:
                failure = _HostDownError if reply.status_code in _BUSY else _UnusableError
                raise failure(f"answered {reply.status_code} {reply.reason}")
            yield reply


def _root_cause(error: BaseException) -> BaseException:
    """Unwrap requests' and urllib3's layers, down to "Connection refused" or the like."""
    cause = error.__cause__ or error.__context__
    return error if cause is None else _root_cause(cause)


def _save(chunks: Iterable[bytes], path: Path, limit: int) -> None:
    reported = time.monotonic()
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            _check_size(file.tell(), limit)
            if time.monotonic() - reported > PROGRESS_SECONDS:
                reported = time.monotonic()
                logger.info("%.0f MB so far", file.tell() / 1e6)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise _TooLargeError(f"sends more than the limit of {limit:,} bytes")


def _is_meant_to_be_gzipped(source: Source, file: Path) -> bool:
    """Some servers declare a stored .gz file as if they had compressed it for the transfer."""
    if source.checksum is None:
        return source.file_name.endswith((".gz", ".tgz"))
    return sha256_of(file) == source.checksum


def _gunzip(file: Path) -> None:
    try:
        with replacing(file) as plain, gzip.open(file) as packed:
            _save(iter(partial(packed.read, _CHUNK_BYTES), b""), plain, MAX_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _UnusableError(f"sent damaged gzip data ({error})") from error


def _refuse_web_page(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(1024).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise _UnusableError("gave a web page (HTML) instead of the data")


def _member(archive: Path, member: str) -> bytes:
    try:
        return read_member(archive, member)
    except InputError as error:
        cause = str(error).replace(str(archive), "the archive").rstrip(".")
        raise _UnusableError(f"did not give {member}: {cause}") from error


def _receipt(target: Path) -> Path:
    """The file that records the checksum with which `target` was downloaded."""
    return target.with_name(f".{target.name}.sha256")
