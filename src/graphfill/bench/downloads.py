"""Bring a dataset's files to data/raw, from their URLs or from a mirror, checked by SHA-256."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from graphfill.bench.config.datasets import RAW, Source
from graphfill.errors import InputError
from graphfill.io.archives import read_member
from graphfill.io.limits import MAX_BYTES
from graphfill.support.files import replacing, sha256_of

logger = logging.getLogger(__name__)

PROBE_SECONDS = 10.0
STALL_SECONDS = 30.0
PROGRESS_SECONDS = 5.0
MAX_WAIT_SECONDS = 60


class _UnusableError(Exception):
    """One URL did not give the file. The message completes a sentence that begins with the URL."""


class _Retry(Retry):
    """Give up on a server that asks for a long wait, instead of calling back before it is due."""

    def parse_retry_after(self, retry_after: str) -> float:
        seconds = super().parse_retry_after(retry_after)
        if seconds > MAX_WAIT_SECONDS:
            raise _UnusableError(f"is busy or rate-limited, and says Retry-After: {retry_after}")
        return seconds


_RETRY = _Retry(
    total=4,
    connect=0,
    read=False,
    status_forcelist=(429, 500, 502, 503, 504),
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


def obstacle(source: Source, target: Path) -> str | None:
    """Say why the file can't be fetched now, if it can't, without downloading it."""
    if (folder := mirror()) is not None:
        copy = folder / target.relative_to(RAW)
        return None if copy.is_file() else f"the mirror has no {copy}"
    causes = []
    for url in source.url:
        try:
            # GET without reading the body, because some servers refuse HEAD.
            with _response(url, PROBE_SECONDS):
                return None
        except _UnusableError as error:
            causes.append(f"{url} {error}")
    return "; ".join(causes)


def advice(source: Source, target: Path) -> str:
    """Say how to supply the file by hand."""
    what = f"{source.member} out of {source.url[0]}" if source.member else source.url[0]
    return f"To supply it by hand, save {what} as {target.absolute()}."


def fetch(source: Source, target: Path) -> None:
    """Put the file at `target`, whole and verified, or leave `target` as it was."""
    if is_in_place(source, target):
        verify(source, target)
        return
    try:
        with replacing(target) as partial:
            if (folder := mirror()) is None:
                _download_from_any(source, partial, target)
            else:
                copy = folder / target.relative_to(RAW)
                verify(source, copy)
                shutil.copyfile(copy, partial)
        found = source.checksum or sha256_of(target)
        _receipt(target).write_text(found)
    except OSError as error:
        raise InputError(f"Could not fetch {target}: {error}.") from error
    if source.checksum is None:
        logger.warning("%s is unpinned, so it was not verified. Its SHA-256 is %s.", target, found)


def _download_from_any(source: Source, partial: Path, target: Path) -> None:
    causes = []
    for url in source.url:
        try:
            _download(url, partial)
            _refuse_web_page(partial)
            if source.member is not None:
                partial.write_bytes(_member(partial, source.member))
            if source.checksum is not None and (found := sha256_of(partial)) != source.checksum:
                raise _UnusableError(
                    f"gave a file with a wrong checksum: its SHA-256 is {found}, "
                    f"but the config expects {source.checksum}"
                )
            return
        except _UnusableError as error:
            causes.append(f"{url} {error}")
    raise InputError(
        f"Could not download {target.name}: {'; '.join(causes)}. {advice(source, target)}"
    )


@contextmanager
def _response(url: str, timeout: float) -> Iterator[requests.Response]:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        try:
            reply = session.get(url, stream=True, timeout=timeout)
        except requests.Timeout as error:
            raise _UnusableError(f"timed out after {timeout:g} s without an answer") from error
        except requests.RequestException as error:
            raise _UnusableError(f"could not be reached ({_root_cause(error)})") from error
        with reply:
            if not reply.ok:
                raise _UnusableError(f"answered {reply.status_code} {reply.reason}")
            yield reply


def _root_cause(error: BaseException) -> BaseException:
    """Unwrap requests' and urllib3's layers, down to "Connection refused" or the like."""
    cause = error.__cause__ or error.__context__
    return error if cause is None else _root_cause(cause)


def _download(url: str, path: Path) -> None:
    logger.info("Downloading %s", url)
    with _response(url, STALL_SECONDS) as reply, path.open("wb") as file:
        reported = time.monotonic()
        try:
            for chunk in reply.iter_content(2**16):
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    raise _UnusableError(f"sends more than the limit of {MAX_BYTES:,} bytes")
                if time.monotonic() - reported > PROGRESS_SECONDS:
                    reported = time.monotonic()
                    logger.info("%s: %.0f MB so far", url, file.tell() / 1e6)
        except requests.RequestException as error:
            raise _UnusableError(
                f"stalled or broke off during the transfer ({_root_cause(error)})"
            ) from error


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
