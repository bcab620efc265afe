"""A step is one call of a Python function, written down for a Snakemake rule to carry out."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from graphfill.bench.jobs.fingerprint import EVERYTHING, digest, fingerprint
from graphfill.support.files import replacing

_FOLDER = Path(".snakemake/graphfill")


def step(
    function: Callable[..., None],
    /,
    *,
    code: Iterable[str] | None = EVERYTHING,
    uses: Iterable[str] = (),
    reads: Iterable[Path] = (),
    **settings: Any,
) -> str:
    """Write down one call, and return the file, which its rule takes as an input.

    Any change to the call gives another file, so Snakemake reruns the job. It does so too once
    its own records are deleted, since they lie in the same folder.

    Args:
        function: What to call, with `settings` and the rule's files.
        code: The subpackages that it runs, or None if no change of code calls for a rerun.
        uses: The functions that the config names for it.
        reads: Files to watch by content. Snakemake misses one that an older file replaced.
    """
    call = {
        "module": function.__module__,
        "function": function.__name__,
        "settings": settings,
        "code": None if code is None else fingerprint(code, uses),
        "contents": [digest(path) for path in reads if path.is_file()],
    }
    return str(stored(to_json(call, exclude_none=True)))


def stored(json: bytes) -> Path:
    """The file that holds `json` and is named after it. It is written once, and keeps its date."""
    # In a folder of its own, because Snakemake lists a folder once and misses later files.
    path = _FOLDER / hashlib.sha256(json).hexdigest()[:16] / "step.json"
    if not path.is_file() or path.read_bytes() != json:
        with replacing(path) as partial:
            partial.write_bytes(json)
    return path
