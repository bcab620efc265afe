"""A file held in memory, and its text."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from charset_normalizer import from_bytes

from graphfill.errors import InputError
from graphfill.io.options import how_to_set

# Ids are too short, and too unlike prose, for a detector to tell one code page from another.
_USUAL_CODE_PAGE = "Windows-1252"


@dataclass(frozen=True, eq=False)
class File:
    """`name` is for messages, `inner` is the unpacked file's own, `parts` a Shapefile's others."""

    name: str
    inner: PurePosixPath
    data: bytes
    parts: dict[str, bytes] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def suffix(self) -> str:
        return self.inner.suffix.lower()

    @cached_property
    def text(self) -> str:
        """The text of a file that `as_utf8` gave."""
        return self.data.decode()

    def as_utf8(self, encoding: str | None) -> Self:
        """This text file in UTF-8, with no byte order mark and with every line ending as \\n."""
        data, notes = self.data, self.notes
        if (fault := _first_byte_outside_utf8(data, encoding)) is not None:
            line = len(data[: fault + 1].splitlines())
            if encoding is None and _is_mostly_utf8(data):
                raise InputError(
                    f"{self.name}, line {line}: a character is not in UTF-8, though others are. "
                    f"Type it again, or name the file's encoding with {how_to_set('encoding')}."
                )
            encoding = encoding or _USUAL_CODE_PAGE
            match = from_bytes(
                data, cp_isolation=["utf_16", encoding], threshold=float("inf")
            ).best()
            if match is None:
                raise InputError(
                    f"{self.name}, line {line}: this is not text in UTF-8, UTF-16 or {encoding}. "
                    f"Name its encoding with {how_to_set('encoding')}."
                )
            data = str(match).encode()
            used = "UTF-16" if match.encoding == "utf_16" else encoding
            seen = b"".join(data.splitlines()[line - 1 : line]).decode()[:80]
            notes += (
                f"{self.name} is not in UTF-8, and was read as {used}: line {line} reads {seen!r}. "
                f"If that is wrong, set {how_to_set('encoding')}.",
            )
        data = data.removeprefix("\ufeff".encode())
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return replace(self, data=data, notes=notes)


def _first_byte_outside_utf8(data: bytes, encoding: str | None) -> int | None:
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        return error.start
    # UTF-16 without a byte order mark passes for UTF-8 with null bytes.
    return data.index(0) if encoding and 0 in data else None


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether a code page would garble at least as many characters as it would mend."""
    text = data.decode(errors="replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")


@contextmanager
def reading_as(name: str, kind: str) -> Iterator[None]:
    """Blame the file for whatever a library raises on it: they document no closed set of errors."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} can't be read as {kind}: {error}") from error
