"""The one message that ends a failed run: each cause, and the log that has more."""

import atexit
import logging
import shutil
import sys
from pathlib import Path

DONE = "Done in "
FAILED = "Failed: "
INTERRUPTED = "Interrupted."

_CRASHED = "Fatal Python error: "
_MOST_SHOWN = 10
_FULL_BELOW_BYTES = 2**18
_RESUME = "Finished jobs are kept under results/, and the same command resumes the run."


def report_failures(folder: Path, since: float) -> None:
    """Say why jobs failed, from the logs that were written below `folder` in this run."""
    logs = [log for log in sorted(folder.rglob("*.log")) if log.stat().st_mtime >= since]
    failures = [f"  {cause} (log: {log})" for log in logs if (cause := _cause(log))]
    if not failures:
        print(f"\nThe run stopped early. {_RESUME}", file=sys.stderr)
        return
    count = f"{len(failures)} jobs" if len(failures) > 1 else "A job"
    shown = f" The first {_MOST_SHOWN}:" if len(failures) > _MOST_SHOWN else ""
    heading = f"\n{count} failed. {_RESUME}{shown}"
    print(heading, *failures[:_MOST_SHOWN], sep="\n", file=sys.stderr)


def watch_disk(folder: Path) -> None:
    """Say last if the disk is full, for that also stops Snakemake, wherever it is writing."""
    logging.raiseExceptions = False  # Each line that its log lost would print a traceback.

    @atexit.register
    def report() -> None:
        if _is_full(folder):
            print(f"\nNo space is left on the disk of {folder}. {_RESUME}", file=sys.stderr)


def _cause(log: Path) -> str | None:
    """Why the job failed, if it did."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    for line in reversed(lines):
        if line.startswith(DONE) or line == INTERRUPTED:
            return None
        if line.startswith(FAILED):
            return line.removeprefix(FAILED)
        if line.startswith(_CRASHED):
            return f"The job crashed: {line.removeprefix(_CRASHED)}."
    if _is_full(Path()):
        return "No space is left on the disk."
    if not lines:
        return "The job did not get to write its log; see Snakemake's error above."
    return "The job was killed, most likely for lack of memory or by a cluster's time limit."


def _is_full(folder: Path) -> bool:
    disk = shutil.disk_usage(folder)
    return disk.free < _FULL_BELOW_BYTES < disk.total  # Some network drives report no size.
