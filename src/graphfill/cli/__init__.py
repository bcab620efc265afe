"""The command line. Whatever a user can cause ends in one message, not in a traceback."""

import atexit
import gc
import sys
import warnings

from graphfill.errors import ConvergenceError, InputError


def main(arguments: list[str] | None = None) -> None:
    # Libraries load many objects that never become garbage. Searching them for cycles, again and
    # again and once more on leaving, would take a fifth of a small job's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)

    from graphfill.cli.commands import program

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            program(arguments, prog_name="graphfill")
    except (InputError, ConvergenceError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: this job needs more memory than there is.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
