"""A step is one call of a Python function, written down for a Snakemake rule to carry out."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from graphfill.bench.jobs.fingerprint import digest, fingerprint
from graphfill.support.files import replacing

_FOLDER = Path(".snakemake/graphfill")


def step(
    function: str,
    /,
    *,
    uses: Iterable[str] = (),
    reads: Iterable[Path] = (),
    watch_code: bool = True,
    **settings: Any,
) -> str:
    """Write down one call, and return the file, which its rule takes as an input.

    Any change to the call gives another file, so Snakemake reruns the job. It does so too once
    its own records are deleted, since they lie in the same folder.

    Args:
        function: The `module:function` to call with `settings`.
        uses: The functions that it will load by name.
        reads: Files to watch by content. Snakemake misses one that an older file replaced.
    """
    call = {
        "function": function,
        "settings": settings,
        "code": fingerprint([function, *uses]) if watch_code else None,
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
